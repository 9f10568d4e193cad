//! Buffers, each with an allocation of its own.

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Flags};

use super::failed;
use super::physical::Physical;
use crate::error::Result;

#[derive(Clone, Copy, Default)]
pub struct Allocation {
    pub buffer: vk::Buffer,
    pub memory: vk::DeviceMemory,
    pub bytes: u64,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// For kernels. The host may be unable to reach it.
    Storage,
    /// For the host, on the way to and from storage.
    Staging,
}

impl Allocation {
    /// `None` if memory is short.
    pub fn new(
        device: &ash::Device,
        physical: &Physical,
        bytes: u64,
        purpose: Purpose,
    ) -> Result<Option<Self>> {
        let mut allocation = Self { bytes, ..Self::default() };
        let Err(error) = allocation.create(device, physical, purpose) else { return Ok(Some(allocation)) };
        // SAFETY: no command has seen it.
        unsafe { allocation.destroy(device) };
        match error {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Ok(None),
            other => Err(failed("allocate a buffer")(other)),
        }
    }

    fn create(
        &mut self,
        device: &ash::Device,
        physical: &Physical,
        purpose: Purpose,
    ) -> ash::prelude::VkResult<()> {
        let (usage, needed, wanted) = match purpose {
            Purpose::Storage => (Usage::STORAGE_BUFFER, Flags::empty(), Flags::DEVICE_LOCAL),
            Purpose::Staging => {
                (Usage::empty(), Flags::HOST_VISIBLE | Flags::HOST_COHERENT, Flags::HOST_CACHED)
            }
        };
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the memory is of a type and size that the buffer asked for.
        unsafe {
            self.buffer =
                device.create_buffer(&vk::BufferCreateInfo::default().size(self.bytes).usage(usage), None)?;
            let needs = device.get_buffer_memory_requirements(self.buffer);
            // Vulkan lists the types so that the first with the right flags is the best.
            let first_with = |flags| {
                let mut types = physical.memory.memory_types_as_slice().iter().zip(0..);
                types.find(|(ty, at)| {
                    needs.memory_type_bits >> at & 1 == 1 && ty.property_flags.contains(flags)
                })
            };
            let fits = |it: &(&vk::MemoryType, u32)| {
                needs.size <= physical.memory.memory_heaps[it.0.heap_index as usize].size
            };
            let found = first_with(needed | wanted).or_else(|| first_with(needed)).filter(fits);
            let (_, ty) = found.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(ty);
            self.memory = device.allocate_memory(&info, None)?;
            device.bind_buffer_memory(self.buffer, self.memory, 0)
        }
    }

    /// # Safety
    /// No command that is still to run may use it.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: the caller's promise. Null handles are ignored.
        unsafe {
            device.destroy_buffer(self.buffer, None);
            device.free_memory(self.memory, None);
        }
    }
}
