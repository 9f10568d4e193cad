//! GPU kernels as SPIR-V for Vulkan 1.1 and later, by way of MLIR's `spirv` dialect.
//!
//! `convert` makes a `spirv.module` of kernels whose memrefs are flat, and `binary` writes that as words. Each op
//! keeps the meaning that it has on the CPU, as far as Vulkan's arithmetic allows. Start reading at
//! [`compile_kernel`].

mod binary;
mod convert;
mod dialect;
mod interface;

pub use dialect::register;
use egret_ir::{Attribute, Diagnostic, Module, Op, OpId};
use egret_passes::{Pass, Scope};
pub use interface::{Argument, Feature, Kernel, Options};

use crate::convert::Unit;

/// The bytes of one binary, with an entry point for each kernel of a valid `module`.
pub fn compile(module: &Module, options: Options) -> Result<Vec<u8>, Diagnostic> {
    let kernels = kernels_in(module.op(module.root()));
    if kernels.is_empty() {
        return Err(Diagnostic::new("the program has no GPU kernel, and SPIR-V holds nothing else"));
    }
    Ok(binary::words(Unit::of(&kernels, options)?.op()).into_iter().flat_map(u32::to_le_bytes).collect())
}

/// A binary of its own for the `gpu.func` `kernel` of a valid `module`, and how to launch it.
pub fn compile_kernel(module: &Module, kernel: OpId, options: Options) -> Result<Kernel, Diagnostic> {
    let mut unit = Unit::of(&[module.op(kernel)], options)?;
    Ok(Kernel { words: binary::words(unit.op()), ..unit.kernels.remove(0) })
}

/// The pass `convert-gpu-to-spirv`.
pub fn passes() -> Vec<Pass> {
    let summary = "Puts a `spirv.module` for Vulkan before each `gpu.module` that has kernels.";
    let pass = Pass::new("convert-gpu-to-spirv", Scope::Module, summary, |module, context| {
        let index_bits = if context.flag("use-64bit-index") { 64 } else { 32 };
        add_modules(module, Options { index_bits, ..Options::default() })
    });
    vec![pass.flag("use-64bit-index", true, "Whether `index` has 64 bits, and not 32")]
}

fn kernels_in(root: Op<'_>) -> Vec<Op<'_>> {
    let is_kernel = |op: &Op| op.name() == "gpu.func" && op.attribute("gpu.kernel").is_some();
    root.module().walk(root.id()).filter(is_kernel).collect()
}

/// The `gpu.module`s stay, since launches refer to them.
fn add_modules(module: &mut Module, options: Options) -> Result<(), Diagnostic> {
    let holders = module.walk(module.root()).filter(|op| op.name() == "gpu.module");
    let holders: Vec<_> = holders.filter_map(|op| Some((op.id(), op.block()?))).collect();
    for (holder, block) in holders {
        let kernels = kernels_in(module.op(holder));
        if kernels.is_empty() {
            continue;
        }
        let unit = Unit::of(&kernels, options)?;
        let name = format!("__spv__{}", module.op(holder).symbol_name().unwrap_or_default());
        let mut ops = module.ops(block).to_vec();
        ops.retain(|&op| {
            module.op(op).name() != "spirv.module" || module.op(op).symbol_name() != Some(&name)
        });
        let converted = module.import(unit.op().module(), unit.op().id());
        module.set_property(converted, "sym_name", Some(Attribute::string(name)));
        ops.insert(ops.iter().position(|&op| op == holder).unwrap_or_default(), converted);
        module.set_ops(block, ops);
    }
    Ok(())
}
