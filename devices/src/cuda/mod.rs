//! The driver for CUDA. All work goes to the default stream of the device's primary context.

mod blas;
mod library;

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::{null_mut, without_provenance_mut};

use self::blas::Blas;
use self::library::{Address, Handle, Library, OUT_OF_MEMORY, Status};
use crate::description::{Choice, Description, Kind, Limits};
use crate::driver::{Argument, Buffer, Driver, Launch, Span};
use crate::error::{Error, Result, amount, refuse};
use crate::kernel::Kernel;

// Of `CUdevice_attribute`.
const MAX_THREADS_PER_BLOCK: c_int = 1;
const MAX_BLOCK_DIM_X: c_int = 2;
const MAX_GRID_DIM_X: c_int = 5;
const MAX_SHARED_MEMORY_PER_BLOCK: c_int = 8;
const MULTIPROCESSOR_COUNT: c_int = 16;
const INTEGRATED: c_int = 18;
const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;
// Of `CUjit_option`.
const ERROR_LOG_BUFFER: c_int = 5;
const ERROR_LOG_BUFFER_SIZE: c_int = 6;
// Of `CUfunction_attribute`.
const MAX_DYNAMIC_SHARED_SIZE: c_int = 8;

const DEFAULT_STREAM: Handle = 0;

pub fn devices() -> Result<Vec<Description>> {
    let (library, count) = Library::start()?;
    (0..count).map(|ordinal| Ok(describe(&library, ordinal)?.1)).collect()
}

pub fn open(choice: Choice) -> Result<(Description, Box<dyn Driver>)> {
    let (library, count) = Library::start()?;
    let (device, description) = describe(&library, choice.pick((0..count).collect())?)?;
    let mut context = 0;
    // SAFETY: the handle is ours to be written.
    library.check(unsafe { (library.retain_context)(&mut context, device) }, "open the device")?;
    let driver = Cuda {
        library,
        device,
        context,
        buffers: HashMap::new(),
        modules: HashMap::new(),
        functions: Vec::new(),
        running: None,
        blas: None,
    };
    Ok((description, Box::new(driver)))
}

fn describe(library: &Library, ordinal: c_int) -> Result<(c_int, Description)> {
    let check = |status| library.check(status, "examine a device");
    let (mut device, mut name, mut memory) = (0, [0u8; 256], 0);
    // SAFETY: each result is ours to be written, and the name has room for as many bytes.
    unsafe {
        check((library.device)(&mut device, ordinal))?;
        check((library.device_name)(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))?;
        check((library.device_memory)(&mut memory, device))?;
    }
    let ask = |attribute: c_int| {
        let mut value = 0;
        // SAFETY: as above.
        check(unsafe { (library.device_attribute)(&mut value, attribute, device) }).map(|()| value as u32)
    };
    let axes = |first: c_int| Ok::<_, Error>([ask(first)?, ask(first + 1)?, ask(first + 2)?]);
    let capability = ask(CAPABILITY_MAJOR)? * 10 + ask(CAPABILITY_MINOR)?;
    let description = Description {
        name: text(&name),
        memory: memory as u64,
        limits: Limits {
            grid: axes(MAX_GRID_DIM_X)?,
            block: axes(MAX_BLOCK_DIM_X)?,
            threads: ask(MAX_THREADS_PER_BLOCK)?,
            workgroup_bytes: ask(MAX_SHARED_MEMORY_PER_BLOCK)?,
            ..Limits::CUDA
        },
        capability: Some(capability),
        processors: Some(ask(MULTIPROCESSOR_COUNT)?),
        kind: if ask(INTEGRATED)? == 0 { Kind::Discrete } else { Kind::Integrated },
        level: format!("sm_{capability}"),
        features: Vec::new(),
        missing_types: Vec::new(),
    };
    Ok((device, description))
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().trim_end().to_owned()
}

struct Cuda {
    library: Library,
    device: c_int,
    context: Handle,
    buffers: HashMap<Buffer, Address>,
    /// By their PTX, which kernels share.
    modules: HashMap<String, Handle>,
    functions: Vec<Handle>,
    /// The latest kernel, unless it is known to have ended.
    running: Option<String>,
    blas: Option<Blas>,
}

impl Cuda {
    /// The driver, with our context current: a program may call from any thread.
    fn enter(&self) -> Result<&Library> {
        // SAFETY: the context is retained.
        self.library.check(unsafe { (self.library.set_context)(self.context) }, "use the device")?;
        Ok(&self.library)
    }

    /// A kernel's fault shows in whichever call comes next.
    fn check(&self, status: Status, action: &str) -> Result<()> {
        let is_fault = matches!(status, 700 | 702 | 710 | 714..=719);
        match &self.running {
            Some(kernel) if is_fault => {
                refuse!("`{kernel}` or a kernel before it failed: {}", self.library.explain(status))
            }
            _ => self.library.check(status, action),
        }
    }

    fn address(&self, span: Span) -> Address {
        self.buffers[&span.buffer] + span.offset
    }

    fn module(&mut self, name: &str, ptx: &str) -> Result<Handle> {
        if let Some(&module) = self.modules.get(ptx) {
            return Ok(module);
        }
        let (image, mut module, mut log) = (CString::new(ptx).unwrap_or_default(), 0, [0u8; 4096]);
        let mut options = [ERROR_LOG_BUFFER, ERROR_LOG_BUFFER_SIZE];
        // A number is passed in the place of a pointer.
        let mut values = [log.as_mut_ptr().cast(), without_provenance_mut(log.len() - 1)];
        let load = self.enter()?.load_module;
        // SAFETY: the text ends in a zero, and there is a value for each option.
        let status =
            unsafe { load(&mut module, image.as_ptr().cast(), 2, options.as_mut_ptr(), values.as_mut_ptr()) };
        let checked = self.check(status, &format!("compile the PTX of `{name}`"));
        checked.map_err(|error| Error::new(format!("{error}\n{}", text(&log)).trim_end()))?;
        self.modules.insert(ptx.to_owned(), module);
        Ok(module)
    }
}

// SAFETY, for each call of the driver here: handles are live, spans are checked, and slices are as long as theirs.
impl Driver for Cuda {
    fn allocate(&mut self, buffer: Buffer, bytes: u64) -> Result<bool> {
        let mut address = 0;
        let status = unsafe { (self.enter()?.allocate)(&mut address, bytes as usize) };
        if status != OUT_OF_MEMORY {
            self.check(status, "allocate a buffer")?;
            self.buffers.insert(buffer, address);
        }
        Ok(status != OUT_OF_MEMORY)
    }

    fn free(&mut self, buffer: Buffer) -> Result<()> {
        // NVIDIA does not promise that freeing waits for the work that uses the buffer.
        self.wait()?;
        let address = self.buffers.remove(&buffer).unwrap_or_default();
        self.check(unsafe { (self.enter()?.free)(address) }, "free a buffer")
    }

    fn upload(&mut self, to: Span, data: &[u8]) -> Result<()> {
        let status = unsafe { (self.enter()?.upload)(self.address(to), data.as_ptr().cast(), data.len()) };
        self.check(status, "copy to the device")
    }

    fn download(&mut self, from: Span, data: &mut [u8]) -> Result<()> {
        let status =
            unsafe { (self.enter()?.download)(data.as_mut_ptr().cast(), self.address(from), data.len()) };
        self.check(status, "copy from the device")
    }

    fn copy(&mut self, to: Span, from: Span) -> Result<()> {
        let status = unsafe { (self.enter()?.copy)(self.address(to), self.address(from), to.bytes as usize) };
        self.check(status, "copy on the device")
    }

    fn fill(&mut self, to: Span, word: u32) -> Result<()> {
        let status = unsafe { (self.enter()?.fill)(self.address(to), word, to.bytes as usize / 4) };
        self.check(status, "fill a buffer")
    }

    fn load(&mut self, kernel: &Kernel) -> Result<()> {
        let Some(ptx) = &kernel.code.ptx else { refuse!("`{}` has no code for CUDA", kernel.name) };
        let (module, mut function) = (self.module(&kernel.name, &ptx.text)?, 0);
        let entry = CString::new(ptx.entry.clone()).unwrap_or_default();
        let status = unsafe { (self.enter()?.function)(&mut function, module, entry.as_ptr()) };
        self.check(status, &format!("load `{}`", kernel.name))?;
        self.functions.push(function);
        Ok(())
    }

    fn launch(&mut self, kernel: &Kernel, launch: &Launch) -> Result<()> {
        let value = |argument: &Argument| match *argument {
            Argument::Buffer(span) => self.address(span),
            Argument::Scalar(bits) => bits,
        };
        // The driver reads as many bytes of each as its parameter has, and the low ones come first.
        let mut values: Vec<u64> = launch.arguments.iter().map(|argument| value(argument).to_le()).collect();
        let mut pointers: Vec<*mut c_void> =
            values.iter_mut().map(|value| std::ptr::from_mut(value).cast()).collect();
        let parameters = if pointers.is_empty() { null_mut() } else { pointers.as_mut_ptr() };
        let (library, function, shared) =
            (self.enter()?, self.functions[launch.kernel], launch.dynamic_workgroup_bytes);
        if shared > 0 {
            // More than 48 KiB in all must be asked for.
            let status = unsafe {
                (library.set_function_attribute)(function, MAX_DYNAMIC_SHARED_SIZE, shared as c_int)
            };
            self.check(
                status,
                &format!("give `{}` {} of workgroup memory", kernel.name, amount(shared.into())),
            )?;
        }
        let ([x, y, z], [i, j, k]) = (launch.grid, launch.block);
        let status = unsafe {
            (library.launch)(function, x, y, z, i, j, k, shared, DEFAULT_STREAM, parameters, null_mut())
        };
        self.check(status, &format!("launch `{}`", kernel.name))?;
        self.running = Some(kernel.name.clone());
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        self.check(unsafe { (self.enter()?.synchronize)() }, "finish its work")?;
        self.running = None;
        Ok(())
    }

    fn makers_matmul(&mut self, size: i32, a_b_c: [Buffer; 3]) -> Result<()> {
        self.enter()?;
        let blas = self.blas.take().map_or_else(Blas::new, Ok)?;
        self.blas.insert(blas).matmul(size, a_b_c.map(|buffer| self.buffers[&buffer]))
    }
}

impl Drop for Cuda {
    /// Whoever cares about errors has waited before.
    fn drop(&mut self) {
        drop(self.wait());
        self.blas = None;
        // SAFETY: each handle is live, and is not used again.
        unsafe {
            for &address in self.buffers.values() {
                (self.library.free)(address);
            }
            for &module in self.modules.values() {
                (self.library.unload_module)(module);
            }
            (self.library.release_context)(self.device);
        }
    }
}
