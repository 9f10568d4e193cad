//! What Vulkan and CUDA have in common.

use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};
use crate::kernel::Kernel;

/// No two allocations of a run have the same number.
pub(crate) type Buffer = u64;

/// Some bytes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub buffer: Buffer,
    pub offset: u64,
    pub bytes: u64,
}

impl Span {
    pub fn start_of(buffer: Buffer, bytes: u64) -> Self {
        Self { buffer, offset: 0, bytes }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.buffer == other.buffer
            && self.offset < other.offset + other.bytes
            && other.offset < self.offset + self.bytes
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Argument {
    Buffer(Span),
    /// Its bits, zero-extended.
    Scalar(u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Launch {
    /// Kernels are numbered in the order of their loading.
    pub kernel: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_workgroup_bytes: u32,
    pub arguments: Vec<Argument>,
}

/// Work is done in the order of the calls, but a call may return before its work is done.
///
/// [`crate::Device`] has checked all that it passes on: spans lie in live buffers, those to be moved or filled
/// are not empty, and a launch suits its kernel and the device's limits.
pub(crate) trait Driver: Send {
    /// `bytes` is a positive multiple of 16. Gives false if memory is short.
    fn allocate(&mut self, buffer: Buffer, bytes: u64) -> Result<bool>;
    fn free(&mut self, buffer: Buffer) -> Result<()>;
    fn upload(&mut self, to: Span, data: &[u8]) -> Result<()>;
    fn download(&mut self, from: Span, data: &mut [u8]) -> Result<()>;
    /// The spans do not overlap.
    fn copy(&mut self, to: Span, from: Span) -> Result<()>;
    /// The span is of whole words.
    fn fill(&mut self, to: Span, word: u32) -> Result<()>;
    fn load(&mut self, kernel: &Kernel) -> Result<()>;
    fn launch(&mut self, kernel: &Kernel, launch: &Launch) -> Result<()>;
    fn wait(&mut self) -> Result<()>;

    /// `c = a b` by the maker's own library, for square matrices of `f32` in row-major order.
    fn makers_matmul(&mut self, _size: i32, _a_b_c: [Buffer; 3]) -> Result<()> {
        refuse!("cuBLAS runs only with CUDA")
    }
}

/// Does nothing, for a recording of work that is too much for the machine at hand.
pub(crate) struct Idle;

impl Driver for Idle {
    fn allocate(&mut self, _: Buffer, _: u64) -> Result<bool> {
        Ok(true)
    }

    fn free(&mut self, _: Buffer) -> Result<()> {
        Ok(())
    }

    fn upload(&mut self, _: Span, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn download(&mut self, _: Span, _: &mut [u8]) -> Result<()> {
        Ok(())
    }

    fn copy(&mut self, _: Span, _: Span) -> Result<()> {
        Ok(())
    }

    fn fill(&mut self, _: Span, _: u32) -> Result<()> {
        Ok(())
    }

    fn load(&mut self, _: &Kernel) -> Result<()> {
        Ok(())
    }

    fn launch(&mut self, _: &Kernel, _: &Launch) -> Result<()> {
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}
