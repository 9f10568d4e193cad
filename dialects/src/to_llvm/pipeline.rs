//! The usual way down, from any rung to the `llvm` dialect.

use egret_ir::{Attribute, Diagnostic, Diagnostics, Module, Op, OpId, Type};
use egret_passes::{Pass, Pipeline, Scope, Settings, remove_unused};

use super::func::LINKAGE;
use super::runtime::linkage;
use super::types::convert_type;

/// Some passes, and the ops that give them work.
type Stage = (&'static str, fn(Op) -> bool);

const TO_LOOPS: [Stage; 4] = [
    ("linalg-bufferize", |op| {
        is_of(op, "bufferization") || types(op).any(|ty| matches!(ty, Type::Tensor(_)))
    }),
    ("convert-linalg-to-loops", |op| is_of(op, "linalg")),
    ("lower-affine", |op| is_of(op, "affine")),
    ("convert-vector-to-scf", |op| is_of(op, "vector")),
];

const TO_LLVM: [Stage; 3] = [
    ("convert-scf-to-cf", |op| is_of(op, "scf")),
    ("convert-to-llvm", |op| !is_of(op, "llvm")),
    ("reconcile-unrealized-casts", |op| op.name() == CAST),
];

const CAST: &str = "builtin.unrealized_conversion_cast";
const FINISH: &str = "finish-lowering";

pub fn passes() -> [Pass; 2] {
    let all: Vec<&str> = TO_LOOPS.iter().chain(&TO_LLVM).map(|stage| stage.0).chain([FINISH]).collect();
    let summary = "Drops the descriptors and constants that conversions left unused, and fails at the first op \
                   that is not of `llvm`.";
    [
        Pass::pipeline(
            "lower-to-llvm",
            "Lowers a module from any rung to the `llvm` dialect.",
            &all.join(","),
        ),
        Pass::new(FINISH, Scope::Module, summary, |module, _| finish(module, "llvm")),
    ]
}

/// The first step of [`lower_to_loops`] alone.
pub fn lower_to_buffers(module: &mut Module) -> Result<bool, Diagnostics> {
    run(module, &TO_LOOPS[..1])
}

/// Lowers tensors, `linalg`, `affine` and the larger ops of `vector` to memrefs and the loops of `scf`, as the
/// pass `lower-to-llvm` begins. Says whether there were any. The module must be valid.
pub fn lower_to_loops(module: &mut Module) -> Result<bool, Diagnostics> {
    run(module, &TO_LOOPS)
}

/// Does what the pass `lower-to-llvm` does with the built-in dialects, but skips the passes that have no
/// work. A private function with a body gets internal linkage. The module must be valid.
pub fn lower_to_llvm(module: &mut Module) -> Result<(), Diagnostics> {
    lower_beside(module, "llvm")
}

/// Like [`lower_to_llvm`], but the ops of `dialect` may stay.
pub fn lower_beside(module: &mut Module, dialect: &str) -> Result<(), Diagnostics> {
    lower_to_loops(module)?;
    let is_private = |op: &Op| {
        op.name() == "func.func"
            && op.entry(0).is_some()
            && op.attribute(LINKAGE).is_none()
            && op.property("sym_visibility").and_then(Attribute::as_str) == Some("private")
    };
    let private: Vec<OpId> = members(module).filter(is_private).map(Op::id).collect();
    private.into_iter().for_each(|op| module.set_attribute(op, LINKAGE, Some(linkage("internal"))));
    run(module, &TO_LLVM)?;
    Ok(finish(module, dialect)?)
}

fn run(module: &mut Module, stages: &[Stage]) -> Result<bool, Diagnostics> {
    let mut has_run = false;
    for (passes, has_work) in stages {
        if module.walk(module.root()).skip(1).any(has_work) {
            let mut settings = Settings::default();
            settings.verifies_once = true;
            Pipeline::parse(passes, crate::passes())?.run(module, settings)?;
            has_run = true;
        }
    }
    Ok(has_run)
}

fn members(module: &Module) -> impl Iterator<Item = Op<'_>> {
    module.ops(module.body()).iter().map(|&op| module.op(op))
}

fn is_of(op: Op, dialect: &str) -> bool {
    op.name().strip_prefix(dialect).is_some_and(|rest| rest.starts_with('.')) && op.is_known()
}

/// The types of the op's operands and results, and those in its signature.
fn types(op: Op<'_>) -> impl Iterator<Item = &Type> {
    let signature = op.regions().first().and_then(|_| match op.property("function_type")?.as_type()? {
        Type::Function(ty) => Some(ty.inputs.iter().chain(&ty.results)),
        _ => None,
    });
    op.module()
        .types_of(op.operands())
        .chain(op.module().types_of(op.results()))
        .chain(signature.into_iter().flatten())
}

fn finish(module: &mut Module, kept: &str) -> Result<(), Diagnostic> {
    let left = || module.walk(module.root()).skip(1).filter(|&op| !is_of(op, "llvm") && !is_of(op, kept));
    // A cast is left because of another op, which is the one to name.
    if let Some(op) = left().find(|op| op.name() != CAST).or_else(|| left().next()) {
        return Err(op.error(match types(op).find(|ty| convert_type(ty).is_none()) {
            Some(ty) => format!("the type `{ty}` of `{}` cannot be lowered to LLVM", op.name()),
            None => format!("`{}` cannot be lowered to LLVM", op.name()),
        }));
    }
    if let Some(op) = members(module).find(|op| !op.results().is_empty()) {
        return Err(op.error("this op cannot be lowered to LLVM outside a function"));
    }
    let is_scaffolding = ["llvm.insertvalue", "llvm.extractvalue", "llvm.mlir.poison", "llvm.mlir.constant"];
    remove_unused(module, |op| is_scaffolding.contains(&op.name()));
    Ok(())
}
