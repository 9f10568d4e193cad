//! What a host says about its device, and what it learns about a kernel.

use spirv::Capability;

/// What the device can do. Each of the modes for floats holds for all their widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The width of `index`: 32, or else 64.
    pub index_bits: u32,
    /// Forbids the driver to assume that there are no NaNs, infinities or signs of zeros.
    pub signed_zero_inf_nan_preserve: bool,
    /// Forbids it to flush subnormal numbers to zero.
    pub denorm_preserve: bool,
    /// Forbids it to round towards zero.
    pub rounding_mode_rte: bool,
    /// Gives kernels with loops a [`Kernel::status_binding`]. It is for Mesa's software driver, which silently
    /// leaves all loops once an invocation has done 65,535 iterations.
    pub watches_loops: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            index_bits: 64,
            signed_zero_inf_nan_preserve: true,
            denorm_preserve: false,
            rounding_mode_rte: false,
            watches_loops: false,
        }
    }
}

/// A compiled kernel. All its bindings are storage buffers of the descriptor set 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Kernel {
    /// The name of its entry point.
    pub name: String,
    /// The binary.
    pub words: Vec<u32>,
    /// Where each of its arguments goes.
    pub arguments: Vec<Argument>,
    /// The size of the block that holds all its scalars.
    pub scalar_bytes: u32,
    /// The binding of that block, if it is too large for the push constants.
    pub scalar_binding: Option<u32>,
    /// The binding of 8 bytes that start as zeros, and stay so unless the driver cuts a loop short.
    pub status_binding: Option<u32>,
    /// The size of its workgroups. With `None`, the specialisation constants 0, 1 and 2 give that.
    pub block: Option<[u32; 3]>,
    /// How much memory a workgroup needs.
    pub workgroup_bytes: u64,
    /// What the device must have.
    pub features: Vec<Feature>,
}

/// Where an argument of a kernel goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A buffer, whose size must be a multiple of 4 bytes.
    Buffer {
        /// The number of its descriptor.
        binding: u32,
    },
    /// A number in the block of scalars: little-endian, and extended with zeros.
    Scalar {
        /// Its first byte.
        offset: u32,
        /// 4 or 8.
        bytes: u32,
    },
}

/// Something that a Vulkan device may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// `i8`
    Int8,
    /// `i16`
    Int16,
    /// `i64`
    Int64,
    /// `f16`
    Float16,
    /// `f64`
    Float64,
    /// Buffers of `i1` or `i8`.
    Storage8,
    /// Buffers of `i16` or `f16`.
    Storage16,
    /// Atomic updates of 64 bits in a buffer.
    BufferInt64Atomics,
    /// Atomic updates of 64 bits in the memory of a workgroup.
    SharedInt64Atomics,
}

impl Feature {
    fn facts(self) -> (&'static str, &'static str, Capability) {
        use Capability::{Float16, Float64, Int8, Int16, Int64, Int64Atomics};
        use Capability::{StorageBuffer8BitAccess, StorageBuffer16BitAccess};
        match self {
            Self::Int8 => ("shaderInt8", "8-bit integers", Int8),
            Self::Int16 => ("shaderInt16", "16-bit integers", Int16),
            Self::Int64 => ("shaderInt64", "64-bit integers", Int64),
            Self::Float16 => ("shaderFloat16", "16-bit floats", Float16),
            Self::Float64 => ("shaderFloat64", "64-bit floats", Float64),
            Self::Storage8 => {
                ("storageBuffer8BitAccess", "buffers of 8-bit elements", StorageBuffer8BitAccess)
            }
            Self::Storage16 => {
                ("storageBuffer16BitAccess", "buffers of 16-bit elements", StorageBuffer16BitAccess)
            }
            Self::BufferInt64Atomics => {
                ("shaderBufferInt64Atomics", "64-bit atomics in buffers", Int64Atomics)
            }
            Self::SharedInt64Atomics => {
                ("shaderSharedInt64Atomics", "64-bit atomics in workgroup memory", Int64Atomics)
            }
        }
    }

    /// The name of its field in Vulkan's lists of features.
    pub fn vulkan_name(self) -> &'static str {
        self.facts().0
    }

    /// What it is for, as a phrase.
    pub fn purpose(self) -> &'static str {
        self.facts().1
    }

    pub(crate) fn capability(self) -> Capability {
        self.facts().2
    }
}
