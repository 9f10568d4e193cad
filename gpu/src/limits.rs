//! What generated kernels may ask of a device.

/// The limits of a device. Values below those of [`Limits::VULKAN`] for `threads` and `workgroup_bytes` count as those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most threads of a workgroup, along its first axis.
    pub threads: u32,
    /// The most workgroup memory of a kernel.
    pub workgroup_bytes: u32,
    /// The most workgroups of a launch, along its first axis.
    pub grid: u32,
    /// About how many workgroups run side by side. It steers only the choice of tiles.
    pub processors: u32,
}

impl Limits {
    /// What each Vulkan device has.
    pub const VULKAN: Self = Self { threads: 128, workgroup_bytes: 16 << 10, grid: 65_535, processors: 64 };
    /// NVIDIA's devices.
    pub const NVPTX: Self =
        Self { threads: 1024, workgroup_bytes: 48 << 10, grid: i32::MAX as u32, processors: 128 };
    /// AMD's devices, which count the threads of a whole grid in 32 bits.
    pub const AMDGPU: Self =
        Self { threads: 1024, workgroup_bytes: 64 << 10, grid: 1 << 23, processors: 104 };

    pub(crate) fn shared_bytes(&self) -> i64 {
        self.workgroup_bytes.max(Self::VULKAN.workgroup_bytes).into()
    }

    /// The threads of each generated workgroup. The tiles of 256 threads need the larger memory.
    pub(crate) fn group(&self) -> i64 {
        if self.threads >= 256 && self.shared_bytes() >= 32 << 10 { 256 } else { 128 }
    }
}
