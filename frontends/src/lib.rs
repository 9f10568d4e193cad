//! Languages that Egret reads beside MLIR and LLVM, and the dialects above `linalg`.
//!
//! A [`Language`] turns a source into a module, whose registry must have been given to [`register`].
//! [`lower`] takes `toy`, `tosa`, `tf` and `lattice` down to the standard dialects.

mod build;
mod language;
mod lattice;
mod lowering;
mod mysv;
mod registry;
mod tf;
mod tosa;
mod toy;

pub use language::Language;
pub use registry::{dialects, has_dialect, lower, passes, register, simplify};
