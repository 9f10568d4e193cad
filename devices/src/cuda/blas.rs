//! cuBLAS, which only the benchmark uses, to have a matrix product to compare with.

use std::ffi::c_int;

use super::library::{Address, Handle, functions};
use crate::error::{Error, Result, refuse};

const FILES: [&str; 4] = ["libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so"];

/// In this mode a product of `f32` is not rounded to TF32, and so uses no tensor cores.
const DEFAULT_MATH: c_int = 0;
const NOT_TRANSPOSED: c_int = 0;

functions!(Library {
    create = cublasCreate_v2(*mut Handle);
    destroy = cublasDestroy_v2(Handle);
    set_math_mode = cublasSetMathMode(Handle, c_int);
    sgemm = cublasSgemm_v2(
        Handle, c_int, c_int, c_int, c_int, c_int, *const f32, Address, c_int, Address, c_int, *const f32, Address, c_int
    );
});

/// It works in the context that was current when it was made, on the default stream.
pub struct Blas {
    library: Library,
    handle: Handle,
}

fn check(status: c_int, action: &str) -> Result<()> {
    if status != 0 {
        refuse!("cuBLAS cannot {action}: status {status}");
    }
    Ok(())
}

impl Blas {
    pub fn new() -> Result<Self> {
        let library = FILES.iter().find_map(|file| Library::find(file).ok());
        let absent = "cuBLAS is absent; put the folder of libcublas.so in LD_LIBRARY_PATH";
        let (library, mut handle) = (library.ok_or_else(|| Error::new(absent))?, 0);
        // SAFETY: the handle is ours to be written, and is used only once it was.
        unsafe {
            check((library.create)(&mut handle), "start")?;
            let blas = Self { library, handle };
            check((blas.library.set_math_mode)(handle, DEFAULT_MATH), "set its mode")?;
            Ok(blas)
        }
    }

    /// cuBLAS takes columns first, so it sees each matrix transposed, and the factors change places.
    pub fn matmul(&self, n: c_int, [a, b, c]: [Address; 3]) -> Result<()> {
        let (sgemm, plain) = (self.library.sgemm, NOT_TRANSPOSED);
        // SAFETY: the buffers are checked to be large enough.
        check(unsafe { sgemm(self.handle, plain, plain, n, n, n, &1.0, b, n, a, n, &0.0, c, n) }, "multiply")
    }
}

impl Drop for Blas {
    fn drop(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.library.destroy)(self.handle) };
    }
}
