//! The functions of NVIDIA's driver, as `cuda.h` of CUDA 12 declares them.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use crate::error::{Error, Result, refuse};

/// A `CUresult`.
pub type Status = c_int;
/// A context, module, function or stream. They are pointers, which only the driver follows.
pub type Handle = usize;
/// An address on the device.
pub type Address = u64;

pub const OUT_OF_MEMORY: Status = 2;
const STUB_LIBRARY: Status = 34;
const NO_DEVICE: Status = 100;

/// Declares a table of functions, each of which returns a status, and how to find them in a shared library.
macro_rules! functions {
    ($table:ident { $($field:ident = $symbol:ident($($parameter:ty),*);)+ }) => {
        pub struct $table {
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> std::ffi::c_int,)+
        }

        impl $table {
            /// The library is never unloaded, for it starts threads.
            fn find(file: &str) -> std::result::Result<Self, libloading::Error> {
                // SAFETY: the library is NVIDIA's, and the signatures are those of its header.
                unsafe {
                    let library = std::mem::ManuallyDrop::new(libloading::Library::new(file)?);
                    Ok(Self { $($field: *library.get(stringify!($symbol).as_bytes())?,)+ })
                }
            }
        }
    };
}
pub(super) use functions;

functions!(Library {
    init = cuInit(c_uint);
    error_name = cuGetErrorName(Status, *mut *const c_char);
    error_text = cuGetErrorString(Status, *mut *const c_char);
    device_count = cuDeviceGetCount(*mut c_int);
    device = cuDeviceGet(*mut c_int, c_int);
    device_name = cuDeviceGetName(*mut c_char, c_int, c_int);
    device_memory = cuDeviceTotalMem_v2(*mut usize, c_int);
    device_attribute = cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    retain_context = cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    release_context = cuDevicePrimaryCtxRelease_v2(c_int);
    set_context = cuCtxSetCurrent(Handle);
    synchronize = cuCtxSynchronize();
    allocate = cuMemAlloc_v2(*mut Address, usize);
    free = cuMemFree_v2(Address);
    upload = cuMemcpyHtoD_v2(Address, *const c_void, usize);
    download = cuMemcpyDtoH_v2(*mut c_void, Address, usize);
    copy = cuMemcpyDtoD_v2(Address, Address, usize);
    fill = cuMemsetD32_v2(Address, c_uint, usize);
    load_module = cuModuleLoadDataEx(*mut Handle, *const c_void, c_uint, *mut c_int, *mut *mut c_void);
    unload_module = cuModuleUnload(Handle);
    function = cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    set_function_attribute = cuFuncSetAttribute(Handle, c_int, c_int);
    launch = cuLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
    );
});

impl Library {
    /// Loads and starts the driver, and counts its devices, of which there is at least one.
    pub fn start() -> Result<(Self, c_int)> {
        let library = Self::find("libcuda.so.1").map_err(|error| match error {
            libloading::Error::DlSym { .. } => Error::new(format!("the CUDA driver is too old: {error}")),
            _ => Error::new(format!("no CUDA driver: {error}")),
        })?;
        let mut count = 0;
        // SAFETY: the flags must be 0, and the count is ours to be written.
        unsafe {
            match (library.init)(0) {
                STUB_LIBRARY => refuse!("no CUDA driver: libcuda.so.1 is the toolkit's stub"),
                NO_DEVICE => {}
                status => {
                    library.check(status, "start")?;
                    library.check((library.device_count)(&mut count), "count its devices")?;
                }
            }
        }
        if count < 1 {
            refuse!("no CUDA device: the driver is installed, but it finds none");
        }
        Ok((library, count))
    }

    pub fn check(&self, status: Status, action: &str) -> Result<()> {
        match status {
            0 => Ok(()),
            OUT_OF_MEMORY => refuse!("too little memory for CUDA to {action}"),
            _ => refuse!("CUDA cannot {action}: {}", self.explain(status)),
        }
    }

    pub fn explain(&self, status: Status) -> String {
        let [text, name] = [self.error_text, self.error_name].map(|ask| {
            let mut text = std::ptr::null();
            // SAFETY: the driver gives a static string, or null for a status that it does not know.
            unsafe {
                (ask(status, &mut text) == 0 && !text.is_null())
                    .then(|| CStr::from_ptr(text).to_string_lossy())
            }
        });
        text.zip(name).map_or_else(|| format!("error {status}"), |(text, name)| format!("{text} ({name})"))
    }
}
