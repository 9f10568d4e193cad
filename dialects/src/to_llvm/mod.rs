//! Conversions to the `llvm` dialect.
//!
//! Each dialect has a set of patterns, and a pass that applies that set alone. Where converted ops meet
//! others, casts stand between them, so the passes may run in any order. `pipeline` has the usual one.

mod arith;
mod cf;
pub mod code;
mod convention;
pub mod descriptor;
mod func;
mod math;
mod memref;
mod pipeline;
pub mod rows;
pub mod runtime;
pub mod types;

use egret_ir::{Diagnostic, Module, ValueId};
use egret_passes::{Context, Conversion, Legality, Pass, Scope};
pub use memref::inline_stack_scope;
pub use pipeline::{lower_beside, lower_to_buffers, lower_to_llvm, lower_to_loops};
use runtime::{Options, Runtime};

use crate::lowerings::expand_arith;

/// What a pattern gives: the converted results, or `None` to leave the op.
pub type Converted = Result<Option<Vec<ValueId>>, Diagnostic>;

/// Adds the patterns of a dialect.
pub type Patterns = for<'a> fn(Conversion<'a>, &'a Runtime) -> Conversion<'a>;

/// The patterns of `convert-to-llvm`. Of two for one op, the later is tried first.
const ALL: &[(&str, Patterns)] = &[
    ("arith", arith::patterns),
    ("cf", cf::patterns),
    ("func", func::patterns),
    ("math", math::patterns),
    ("math", math::approximate_log1p),
    ("math", math::missing_intrinsics),
    ("memref", memref::patterns),
    ("ub", cf::ub_patterns),
    ("vector", crate::vector::llvm_patterns),
];

/// Converts the ops that `patterns` know, and leaves the others.
pub fn convert(module: &mut Module, patterns: &[Patterns]) -> Result<(), Diagnostic> {
    convert_with(module, patterns, Options::default())
}

fn convert_with(module: &mut Module, patterns: &[Patterns], options: Options) -> Result<(), Diagnostic> {
    let runtime = Runtime::new(options);
    let empty = Conversion::new(Legality::default()).types(types::convert_type);
    patterns.iter().fold(empty, |conversion, add| add(conversion, &runtime)).apply_partial(module)
}

/// A pass with the option that all of MLIR's conversions to LLVM have.
pub fn conversion(
    name: &str,
    scope: Scope,
    summary: &str,
    run: impl Fn(&mut Module, &Context) -> Result<(), Diagnostic> + Send + Sync + 'static,
) -> Pass {
    Pass::new(name, scope, summary, move |module, context| match context.number("index-bitwidth") {
        0 | 64 => run(module, context),
        other => Err(Diagnostic::new(format!("`index` is lowered to 64 bits, not to {other}"))),
    })
    .number("index-bitwidth", 0, "the width of `index`: 64, or 0 for the same")
}

pub fn passes() -> Vec<Pass> {
    let memrefs = |name| {
        let summary = "Converts the ops of `memref`, views included, to `llvm`.";
        conversion(name, Scope::Module, summary, |module, context| {
            let options = Options { aligned_alloc: context.flag("use-aligned-alloc"), ..Options::default() };
            convert_with(module, &[memref::patterns], options)
        })
        .flag("use-aligned-alloc", false, "allocate with `aligned_alloc`, not `malloc`")
    };
    let mut passes = vec![
        crate::scf::to_cf::pass(),
        memrefs("finalize-memref-to-llvm"),
        memrefs("convert-memref-to-llvm"),
        conversion(
            "convert-arith-to-llvm",
            Scope::Function,
            "Converts the ops of `arith` to `llvm`.",
            |module, _| {
                expand_arith(module)?;
                convert(module, &[arith::patterns])
            },
        ),
        conversion(
            "convert-cf-to-llvm",
            Scope::Module,
            "Converts the ops of `cf` to `llvm`.",
            |module, _| convert(module, &[cf::patterns]),
        ),
        conversion(
            "convert-ub-to-llvm",
            Scope::Function,
            "Converts the ops of `ub` to `llvm`.",
            |module, _| convert(module, &[cf::ub_patterns]),
        ),
        conversion(
            "convert-func-to-llvm",
            Scope::Module,
            "Converts functions and calls to `llvm`.",
            |module, context| {
                let bare_pointers = context.flag("use-bare-ptr-memref-call-conv");
                convert_with(module, &[func::patterns], Options { bare_pointers, ..Options::default() })
            },
        )
        .flag("use-bare-ptr-memref-call-conv", false, "pass a static memref as one pointer"),
        Pass::new(
            "convert-math-to-llvm",
            Scope::Function,
            "Converts the ops of `math` to LLVM's intrinsics.",
            |module, context| match context.flag("approximate-log1p") {
                true => convert(module, &[math::patterns, math::approximate_log1p]),
                false => convert(module, &[math::patterns]),
            },
        )
        .flag(
            "approximate-log1p",
            true,
            "compute `math.log1p` as `log(1 + x)`, rather than leave it",
        ),
        Pass::new(
            "convert-math-to-libm",
            Scope::Module,
            "Converts the ops of `math` to calls of C's functions.",
            |module, _| convert(module, &[math::library_patterns]),
        ),
        Pass::new(
            "convert-to-llvm",
            Scope::Module,
            "Does all the conversions to `llvm` at once.",
            convert_all,
        )
        .text("filter-dialects", "", "only the conversions of these dialects"),
    ];
    passes.extend(pipeline::passes());
    passes
}

fn convert_all(module: &mut Module, context: &Context) -> Result<(), Diagnostic> {
    let wanted: Vec<&str> =
        context.text("filter-dialects").split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
    if let Some(name) = wanted.iter().find(|&name| !ALL.iter().any(|known| known.0 == *name)) {
        return Err(Diagnostic::new(format!("no dialect called `{name}` has a conversion to `llvm`")));
    }
    let is_wanted = |dialect| wanted.is_empty() || wanted.contains(&dialect);
    if is_wanted("arith") {
        expand_arith(module)?;
    }
    convert(module, &ALL.iter().filter(|it| is_wanted(it.0)).map(|it| it.1).collect::<Vec<_>>())
}
