//! LLVM in and out of Egret: patching modules, lowering, the JIT and object files.

mod backend;
mod emit;
mod handle;
mod jit;
mod limits;
#[doc(hidden)]
pub mod listing;
mod model;
mod patch;
mod read;
mod runtime;
mod target;
mod translate;

pub use emit::{Format, emit, prepare, run_llvm_pipeline};
pub use inkwell::context::Context;
pub use inkwell::module::Module;
pub use jit::{Returned, load_library, run, run_lowered};
pub use model::models;
pub use patch::{Function, Report, Site, functions, optimise};
pub use read::{is_bitcode, read};
pub use translate::{dialect_models, export, import, lower};
