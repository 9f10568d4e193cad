//! Finds Vulkan's devices, and makes a logical one.

use std::ffi::CStr;

use ash::{Entry, khr, vk};

use super::failed;
use crate::description::{Description, Kind, Limits};
use crate::error::{Error, Result, refuse};

/// A kernel gets no more, so that a pool of descriptors has a fixed size.
pub const MAX_BUFFERS: u32 = 4096;

/// Each type, and the features that it needs.
const TYPES: [(&str, &[&str]); 5] = [
    ("i8", &["shaderInt8", "storageBuffer8BitAccess"]),
    ("i16", &["shaderInt16", "storageBuffer16BitAccess"]),
    ("i64", &["shaderInt64"]),
    ("f16", &["shaderFloat16", "storageBuffer16BitAccess"]),
    ("f64", &["shaderFloat64"]),
];

pub struct Instance {
    pub raw: ash::Instance,
    version: u32,
    /// Keeps the loader in memory.
    _entry: Entry,
}

pub struct Physical {
    handle: vk::PhysicalDevice,
    pub description: Description,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub max_allocation: u64,
    pub queue_family: u32,
    extensions: Vec<&'static CStr>,
    features: Features,
}

/// The optional features that kernels may need. One that the device does not know is `None`.
#[derive(Clone, Copy)]
struct Features {
    core: vk::PhysicalDeviceFeatures,
    storage16: vk::PhysicalDevice16BitStorageFeatures<'static>,
    storage8: Option<vk::PhysicalDevice8BitStorageFeatures<'static>>,
    narrow: Option<vk::PhysicalDeviceShaderFloat16Int8Features<'static>>,
    atomics: Option<vk::PhysicalDeviceShaderAtomicInt64Features<'static>>,
}

impl Features {
    /// Links a copy's parts to each other, as Vulkan takes them.
    fn chain(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut all = vk::PhysicalDeviceFeatures2::default().features(self.core);
        self.storage16.p_next = std::ptr::null_mut();
        all = all.push_next(&mut self.storage16);
        macro_rules! link {
            ($($part:ident),+) => {$(
                if let Some(part) = &mut self.$part {
                    part.p_next = std::ptr::null_mut();
                    all = all.push_next(part);
                }
            )+};
        }
        link!(storage8, narrow, atomics);
        all
    }

    fn named(&self) -> [(&'static str, vk::Bool32); 9] {
        let (narrow, atomics) = (self.narrow.unwrap_or_default(), self.atomics.unwrap_or_default());
        [
            ("shaderInt8", narrow.shader_int8),
            ("shaderInt16", self.core.shader_int16),
            ("shaderInt64", self.core.shader_int64),
            ("shaderFloat16", narrow.shader_float16),
            ("shaderFloat64", self.core.shader_float64),
            ("storageBuffer8BitAccess", self.storage8.unwrap_or_default().storage_buffer8_bit_access),
            ("storageBuffer16BitAccess", self.storage16.storage_buffer16_bit_access),
            ("shaderBufferInt64Atomics", atomics.shader_buffer_int64_atomics),
            ("shaderSharedInt64Atomics", atomics.shader_shared_int64_atomics),
        ]
    }
}

fn float_controls(it: &vk::PhysicalDeviceFloatControlsProperties) -> [(&'static str, vk::Bool32); 3] {
    let specials = it.shader_signed_zero_inf_nan_preserve_float16
        & it.shader_signed_zero_inf_nan_preserve_float32
        & it.shader_signed_zero_inf_nan_preserve_float64;
    let subnormals = it.shader_denorm_preserve_float16
        & it.shader_denorm_preserve_float32
        & it.shader_denorm_preserve_float64;
    let rounding = it.shader_rounding_mode_rte_float16
        & it.shader_rounding_mode_rte_float32
        & it.shader_rounding_mode_rte_float64;
    [
        ("shaderSignedZeroInfNanPreserve", specials),
        ("shaderDenormPreserve", subnormals),
        ("shaderRoundingModeRTE", rounding),
    ]
}

impl Instance {
    pub fn new() -> Result<Self> {
        // SAFETY: the loader is the system's, and the structures outlive the calls.
        unsafe {
            let entry = Entry::load().map_err(|error| {
                Error::new(format!(
                    "no Vulkan driver: the loader (Debian's libvulkan1) cannot be loaded: {error}"
                ))
            })?;
            let version = entry.try_enumerate_instance_version().ok().flatten().unwrap_or(0);
            if version < vk::API_VERSION_1_1 {
                refuse!("Vulkan's loader is of version 1.0, and Egret needs 1.1");
            }
            let version = version.min(vk::API_VERSION_1_2);
            let application = vk::ApplicationInfo::default().application_name(c"egret").api_version(version);
            match entry
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)
            {
                Ok(raw) => Ok(Self { raw, version, _entry: entry }),
                Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                    refuse!(
                        "no Vulkan driver is installed; Debian's mesa-vulkan-drivers has one that needs no GPU"
                    )
                }
                Err(error) => Err(failed("start")(error)),
            }
        }
    }

    /// Those that can run kernels, the most capable kind first.
    pub fn devices(&self) -> Result<Vec<Physical>> {
        // SAFETY: the instance is live.
        let handles = match unsafe { self.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.map_err(failed("list its devices"))?,
        };
        let mut devices: Vec<Physical> = handles.iter().filter_map(|&handle| self.examine(handle)).collect();
        devices.sort_by_key(|device| device.description.kind);
        match (handles.len(), devices.len()) {
            (0, _) => refuse!("no Vulkan device: a driver is installed, but it finds none"),
            (_, 0) => refuse!("no Vulkan device has version 1.1 and a queue for kernels"),
            _ => Ok(devices),
        }
    }

    fn examine(&self, handle: vk::PhysicalDevice) -> Option<Physical> {
        // SAFETY: the handle is this instance's.
        let (properties, families, memory, offered) = unsafe {
            (
                self.raw.get_physical_device_properties(handle),
                self.raw.get_physical_device_queue_family_properties(handle),
                self.raw.get_physical_device_memory_properties(handle),
                self.raw.enumerate_device_extension_properties(handle).ok()?,
            )
        };
        let version =
            Some(properties.api_version.min(self.version)).filter(|&it| it >= vk::API_VERSION_1_1)?;
        let queue_family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32;
        let mut extensions = Vec::new();
        let mut knows = |name: &'static CStr| {
            let is_core = version >= vk::API_VERSION_1_2;
            let is_offered = offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            extensions.extend((is_offered && !is_core).then_some(name));
            is_core || is_offered
        };
        let mut features = Features {
            core: Default::default(),
            storage16: Default::default(),
            storage8: knows(khr::_8bit_storage::NAME).then(Default::default),
            narrow: knows(khr::shader_float16_int8::NAME).then(Default::default),
            atomics: knows(khr::shader_atomic_int64::NAME).then(Default::default),
        };
        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut more = vk::PhysicalDeviceProperties2::default().push_next(&mut allocations);
        if knows(khr::shader_float_controls::NAME) {
            more = more.push_next(&mut controls);
        }
        let mut all = features.chain();
        // SAFETY: the device knows each structure of the chains.
        unsafe {
            self.raw.get_physical_device_properties2(handle, &mut more);
            self.raw.get_physical_device_features2(handle, &mut all);
        }
        let core = all.features;
        features.core = vk::PhysicalDeviceFeatures {
            // With it, a kernel that leaves its buffer cannot bring down the process or the device.
            robust_buffer_access: core.robust_buffer_access,
            shader_int16: core.shader_int16,
            shader_int64: core.shader_int64,
            shader_float64: core.shader_float64,
            ..Default::default()
        };
        let names = features.named().into_iter().chain(float_controls(&controls));
        let names = names.filter(|it| it.1 == vk::TRUE).map(|it| it.0).collect();
        Some(Physical {
            handle,
            description: describe(&properties, &memory, names),
            limits: properties.limits,
            memory,
            max_allocation: allocations.max_memory_allocation_size,
            queue_family,
            extensions,
            features,
        })
    }

    /// A device with one queue, and every feature that a kernel may need.
    pub fn connect(&self, physical: &Physical) -> Result<ash::Device> {
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(physical.queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let extensions: Vec<_> = physical.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = physical.features;
        let mut features = features.chain();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let info = info.enabled_extension_names(&extensions).push_next(&mut features);
        // SAFETY: the device has all that is asked for.
        unsafe { self.raw.create_device(physical.handle, &info, None) }.map_err(failed("open the device"))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: whoever made a device of it has destroyed that.
        unsafe { self.raw.destroy_instance(None) };
    }
}

fn describe(
    properties: &vk::PhysicalDeviceProperties,
    memory: &vk::PhysicalDeviceMemoryProperties,
    features: Vec<&'static str>,
) -> Description {
    let (limits, version) = (properties.limits, properties.api_version);
    let heaps = memory.memory_heaps_as_slice().iter();
    let own = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let lacks = |needs: &[&str]| needs.iter().any(|need| !features.contains(need));
    // Without 64-bit integers, `index` has 32 bits and a sign.
    let indexable = if lacks(&["shaderInt64"]) { i32::MAX as u32 } else { u32::MAX };
    Description {
        name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
        memory: own.map(|heap| heap.size).max().unwrap_or(0),
        limits: Limits {
            grid: limits.max_compute_work_group_count.map(|most| most.min(indexable)),
            block: limits.max_compute_work_group_size,
            threads: limits.max_compute_work_group_invocations,
            workgroup_bytes: limits.max_compute_shared_memory_size,
            buffers: (limits.max_per_stage_descriptor_storage_buffers)
                .min(limits.max_descriptor_set_storage_buffers)
                .min(limits.max_per_stage_resources)
                .min(MAX_BUFFERS),
            buffer_bytes: limits.max_storage_buffer_range.min(indexable).into(),
        },
        capability: None,
        processors: None,
        kind: match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => Kind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => Kind::Integrated,
            vk::PhysicalDeviceType::CPU => Kind::Software,
            _ => Kind::Virtual,
        },
        level: format!("Vulkan {}.{}", vk::api_version_major(version), vk::api_version_minor(version)),
        missing_types: TYPES.iter().filter(|it| lacks(it.1)).map(|it| it.0).collect(),
        features,
    }
}
