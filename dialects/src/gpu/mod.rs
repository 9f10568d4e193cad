//! The `gpu` dialect: kernels, their launches, and device memory.

mod attributes;
mod device;
mod function;
mod host;
mod launch;
mod launch_func;
mod outline;
mod subgroup;

pub use attributes::{address_space, space_of};
pub use device::{axis, id};
use egret_ir::Registry;
use egret_passes::Pass;
pub use function::{Kernel, known_block_size};
pub use launch::launch_sizes;
pub use launch_func::launched;
pub use outline::outline_kernels;

pub const FUNC: &str = "gpu.func";
pub const LAUNCH: &str = "gpu.launch";
pub const LAUNCH_FUNC: &str = "gpu.launch_func";
pub const MODULE: &str = "gpu.module";

pub fn register(registry: &mut Registry) {
    let all =
        [function::ops(), launch::ops(), launch_func::ops(), host::ops(), device::ops(), subgroup::ops()];
    all.into_iter().flatten().for_each(|op| registry.define(op));
}

pub fn passes() -> Vec<Pass> {
    outline::passes().into()
}
