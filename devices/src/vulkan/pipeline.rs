//! A kernel as Vulkan holds it.

use std::collections::HashMap;
use std::ffi::CString;

use ash::vk::{self, ShaderStageFlags};

use super::failed;
use super::physical::Physical;
use crate::error::{Result, amount, refuse};
use crate::kernel::{Kernel, Slot, Spirv};

#[derive(Default)]
pub struct Shader {
    module: vk::ShaderModule,
    pub set_layout: vk::DescriptorSetLayout,
    pub layout: vk::PipelineLayout,
    /// By the size of a block, which is part of a pipeline.
    pipelines: HashMap<[u32; 3], vk::Pipeline>,
}

fn bindings(code: &Spirv) -> impl Iterator<Item = u32> {
    let binding = |slot: &Slot| if let Slot::Buffer { binding } = *slot { Some(binding) } else { None };
    code.slots.iter().filter_map(binding).chain(code.scalar_binding).chain(code.status_binding)
}

/// The kernel's code, if the device can run it.
pub fn checked<'k>(kernel: &'k Kernel, physical: &Physical) -> Result<&'k Spirv> {
    let (name, device) = (&kernel.name, &physical.description);
    let is_inside = |code: &Spirv, slot: &Slot| match *slot {
        Slot::Scalar { offset, bytes } => bytes <= 8 && offset.saturating_add(bytes) <= code.scalar_bytes,
        Slot::Buffer { .. } => true,
    };
    let code = kernel.code.spirv.as_ref().filter(|code| {
        code.slots.len() == kernel.parameters.len() && code.slots.iter().all(|slot| is_inside(code, slot))
    });
    let Some(code) = code else { refuse!("`{name}` has no code for Vulkan") };
    if let Some((feature, purpose)) = code.features.iter().find(|it| !device.has(&it.0)) {
        refuse!("`{name}` needs {purpose}, which {} lacks (`{feature}`)", device.name);
    }
    let (count, most) = (bindings(code).count(), device.limits.buffers);
    if count > most as usize {
        refuse!("`{name}` takes {count} buffers, but {} gives a kernel at most {most}", device.name);
    }
    if code.workgroup_bytes > device.limits.workgroup_bytes.into() {
        let [needs, has] = [code.workgroup_bytes, device.limits.workgroup_bytes.into()].map(amount);
        refuse!("`{name}` needs {needs} of workgroup memory, but {} has {has}", device.name);
    }
    Ok(code)
}

impl Shader {
    /// After an error, what was made is still to be destroyed.
    pub fn create(&mut self, device: &ash::Device, code: &Spirv) -> ash::prelude::VkResult<()> {
        let storage =
            vk::DescriptorSetLayoutBinding::default().descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
        let storage = storage.descriptor_count(1).stage_flags(ShaderStageFlags::COMPUTE);
        let bindings: Vec<_> = bindings(code).map(|binding| storage.binding(binding)).collect();
        let size = code.scalar_bytes;
        let constants = (size > 0 && code.scalar_binding.is_none()).then_some(vk::PushConstantRange {
            stage_flags: ShaderStageFlags::COMPUTE,
            offset: 0,
            size,
        });
        // SAFETY: the code is valid, and needs nothing that the device lacks.
        unsafe {
            self.module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code.words), None)?;
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device.create_descriptor_set_layout(&info, None)?;
            let sets = [self.set_layout];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            self.layout =
                device.create_pipeline_layout(&info.push_constant_ranges(constants.as_slice()), None)?;
        }
        Ok(())
    }

    /// The driver compiles the kernel at its first launch with each size of block.
    pub fn pipeline(&mut self, device: &ash::Device, code: &Spirv, block: [u32; 3]) -> Result<vk::Pipeline> {
        if let Some(&pipeline) = self.pipelines.get(&block) {
            return Ok(pipeline);
        }
        if let Some(known) = code.block.filter(|&known| known != block) {
            refuse!(
                "`{}` is compiled for blocks of {known:?} threads, but launched with {block:?}",
                code.entry
            );
        }
        let entry = CString::new(code.entry.clone()).unwrap_or_default();
        let places =
            [0, 1, 2].map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 });
        let sizes = block.map(u32::to_ne_bytes);
        let constants = vk::SpecializationInfo::default().map_entries(&places).data(sizes.as_flattened());
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(ShaderStageFlags::COMPUTE);
        let stage = stage.module(self.module).name(&entry).specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        // SAFETY: the layout is the one that the code declares, and the block is within the limits.
        let made = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let pipeline = made.map_err(|(_, error)| failed(&format!("compile `{}`", code.entry))(error))?[0];
        self.pipelines.insert(block, pipeline);
        Ok(pipeline)
    }

    /// # Safety
    /// No command that is still to run may use it.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller's promise. Null handles are ignored.
        unsafe {
            self.pipelines.values().for_each(|&pipeline| device.destroy_pipeline(pipeline, None));
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
            device.destroy_shader_module(self.module, None);
        }
    }
}
