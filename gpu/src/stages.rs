//! Runs other passes on a module, or on its kernels alone.

use egret_ir::{Attribute, Diagnostic, Diagnostics, Module, Op, OpId};
use egret_passes::{Pipeline, Settings};

pub fn members(module: &Module, parent: OpId) -> impl Iterator<Item = Op<'_>> {
    module.op(parent).entry(0).into_iter().flat_map(|body| module.ops(body)).map(|&op| module.op(op))
}

/// The ops of this name directly inside the root.
pub fn top_level(module: &Module, name: &str) -> Vec<OpId> {
    members(module, module.root()).filter(|op| op.name() == name).map(Op::id).collect()
}

fn first(errors: Diagnostics) -> Diagnostic {
    errors.as_slice()[0].clone()
}

pub fn run(module: &mut Module, passes: &str) -> Result<(), Diagnostic> {
    let mut settings = Settings::default();
    settings.verifies_once = true;
    Pipeline::parse(passes, egret_dialects::passes())?.run(module, settings).map(drop).map_err(first)
}

/// Gives `change` a module with only the `gpu.module`s, all of which it must keep. Their ops get new ids.
pub fn on_kernels(
    module: &mut Module,
    change: impl FnOnce(&mut Module) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let originals = top_level(module, "gpu.module");
    if originals.is_empty() {
        return Ok(());
    }
    let mut fork = module.fork(&originals);
    fork.set_attribute(fork.root(), "gpu.container_module", Some(Attribute::unit()));
    change(&mut fork)?;
    let mut changed = top_level(&fork, "gpu.module").into_iter();
    let mut ops = module.ops(module.body()).to_vec();
    for op in &mut ops {
        if module.op(*op).name() == "gpu.module" {
            *op = module.import(&fork, changed.next().expect("no module of kernels is removed"));
        }
    }
    module.set_ops(module.body(), ops);
    Ok(())
}
