//! Runs GPU kernels through Vulkan or CUDA. Both are loaded when a device is first asked for.
//!
//! [`Host::lower`] turns the `gpu` ops of a module's host functions into calls of [`Host::symbols`], and
//! [`Host::serve`] answers those calls with a [`Device`]. All work goes through one queue, in order.
//!
//! The crate needs neither LLVM nor Z3, so that its small program can repeat recorded runs elsewhere.

mod cuda;
mod description;
mod device;
mod driver;
mod error;
mod host;
#[allow(missing_docs, reason = "only Egret's own command builds these")]
mod kernel;
mod recording;
mod replay;
mod vulkan;

pub use description::{Api, Choice, Description, Limits};
pub use device::Device;
pub use error::Error;
pub use host::Host;
#[doc(hidden)]
pub use kernel::{Code, Ptx, Slot, Spirv};
#[doc(hidden)]
pub use replay::replay;
