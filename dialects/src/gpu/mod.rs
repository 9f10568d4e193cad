//! The `gpu` dialect: kernels, their launches, and device memory.

mod attributes;
mod device;
mod function;
mod host;
mod launch;
mod launch_func;
mod outline;
mod parallel;
mod reduce;
mod subgroup;
mod to_llvm;

pub use attributes::{Keyword, address_space, space_of};
pub use device::{axis, id};
use egret_ir::Registry;
use egret_passes::Pass;
pub use function::{Kernel, known_block_size, known_size};
pub use launch::{CLUSTER, SHARED_SIZE, launch_sizes};
pub use launch_func::launched;
pub use outline::{IDS, captures, is_in_workgroup, is_shared_global, outline_kernels};
pub use reduce::lower_all_reduce;
pub use subgroup::{SHUFFLE, combiner, number};
pub use to_llvm::{Entry, Vendor, conversion, intrinsic, link, pass_through, register_op};

pub const FUNC: &str = "gpu.func";
pub const LAUNCH: &str = "gpu.launch";
pub const LAUNCH_FUNC: &str = "gpu.launch_func";
pub const MODULE: &str = "gpu.module";
/// No device has more in a block.
pub const MAX_THREADS: i64 = 1024;

pub fn register(registry: &mut Registry) {
    let all =
        [function::ops(), launch::ops(), launch_func::ops(), host::ops(), device::ops(), subgroup::ops()];
    all.into_iter().flatten().for_each(|op| registry.define(op));
}

pub fn passes() -> Vec<Pass> {
    outline::passes().into_iter().chain(parallel::passes()).chain(reduce::passes()).collect()
}
