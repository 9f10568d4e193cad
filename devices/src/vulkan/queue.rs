//! Gathers commands into batches. A barrier stands between any two, so each sees what the others wrote.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::failed;
use super::memory::{Allocation, Purpose};
use super::physical::{MAX_BUFFERS, Physical};
use crate::error::{Error, Result};

/// Larger transfers go in pieces.
pub const STAGING_BYTES: usize = 8 << 20;
const MAX_COMMANDS: u32 = 256;

pub struct Queue {
    pub device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    batch: vk::CommandBuffer,
    descriptors: vk::DescriptorPool,
    staging: Allocation,
    /// The address of the staging buffer.
    mapped: usize,
    used: Used,
    /// Buffers that go once the batch has run.
    retired: Vec<Allocation>,
}

/// What the batch has taken so far.
#[derive(Default)]
struct Used {
    commands: u32,
    descriptors: u32,
    staging: usize,
}

impl Queue {
    /// Takes over the device.
    pub fn new(device: ash::Device, physical: &Physical) -> Result<Self> {
        let mut it = Self {
            // SAFETY: the device was made with this queue.
            queue: unsafe { device.get_device_queue(physical.queue_family, 0) },
            device,
            pool: Default::default(),
            batch: Default::default(),
            descriptors: Default::default(),
            staging: Default::default(),
            mapped: 0,
            used: Used::default(),
            retired: Vec::new(),
        };
        let staging = Allocation::new(&it.device, physical, STAGING_BYTES as u64, Purpose::Staging)?;
        it.staging = staging.ok_or_else(|| Error::new("too little memory to open the Vulkan device"))?;
        it.make_pools(physical.queue_family).map_err(failed("open the device"))?;
        Ok(it)
    }

    fn make_pools(&mut self, family: u32) -> ash::prelude::VkResult<()> {
        let device = &self.device;
        let sizes = [vk::DescriptorPoolSize {
            ty: vk::DescriptorType::STORAGE_BUFFER,
            descriptor_count: MAX_BUFFERS,
        }];
        // SAFETY: the handles are this device's, and the host can see staging memory.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            self.pool = device.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
            self.batch = device.allocate_command_buffers(&info)?[0];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(MAX_COMMANDS).pool_sizes(&sizes);
            self.descriptors = device.create_descriptor_pool(&info, None)?;
            let mapped = device.map_memory(self.staging.memory, 0, vk::WHOLE_SIZE, Default::default())?;
            self.mapped = mapped.expose_provenance();
        }
        Ok(())
    }

    /// Where to record one command, which takes so many descriptors and bytes of staging.
    pub fn command(&mut self, descriptors: u32, staging: usize) -> Result<vk::CommandBuffer> {
        if self.used.commands == MAX_COMMANDS
            || self.used.descriptors + descriptors > MAX_BUFFERS
            || self.used.staging + staging > STAGING_BYTES
        {
            self.finish()?;
        }
        if self.used.commands == 0 {
            let info =
                vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: the last batch has run, and its pool was reset.
            unsafe { self.device.begin_command_buffer(self.batch, &info) }
                .map_err(failed("start a batch"))?;
        }
        let access =
            Access::SHADER_READ | Access::SHADER_WRITE | Access::TRANSFER_READ | Access::TRANSFER_WRITE;
        self.barrier(Stage::COMPUTE_SHADER | Stage::TRANSFER, access);
        self.used.commands += 1;
        self.used.descriptors += descriptors;
        self.used.staging += staging;
        Ok(self.batch)
    }

    /// Shows all earlier writes, also those of earlier batches, to what follows.
    fn barrier(&self, stages: Stage, access: Access) {
        let barrier =
            vk::MemoryBarrier::default().src_access_mask(Access::SHADER_WRITE | Access::TRANSFER_WRITE);
        let (before, barriers) = (Stage::COMPUTE_SHADER | Stage::TRANSFER, [barrier.dst_access_mask(access)]);
        // SAFETY: the batch is being recorded.
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.batch,
                before,
                stages,
                Default::default(),
                &barriers,
                &[],
                &[],
            )
        };
    }

    /// A set for the latest command.
    pub fn descriptor_set(&self, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let layouts = [layout];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptors).set_layouts(&layouts);
        // SAFETY: the pool and the layout are this device's.
        Ok(unsafe { self.device.allocate_descriptor_sets(&info) }
            .map_err(failed("bind a kernel's buffers"))?[0])
    }

    fn staged(&self, offset: usize) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.mapped + offset)
    }

    /// `data` fits the staging buffer.
    pub fn upload(&mut self, to: vk::Buffer, dst_offset: u64, data: &[u8]) -> Result<()> {
        let batch = self.command(0, data.len())?;
        let at = self.used.staging - data.len();
        let region = vk::BufferCopy { src_offset: at as u64, dst_offset, size: data.len() as u64 };
        // SAFETY: these bytes of the staging buffer are this command's alone.
        unsafe {
            self.staged(at).copy_from_nonoverlapping(data.as_ptr(), data.len());
            self.device.cmd_copy_buffer(batch, self.staging.buffer, to, &[region]);
        }
        Ok(())
    }

    /// `data` fits the staging buffer.
    pub fn download(&mut self, from: vk::Buffer, src_offset: u64, data: &mut [u8]) -> Result<()> {
        let batch = self.command(0, data.len())?;
        let at = self.used.staging - data.len();
        let region = vk::BufferCopy { src_offset, dst_offset: at as u64, size: data.len() as u64 };
        // SAFETY: these bytes of the staging buffer are this command's alone, and are read once it has run.
        unsafe {
            self.device.cmd_copy_buffer(batch, from, self.staging.buffer, &[region]);
            self.finish()?;
            self.staged(at).copy_to_nonoverlapping(data.as_mut_ptr(), data.len());
        }
        Ok(())
    }

    /// Frees a buffer once no command needs it.
    pub fn retire(&mut self, allocation: Allocation) {
        self.retired.push(allocation);
    }

    pub fn retired(&self) -> &[Allocation] {
        &self.retired
    }

    /// Runs the batch, and waits for its end.
    pub fn finish(&mut self) -> Result<()> {
        if std::mem::take(&mut self.used).commands > 0 {
            self.barrier(Stage::HOST, Access::HOST_READ);
            self.run().map_err(failed("run the kernels"))?;
        }
        // SAFETY: the queue is idle.
        self.retired.drain(..).for_each(|allocation| unsafe { allocation.destroy(&self.device) });
        Ok(())
    }

    fn run(&self) -> ash::prelude::VkResult<()> {
        let (device, batches) = (&self.device, [self.batch]);
        // SAFETY: the batch is being recorded, and the pools are reset only after it has run.
        unsafe {
            device.end_command_buffer(self.batch)?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&batches)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            device.reset_command_pool(self.pool, Default::default())?;
            device.reset_descriptor_pool(self.descriptors, Default::default())
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: no batch runs outside `finish`.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_descriptor_pool(self.descriptors, None);
            self.retired
                .iter()
                .chain([&self.staging])
                .for_each(|allocation| allocation.destroy(&self.device));
            self.device.destroy_device(None);
        }
    }
}
