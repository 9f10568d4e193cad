//! The driver for Vulkan.
//!
//! Buffers lie in the device's own memory, and all transfers pass through a staging buffer. That costs a copy
//! where the host could reach them, but discrete GPUs then take the same path as the device of the tests.

mod memory;
mod physical;
mod pipeline;
mod queue;

use std::collections::{BTreeMap, HashMap};

use ash::vk;

use self::memory::{Allocation, Purpose};
use self::physical::{Instance, Physical};
use self::pipeline::Shader;
use self::queue::{Queue, STAGING_BYTES};
use crate::description::{Choice, Description};
use crate::driver::{Argument, Buffer, Driver, Launch, Span};
use crate::error::{Error, Result, amount, refuse};
use crate::kernel::{Kernel, Parameter, Slot};

pub fn devices() -> Result<Vec<Description>> {
    Ok(Instance::new()?.devices()?.into_iter().map(|device| device.description).collect())
}

pub fn open(choice: Choice) -> Result<(Description, Box<dyn Driver>)> {
    let instance = Instance::new()?;
    let physical = choice.pick(instance.devices()?)?;
    let queue = Queue::new(instance.connect(&physical)?, &physical)?;
    let description = physical.description.clone();
    let driver = Vulkan {
        physical,
        buffers: HashMap::new(),
        shaders: Vec::new(),
        statuses: BTreeMap::new(),
        queue,
        _instance: instance,
    };
    Ok((description, Box::new(driver)))
}

fn failed(action: &str) -> impl Fn(vk::Result) -> Error {
    move |error| {
        Error::new(match error {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => format!("too little memory on the device to {action}"),
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                format!("too little memory on the host for Vulkan to {action}")
            }
            vk::Result::ERROR_DEVICE_LOST => "the device was lost; a kernel may have run for too long".into(),
            other => format!("Vulkan cannot {action}: {other}"),
        })
    }
}

struct Vulkan {
    physical: Physical,
    buffers: HashMap<Buffer, Allocation>,
    shaders: Vec<Shader>,
    /// By their names, the kernels that have been launched since the last check, and watch their loops.
    statuses: BTreeMap<String, Allocation>,
    // The device must go before its instance.
    queue: Queue,
    _instance: Instance,
}

impl Vulkan {
    /// `None` if memory is short. Drivers may promise more than they have, so we count too.
    fn storage(&mut self, bytes: u64) -> Result<Option<Allocation>> {
        let (name, most) = (&self.physical.description.name, self.physical.max_allocation);
        if bytes > most {
            refuse!(
                "too little memory on {name}: a buffer needs {}, and may have {}",
                amount(bytes),
                amount(most)
            );
        }
        loop {
            let held = || self.buffers.values().chain(self.queue.retired());
            // One more is the staging buffer.
            let may_add = held().count() + 1 < self.physical.limits.max_memory_allocation_count as usize;
            if may_add && held().map(|it| it.bytes).sum::<u64>() + bytes <= self.physical.description.memory {
                let made = Allocation::new(&self.queue.device, &self.physical, bytes, Purpose::Storage)?;
                if made.is_some() {
                    return Ok(made);
                }
            }
            match (self.queue.retired().len(), may_add) {
                (0, true) => return Ok(None),
                (0, false) => refuse!("{name} holds no more than {} buffers at a time", self.buffers.len()),
                _ => self.queue.finish()?,
            }
        }
    }

    /// A small buffer of the runtime's own.
    fn holding(&mut self, data: &[u8]) -> Result<Allocation> {
        let Some(allocation) = self.storage(data.len() as u64)? else {
            refuse!("too little memory on {} for a kernel's arguments", self.physical.description.name);
        };
        self.queue.upload(allocation.buffer, 0, data).map(|()| allocation)
    }

    fn status(&mut self, kernel: &str) -> Result<Allocation> {
        if !self.statuses.contains_key(kernel) {
            let status = self.holding(&[0; 8])?;
            self.statuses.insert(kernel.to_owned(), status);
        }
        Ok(self.statuses[kernel])
    }

    /// Mesa's software driver leaves long loops without a word, and the results are then wrong.
    fn check_loops(&mut self) -> Result<()> {
        while let Some((kernel, status)) = self.statuses.pop_first() {
            let mut word = [0; 4];
            self.queue.download(status.buffer, 0, &mut word)?;
            self.queue.retire(status);
            if word != [0; 4] {
                let device = &self.physical.description.name;
                refuse!(
                    "`{kernel}` did not finish: {device} ends a thread's loops after 65,535 iterations in all"
                );
            }
        }
        Ok(())
    }

    fn descriptor(&self, kernel: &Kernel, span: Span) -> Result<vk::DescriptorBufferInfo> {
        let (allocation, limits) = (self.buffers[&span.buffer], &self.physical.limits);
        let offset = if span.bytes == 0 { 0 } else { span.offset };
        let alignment = limits.min_storage_buffer_offset_alignment;
        if !offset.is_multiple_of(alignment) {
            refuse!(
                "`{}` gets a view that starts {offset} bytes into its buffer, but {} needs a multiple of {alignment}",
                kernel.name,
                self.physical.description.name
            );
        }
        let range = (allocation.bytes - offset).min(limits.max_storage_buffer_range.into());
        Ok(vk::DescriptorBufferInfo { buffer: allocation.buffer, offset, range })
    }
}

impl Driver for Vulkan {
    fn allocate(&mut self, buffer: Buffer, bytes: u64) -> Result<bool> {
        Ok(self.storage(bytes)?.map(|allocation| self.buffers.insert(buffer, allocation)).is_some())
    }

    fn free(&mut self, buffer: Buffer) -> Result<()> {
        self.buffers.remove(&buffer).into_iter().for_each(|allocation| self.queue.retire(allocation));
        // A loop may allocate and free without any command that would end the batch.
        if self.queue.retired().len() > 256 { self.queue.finish() } else { Ok(()) }
    }

    fn upload(&mut self, to: Span, data: &[u8]) -> Result<()> {
        let mut pieces = data.chunks(STAGING_BYTES).zip((to.offset..).step_by(STAGING_BYTES));
        pieces
            .try_for_each(|(piece, offset)| self.queue.upload(self.buffers[&to.buffer].buffer, offset, piece))
    }

    fn download(&mut self, from: Span, data: &mut [u8]) -> Result<()> {
        self.check_loops()?;
        let mut pieces = data.chunks_mut(STAGING_BYTES).zip((from.offset..).step_by(STAGING_BYTES));
        pieces.try_for_each(|(piece, offset)| {
            self.queue.download(self.buffers[&from.buffer].buffer, offset, piece)
        })
    }

    fn copy(&mut self, to: Span, from: Span) -> Result<()> {
        let batch = self.queue.command(0, 0)?;
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: to.bytes };
        let [from, to] = [from, to].map(|span| self.buffers[&span.buffer].buffer);
        // SAFETY: the spans are checked.
        unsafe { self.queue.device.cmd_copy_buffer(batch, from, to, &[region]) };
        Ok(())
    }

    fn fill(&mut self, to: Span, word: u32) -> Result<()> {
        let (batch, buffer) = (self.queue.command(0, 0)?, self.buffers[&to.buffer].buffer);
        // SAFETY: the span is checked.
        unsafe { self.queue.device.cmd_fill_buffer(batch, buffer, to.offset, to.bytes, word) };
        Ok(())
    }

    fn load(&mut self, kernel: &Kernel) -> Result<()> {
        let (code, mut shader) = (pipeline::checked(kernel, &self.physical)?, Shader::default());
        if let Err(error) = shader.create(&self.queue.device, code) {
            // SAFETY: no command has seen it.
            unsafe { shader.destroy(&self.queue.device) };
            return Err(failed(&format!("load `{}`", kernel.name))(error));
        }
        self.shaders.push(shader);
        Ok(())
    }

    fn launch(&mut self, kernel: &Kernel, launch: &Launch) -> Result<()> {
        let code = kernel.code.spirv.as_ref().expect("the kernel was loaded");
        let pipeline = self.shaders[launch.kernel].pipeline(&self.queue.device, code, launch.block)?;
        let (mut scalars, mut buffers) = (vec![0; code.scalar_bytes as usize], Vec::new());
        for ((slot, argument), parameter) in code.slots.iter().zip(&launch.arguments).zip(&kernel.parameters)
        {
            match (*slot, *argument) {
                (Slot::Buffer { binding }, Argument::Buffer(span)) => {
                    buffers.push((binding, [self.descriptor(kernel, span)?]));
                }
                (Slot::Scalar { offset, bytes }, Argument::Scalar(bits)) => {
                    if *parameter == Parameter::Index && bytes < 8 && i32::try_from(bits as i64).is_err() {
                        let device = &self.physical.description.name;
                        refuse!(
                            "`{}` gets the index {}, but {device} has 32 bits for one",
                            kernel.name,
                            bits as i64
                        );
                    }
                    let (offset, bytes) = (offset as usize, bytes as usize);
                    scalars[offset..offset + bytes].copy_from_slice(&bits.to_le_bytes()[..bytes]);
                }
                _ => refuse!("the code of `{}` does not suit its parameters", kernel.name),
            }
        }
        let spilled = code.scalar_binding.map(|_| self.holding(&std::mem::take(&mut scalars))).transpose()?;
        let status = code.status_binding.map(|_| self.status(&kernel.name)).transpose()?;
        for (binding, own) in
            code.scalar_binding.zip(spilled).into_iter().chain(code.status_binding.zip(status))
        {
            buffers.push((
                binding,
                [vk::DescriptorBufferInfo { buffer: own.buffer, offset: 0, range: own.bytes }],
            ));
        }
        let (batch, shader) = (self.queue.command(buffers.len() as u32, 0)?, &self.shaders[launch.kernel]);
        let (device, point, [x, y, z]) = (&self.queue.device, vk::PipelineBindPoint::COMPUTE, launch.grid);
        // SAFETY: the layout is the pipeline's, each of its bindings gets a live buffer, and the grid is checked.
        unsafe {
            device.cmd_bind_pipeline(batch, point, pipeline);
            if !buffers.is_empty() {
                let set = self.queue.descriptor_set(shader.set_layout)?;
                let write =
                    vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
                let writes = buffers.iter().map(|it| write.dst_set(set).dst_binding(it.0).buffer_info(&it.1));
                device.update_descriptor_sets(&writes.collect::<Vec<_>>(), &[]);
                device.cmd_bind_descriptor_sets(batch, point, shader.layout, 0, &[set], &[]);
            }
            if !scalars.is_empty() {
                device.cmd_push_constants(batch, shader.layout, vk::ShaderStageFlags::COMPUTE, 0, &scalars);
            }
            device.cmd_dispatch(batch, x, y, z);
        }
        spilled.into_iter().for_each(|allocation| self.queue.retire(allocation));
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        self.check_loops()?;
        self.queue.finish()
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: no batch runs between calls, and the one that is being recorded never will.
        unsafe {
            self.shaders.iter().for_each(|shader| shader.destroy(&self.queue.device));
            self.buffers
                .values()
                .chain(self.statuses.values())
                .for_each(|allocation| allocation.destroy(&self.queue.device));
        }
    }
}
