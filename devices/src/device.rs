//! An open device. It checks each request before a driver sees it, since drivers crash on wrong ones.

use std::collections::HashMap;

use crate::description::{Api, Choice, Description, Kind, Limits};
use crate::driver::{Argument, Buffer, Driver, Idle, Launch, Span};
use crate::error::{Result, amount, refuse};
use crate::kernel::{Element, Kernel, Parameter};
use crate::recording::{Recording, Step};

/// Sizes are rounded up to this, so that each buffer has whole words and vectors.
const GRAIN: u64 = 16;

/// What a recorded run finds in new buffers, so that a replay finds the same.
const UNWRITTEN: u32 = 0x5a5a_5a5a;

/// A GPU that is ready for work.
pub struct Device {
    description: Description,
    driver: Box<dyn Driver>,
    /// Of the live buffers.
    sizes: HashMap<Buffer, u64>,
    next_buffer: Buffer,
    kernels: Vec<Kernel>,
    recording: Option<Recording>,
}

impl Device {
    /// Loads the driver and opens one of its devices.
    pub fn open(choice: Choice) -> Result<Self> {
        let (description, driver) = match choice.api {
            Api::Vulkan => crate::vulkan::open(choice)?,
            Api::Cuda => crate::cuda::open(choice)?,
        };
        Ok(Self::new(description, driver))
    }

    fn new(description: Description, driver: Box<dyn Driver>) -> Self {
        Self {
            description,
            driver,
            sizes: HashMap::new(),
            next_buffer: 0,
            kernels: Vec::new(),
            recording: None,
        }
    }

    /// What it is, and can do.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The same device, which notes all its work with the data that went in and came out.
    #[doc(hidden)]
    pub fn recorded(self) -> Self {
        Self { recording: Some(Recording::with_data()), ..self }
    }

    /// The same as a stand-in, which notes its work, without the data, and does none of it.
    #[doc(hidden)]
    pub fn rehearsed(self) -> Self {
        let limits = Limits::CUDA;
        let description = Description { memory: u64::MAX, limits, kind: Kind::Virtual, ..self.description };
        Self { recording: Some(Recording::default()), ..Self::new(description, Box::new(Idle)) }
    }

    /// The file of a recorded or rehearsed device.
    #[doc(hidden)]
    pub fn recording(&self) -> Option<Vec<u8>> {
        self.recording.as_ref().map(Recording::write)
    }

    fn note(&mut self, step: impl FnOnce(&mut Recording) -> Step) {
        if let Some(recording) = &mut self.recording {
            let step = step(recording);
            recording.steps.push(step);
        }
    }

    fn check(&self, span: Span) -> Result<()> {
        let Some(&size) = self.sizes.get(&span.buffer) else {
            refuse!("a buffer is used after it was freed")
        };
        if span.offset.checked_add(span.bytes).is_none_or(|end| end > size) {
            refuse!(
                "{} bytes from offset {} do not lie in a buffer of {size} bytes",
                span.bytes,
                span.offset
            );
        }
        Ok(())
    }

    pub(crate) fn allocate(&mut self, bytes: u64) -> Result<Buffer> {
        let (buffer, memory) = (self.next_buffer, self.description.memory);
        let size = bytes.max(1).checked_next_multiple_of(GRAIN).filter(|&size| size <= memory);
        let size = match size {
            Some(size) if self.driver.allocate(buffer, size)? => size,
            _ => refuse!(
                "too little memory on {}: a buffer needs {}, and this program holds {} of its {} already",
                self.description.name,
                amount(bytes),
                amount(self.sizes.values().sum()),
                amount(memory)
            ),
        };
        self.next_buffer += 1;
        self.sizes.insert(buffer, size);
        self.note(|_| Step::Allocate { bytes });
        if self.recording.as_ref().is_some_and(Recording::has_data) {
            self.fill(Span::start_of(buffer, size), UNWRITTEN)?;
        }
        Ok(buffer)
    }

    pub(crate) fn free(&mut self, buffer: Buffer) -> Result<()> {
        self.check(Span::start_of(buffer, 0))?;
        self.sizes.remove(&buffer);
        self.note(|_| Step::Free { buffer });
        self.driver.free(buffer)
    }

    /// `data` is as long as the span.
    pub(crate) fn upload(&mut self, to: Span, data: &[u8]) -> Result<()> {
        self.check(to)?;
        if to.bytes > 0 {
            self.driver.upload(to, data)?;
            self.note(|recording| Step::Upload { to, data: recording.keep(data) });
        }
        Ok(())
    }

    /// `data` is as long as the span.
    pub(crate) fn download(&mut self, from: Span, element: Element, data: &mut [u8]) -> Result<()> {
        self.check(from)?;
        if from.bytes > 0 {
            self.driver.download(from, data)?;
            self.note(|recording| Step::Download { from, element, data: recording.keep(data) });
        }
        Ok(())
    }

    pub(crate) fn read(&mut self, from: Span, element: Element) -> Result<Vec<u8>> {
        self.check(from)?;
        let mut data = zeros(from.bytes)?;
        self.download(from, element, &mut data)?;
        Ok(data)
    }

    pub(crate) fn copy(&mut self, to: Span, from: Span) -> Result<()> {
        self.check(to).and(self.check(from))?;
        if to.bytes != from.bytes || to.overlaps(from) {
            refuse!("the two sides of a copy overlap, or differ in size");
        }
        if to.bytes > 0 {
            self.driver.copy(to, from)?;
            self.note(|_| Step::Copy { to, from });
        }
        Ok(())
    }

    pub(crate) fn fill(&mut self, to: Span, word: u32) -> Result<()> {
        self.check(to)?;
        if !(to.offset | to.bytes).is_multiple_of(4) {
            refuse!("only whole words can be filled");
        }
        if to.bytes > 0 {
            self.driver.fill(to, word)?;
            self.note(|_| Step::Fill { to, word });
        }
        Ok(())
    }

    /// Gives the kernel's number.
    pub(crate) fn load(&mut self, kernel: Kernel) -> Result<usize> {
        self.driver.load(&kernel)?;
        if let Some(recording) = &mut self.recording {
            recording.kernels.push(kernel.clone());
        }
        self.kernels.push(kernel);
        Ok(self.kernels.len() - 1)
    }

    pub(crate) fn kernel(&self, number: usize) -> &Kernel {
        &self.kernels[number]
    }

    /// The grid and the block, if the device can launch them.
    pub(crate) fn shape(&self, grid: [i64; 3], block: [i64; 3]) -> Result<[[u32; 3]; 2]> {
        let Description { name, limits, .. } = &self.description;
        let show = |sizes: [i64; 3]| sizes.map(|size| size.to_string()).join(" x ");
        let sides = [(grid, limits.grid, "grid", "blocks"), (block, limits.block, "block", "threads")];
        for (sizes, most, whole, parts) in sides {
            if sizes.iter().any(|&size| size < 1) {
                refuse!("a {whole} of {} {parts} cannot be launched", show(sizes));
            }
            if sizes.iter().zip(most).any(|(&size, most)| size > most.into()) {
                let (sizes, most) = (show(sizes), show(most.map(i64::from)));
                refuse!("a {whole} of {sizes} {parts} is too large for {name}, which takes {most}");
            }
        }
        if block.iter().fold(1i64, |all, &size| all.saturating_mul(size)) > limits.threads.into() {
            let (sizes, most) = (show(block), limits.threads);
            refuse!("a block of {sizes} threads is too large for {name}, which takes {most} in all");
        }
        Ok([grid, block].map(|sizes| sizes.map(|size| size as u32)))
    }

    pub(crate) fn launch(&mut self, launch: &Launch) -> Result<()> {
        self.shape(launch.grid.map(i64::from), launch.block.map(i64::from))?;
        let suits = |(parameter, argument): (&Parameter, &Argument)| {
            matches!(parameter, Parameter::Buffer { .. }) == matches!(argument, Argument::Buffer(_))
        };
        let kernel = self.kernels.get(launch.kernel).filter(|kernel| {
            kernel.parameters.len() == launch.arguments.len()
                && kernel.parameters.iter().zip(&launch.arguments).all(suits)
        });
        let Some(kernel) = kernel else { refuse!("the arguments of a launch do not suit its kernel") };
        for argument in &launch.arguments {
            let &Argument::Buffer(span) = argument else { continue };
            self.check(span)?;
            let Description { name, limits, .. } = &self.description;
            if span.bytes > limits.buffer_bytes {
                let (size, most) = (amount(span.bytes), amount(limits.buffer_bytes));
                refuse!(
                    "`{}` gets a buffer of {size}, but {name} gives a kernel at most {most} of one",
                    kernel.name
                );
            }
        }
        self.driver.launch(kernel, launch)?;
        self.note(|_| Step::Launch(launch.clone()));
        Ok(())
    }

    pub(crate) fn wait(&mut self) -> Result<()> {
        self.driver.wait()
    }

    pub(crate) fn makers_matmul(&mut self, size: u16, a_b_c: [Buffer; 3]) -> Result<()> {
        let bytes = u64::from(size).pow(2) * 4;
        a_b_c.iter().try_for_each(|&buffer| self.check(Span::start_of(buffer, bytes)))?;
        self.driver.makers_matmul(size.into(), a_b_c)
    }

    /// Frees every buffer, and numbers the next from 0 again. Gives the number of the next kernel.
    pub(crate) fn start_afresh(&mut self) -> Result<usize> {
        let live: Vec<Buffer> = self.sizes.keys().copied().collect();
        live.into_iter().try_for_each(|buffer| self.free(buffer))?;
        self.next_buffer = 0;
        self.wait().map(|()| self.kernels.len())
    }
}

/// Memory on the host, or an error where `vec!` would abort.
pub(crate) fn zeros(bytes: u64) -> Result<Vec<u8>> {
    if Vec::<u8>::new().try_reserve_exact(bytes as usize).is_err() {
        refuse!("too little memory on the host for {} of the device's data", amount(bytes));
    }
    Ok(vec![0; bytes as usize])
}
