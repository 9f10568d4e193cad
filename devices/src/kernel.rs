//! A compiled kernel, and how its arguments reach it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Kernel {
    /// As messages show it.
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub code: Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Parameter {
    Buffer { element: Element, may_be_written: bool },
    Index,
    Scalar,
}

/// What a buffer holds, as far as copying and comparing care.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Element {
    F16,
    F32,
    F64,
    /// Anything else of this many bytes.
    Bytes(u32),
}

impl Element {
    pub fn bytes(self) -> u64 {
        match self {
            Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
            Self::Bytes(count) => count.into(),
        }
    }
}

/// One kernel's code. Only a recording needs both forms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    pub spirv: Option<Spirv>,
    pub ptx: Option<Ptx>,
}

/// A buffer is one pointer, and a scalar has its own size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ptx {
    pub entry: String,
    /// It may hold other kernels too.
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spirv {
    pub entry: String,
    pub words: Vec<u32>,
    /// One for each parameter.
    pub slots: Vec<Slot>,
    pub scalar_bytes: u32,
    /// Where the scalars are bound, unless they are push constants.
    pub scalar_binding: Option<u32>,
    /// Where it sets a word if the driver has cut one of its loops short.
    pub status_binding: Option<u32>,
    /// With `None`, the specialisation constants 0, 1 and 2 give it.
    pub block: Option<[u32; 3]>,
    pub workgroup_bytes: u64,
    /// Vulkan's name for each feature that it needs, and what for.
    pub features: Vec<(String, String)>,
}

/// Where an argument goes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Slot {
    /// A storage buffer of set 0.
    Buffer { binding: u32 },
    /// Some bytes of the block of scalars.
    Scalar { offset: u32, bytes: u32 },
}
