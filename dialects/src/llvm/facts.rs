//! What the generic passes may assume of the dialect's functions, calls and symbols.

use egret_ir::{Attribute, Op, Registry, Type};
use egret_passes::{
    Call, FunctionFacts, Inlining, Jump, Label, Placed, Speculation, TopLevelOnly, Unexported,
};

use super::keywords::{LINKAGE, TAIL};

/// These decide how a function's instructions are compiled, so a body moves only where they are the same.
#[rustfmt::skip]
const SETTINGS: [&str; 19] = [
    "arm_in_za", "arm_inout_za", "arm_locally_streaming", "arm_new_za", "arm_out_za", "arm_preserves_za",
    "arm_streaming", "arm_streaming_compatible", "denormal_fp_math", "denormal_fp_math_f32", "fp_contract",
    "garbageCollector", "no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math", "optimize_none",
    "target_cpu", "target_features", "vscale_range",
];

/// The entries of `passthrough` that are hints, or promises about a whole call. Any other is a setting.
#[rustfmt::skip]
const HARMLESS: [&str; 19] = [
    "alloc-family", "allockind", "allocsize", "alwaysinline", "cold", "hot", "inlinehint", "minsize", "mustprogress",
    "nocallback", "nofree", "norecurse", "noreturn", "nosync", "nounwind", "optsize", "speculatable",
    "uwtable", "willreturn",
];

/// Each ties a function, or a call, to a frame of its own.
const FRAMED: [&str; 6] =
    ["naked", "noduplicate", "noinline", "optnone", "presplitcoroutine", "returns_twice"];

/// The parameters that are copies in the callee's frame.
const COPIED: [&str; 3] = ["llvm.byval", "llvm.inalloca", "llvm.preallocated"];

/// The lists relate the accesses of one call, and not those of two. `tail` promises that the callee leaves
/// the stack memory of the function around it alone.
const LOCAL_PROMISES: [&str; 4] = ["access_groups", "alias_scopes", "noalias_scopes", "TailCallKind"];

pub fn attach(registry: &mut Registry) {
    registry.attach("llvm.func", Jump { op: "llvm.br".into() });
    registry.attach("llvm.func", FunctionFacts { has_float_modes, is_defined });
    let ties_callers = |function: Op| passes(function, "returns_twice") || passes(function, "noduplicate");
    registry.attach("llvm.func", Inlining { allows: may_inline, ties_callers });
    registry.attach("llvm.call", Call { callee: "callee".into() });
    registry.attach("llvm.blocktag", Label { unreachable: "llvm.unreachable" });
    registry.attach("llvm.alloca", TopLevelOnly);
    for name in ["llvm.func", "llvm.mlir.global", "llvm.mlir.alias"] {
        registry.attach(name, Unexported(is_unexported));
    }
    for name in ["llvm.udiv", "llvm.sdiv", "llvm.urem", "llvm.srem"] {
        registry.attach(name, Speculation(crate::arith::has_safe_divisor));
    }
    let names = registry.definitions().into_iter().map(|definition| definition.name());
    for name in names.filter(|name| name.starts_with("llvm.")).map(str::to_owned).collect::<Vec<_>>() {
        registry.attach(&name, Placed { is_tied, promises: &LOCAL_PROMISES });
    }
}

/// The entries of `passthrough`, each with its name.
fn passed(op: Op<'_>) -> impl Iterator<Item = (&str, &Attribute)> {
    let list = op.property("passthrough").or(op.attribute("passthrough")).and_then(Attribute::as_array);
    list.unwrap_or_default().iter().map(|entry| {
        let name = entry.as_array().and_then(<[_]>::first).unwrap_or(entry);
        (name.as_str().unwrap_or_default(), entry)
    })
}

fn passes(op: Op, name: &str) -> bool {
    passed(op).any(|entry| entry.0 == name)
}

fn parameter_has(function: Op, position: usize, name: &str) -> bool {
    let entries =
        function.property("arg_attrs").and_then(|all| all.as_array()?.get(position)?.as_dictionary());
    entries.is_some_and(|entries| entries.iter().any(|entry| *entry.0 == *name))
}

fn is_defined(function: Op, position: usize) -> bool {
    parameter_has(function, position, "llvm.noundef")
}

fn has_float_modes(function: Op) -> bool {
    let own = ["denormal_fp_math", "denormal_fp_math_f32"].into_iter().filter_map(|it| function.property(it));
    let others = passed(function).filter(|entry| entry.0.starts_with("denormal-fp-math"));
    let mut modes = own.chain(others.filter_map(|entry| entry.1.as_array()?.last()));
    passes(function, "strictfp")
        || passes(function, "noimplicitfloat")
        || implements_math_op(function)
        || modes.any(|mode| !matches!(mode.as_str(), Some("ieee" | "ieee,ieee")))
}

fn implements_math_op(function: Op) -> bool {
    let name = function.property("sym_name").and_then(Attribute::as_str).unwrap_or_default();
    let result = super::function::signature(function).and_then(|signature| signature.result);
    let width = result.filter(|ty| matches!(ty, Type::Float(_))).and_then(|ty| ty.width());
    width.is_some_and(|width| super::implements_math_op(name, width))
}

/// The linker keeps a section, and a comdat, for reasons of its own.
fn is_unexported(op: Op) -> bool {
    matches!(LINKAGE.of(op), "private" | "internal" | "linkonce" | "linkonce_odr" | "available_externally")
        && op.property("comdat").or(op.property("section")).is_none()
}

fn is_tied(op: Op) -> bool {
    let has = |name| op.property(name).is_some();
    let is_copied = |position| COPIED.iter().any(|name| parameter_has(op, position, name));
    match &op.name()["llvm.".len()..] {
        "func" => {
            let signature = super::function::signature(op).filter(|signature| !signature.is_variadic);
            // The linker may pick another body.
            matches!(LINKAGE.of(op), "weak" | "linkonce")
                || signature.is_none_or(|signature| (0..signature.parameters.len()).any(is_copied))
                || FRAMED.iter().any(|name| passes(op, name))
                || ["optimize_none", "instrument_function_entry", "instrument_function_exit"]
                    .into_iter()
                    .any(has)
        }
        "call" => {
            matches!(TAIL.of(op), "musttail" | "notail")
                || has("op_bundle_tags")
                || FRAMED.iter().any(|name| passes(op, name))
        }
        "call_intrinsic" => {
            let name = op.property("intrin").and_then(Attribute::as_str).unwrap_or_default();
            ["address", "llvm.local", "llvm.eh.", "llvm.coro.", "llvm.experimental.", "sponentry", "gcroot"]
                .iter()
                .any(|part| name.contains(part))
        }
        // Assembly may define a label.
        "inline_asm" | "invoke" | "landingpad" | "resume" | "blocktag" | "indirectbr" => true,
        name => name.starts_with("intr.coro.") || name.starts_with("intr.dbg."),
    }
}

fn may_inline(caller: Op, callee: Op) -> bool {
    fn settings(op: Op<'_>) -> impl Iterator<Item = &Attribute> {
        passed(op).filter(|entry| !HARMLESS.contains(&entry.0)).map(|entry| entry.1)
    }
    let must_progress = |op: Op| passes(op, "mustprogress");
    // A loop without end would become undefined.
    (!must_progress(caller) || must_progress(callee) || callee.property("will_return").is_some())
        && SETTINGS.iter().all(|name| caller.property(name) == callee.property(name))
        && settings(caller).eq(settings(callee))
}
