//! Egret's built-in dialects and rule library.

mod arith;
mod cf;
mod func;
mod library;
mod model;
mod registry;
mod scf;
mod support;
mod ub;

pub use arith::arith_flags;
pub use library::{definitions, library, library_for_targets, proofs, target, target_names};
pub use model::models;
pub use registry::registry;
