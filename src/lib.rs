//! Egret optimises LLVM and MLIR programs by equality saturation, with rules that Z3 has proved.
//!
//! This crate gathers the parts, and holds the command line.
//!
//! ```
//! use egret::egraph::Engine;
//! use egret::ir::{Module, PrintOptions, Source};
//!
//! let text = "func.func @f(%x: i32, %y: i32) -> i32 {
//!   %sum = arith.addi %x, %y : i32
//!   %back = arith.subi %sum, %y : i32
//!   return %back : i32
//! }";
//! let mut module = Module::parse(&Source::new("f.mlir", text), egret::dialects::registry())?;
//! module.verify()?;
//!
//! let (library, proofs) = (egret::dialects::library(), egret::dialects::proofs());
//! let proved: Vec<_> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();
//! egret::passes::saturate(&mut module, &Engine::new(&library, &proved))?;
//! assert!(module.print(PrintOptions::default()).contains("return %arg0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cli;

pub use cli::main;
pub use {
    egret_clif as clif, egret_codegen as codegen, egret_devices as devices, egret_dialects as dialects,
    egret_egraph as egraph, egret_extract as extract, egret_frontends as frontends, egret_gpu as gpu,
    egret_ir as ir, egret_kernels as kernels, egret_passes as passes, egret_rules as rules,
    egret_spirv as spirv, egret_tensors as tensors, egret_terms as terms, egret_verify as verify,
};
