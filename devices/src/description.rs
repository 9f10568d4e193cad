//! Which devices there are, and what each can do.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, amount};

/// A way to reach GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Any device of Vulkan 1.1 or later.
    Vulkan,
    /// NVIDIA's driver.
    Cuda,
}

impl Api {
    /// Its devices, the most capable kind first. Where there is none, the error says why.
    pub fn devices(self) -> Result<Vec<Description>> {
        match self {
            Self::Vulkan => crate::vulkan::devices(),
            Self::Cuda => crate::cuda::devices(),
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Vulkan { "vulkan" } else { "cuda" })
    }
}

/// One of [`Api::devices`], written as `vulkan` or `cuda:1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// How it is reached.
    pub api: Api,
    /// Its place in the list.
    pub number: usize,
}

impl Choice {
    pub(crate) fn pick<T>(self, mut devices: Vec<T>) -> Result<T> {
        match devices.len() {
            count if self.number < count => Ok(devices.swap_remove(self.number)),
            count => Err(Error::new(format!(
                "there is no device `{self}`; the last is `{}:{}`",
                self.api,
                count.saturating_sub(1)
            ))),
        }
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, number) = text.split_once(':').unwrap_or((text, "0"));
        let api = [Api::Vulkan, Api::Cuda].into_iter().find(|api| api.to_string() == name);
        let choice = api.zip(number.parse().ok()).map(|(api, number)| Self { api, number });
        choice.ok_or_else(|| Error::new("expected vulkan, cuda, or one of their devices, such as cuda:1"))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.api, self.number)
    }
}

/// The most that one launch may ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Blocks along each axis.
    pub grid: [u32; 3],
    /// Threads of a block along each axis.
    pub block: [u32; 3],
    /// Threads of a block in all.
    pub threads: u32,
    /// Bytes of workgroup memory.
    pub workgroup_bytes: u32,
    /// Buffers of one kernel.
    pub buffers: u32,
    /// Bytes of one of those.
    pub buffer_bytes: u64,
}

impl Limits {
    /// Those of every NVIDIA GPU that Egret compiles for.
    pub const CUDA: Self = Self {
        grid: [i32::MAX as u32, 65_535, 65_535],
        block: [1024, 1024, 64],
        threads: 1024,
        workgroup_bytes: 48 << 10,
        // The parameters of a kernel have 4 KiB.
        buffers: 512,
        buffer_bytes: u64::MAX,
    };
}

/// What a device says of itself. Displayed, it is a line of `egret devices`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// Its maker's name for it.
    pub name: String,
    /// Bytes of its own memory.
    pub memory: u64,
    /// The most that a launch may ask for.
    pub limits: Limits,
    /// With CUDA, its compute capability: 90 for 9.0.
    pub capability: Option<u32>,
    /// With CUDA, its multiprocessors.
    pub processors: Option<u32>,
    pub(crate) kind: Kind,
    /// The version of Vulkan, or the chip.
    pub(crate) level: String,
    /// Vulkan's names for the optional features that it has.
    pub(crate) features: Vec<&'static str>,
    pub(crate) missing_types: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Discrete,
    Integrated,
    Virtual,
    Software,
}

impl Description {
    /// Whether the CPU does its work.
    pub fn is_software(&self) -> bool {
        self.kind == Kind::Software
    }

    /// Whether it has the feature that Vulkan calls `name`, such as `shaderInt64`. The float controls are
    /// named without a width, such as `shaderDenormPreserve`, and must hold for all.
    pub fn has(&self, name: &str) -> bool {
        self.features.contains(&name)
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            Kind::Discrete => "discrete GPU",
            Kind::Integrated => "integrated GPU",
            Kind::Virtual => "virtual GPU",
            Kind::Software => "software",
        };
        write!(f, "{}: {kind}, {}, {}", self.name, amount(self.memory), self.level)?;
        if !self.missing_types.is_empty() {
            write!(f, ", without {}", self.missing_types.join(", "))?;
        }
        Ok(())
    }
}
