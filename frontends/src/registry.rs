//! The list of this crate's dialects, with their ops and passes.

use egret_ir::{Diagnostic, Diagnostics, Module, OpDefinition, Registry};
use egret_passes::{Pass, Scope};

use crate::lowering::{Owner, is_of};
use crate::{lattice, tf, tosa, toy};

struct Dialect {
    name: &'static str,
    summary: &'static str,
    ops: fn() -> Vec<OpDefinition>,
    /// The name of the pass that runs `lower`.
    pass: &'static str,
    lower: fn(&mut Module) -> Result<(), Diagnostic>,
}

const DIALECTS: [Dialect; 4] = [
    Dialect {
        name: "lattice",
        summary: "Piecewise-linear calibrators and interpolated lattices.",
        ops: lattice::ops,
        pass: "convert-lattice-to-arith",
        lower: lattice::lower,
    },
    Dialect {
        name: "tf",
        summary: "Dataflow graphs with control tokens and variables.",
        ops: tf::ops,
        pass: "convert-tf-to-linalg",
        lower: tf::lower,
    },
    Dialect {
        name: "tosa",
        summary: "The core of the Tensor Operator Set Architecture.",
        ops: tosa::ops,
        pass: "tosa-to-linalg",
        lower: tosa::lower,
    },
    Dialect {
        name: "toy",
        summary: "The ops of the Toy language.",
        ops: toy::ops,
        pass: "convert-toy-to-linalg",
        lower: toy::lower,
    },
];

/// The name and the summary of each dialect that [`register`] adds.
pub fn dialects() -> impl Iterator<Item = (&'static str, &'static str)> {
    DIALECTS.iter().map(|dialect| (dialect.name, dialect.summary))
}

/// Adds the ops of `toy`, `tosa`, `tf` and `lattice`. An op that `registry` has already stays as it is.
pub fn register(registry: &mut Registry) {
    for dialect in &DIALECTS {
        for op in (dialect.ops)() {
            if registry.definition(op.name()).is_none() {
                registry.define(op.with(Owner(dialect.name)));
            }
        }
    }
}

/// The passes on those dialects.
pub fn passes() -> Vec<Pass> {
    let lowering = |dialect: &Dialect| {
        let (summary, lower) =
            (format!("Lowers `{}` to the standard dialects.", dialect.name), dialect.lower);
        Pass::new(dialect.pass, Scope::Any, &summary, move |module, _| lower(module))
    };
    DIALECTS.iter().map(lowering).chain(toy::passes()).chain(tosa::other_names()).collect()
}

/// Whether `module` has an op that [`register`] added for `dialect`.
pub fn has_dialect(module: &Module, dialect: &str) -> bool {
    module.walk(module.root()).any(|op| is_of(op, dialect))
}

/// Does what comes before saturation: Toy's calls are inlined, its shapes inferred and its rules applied.
pub fn simplify(module: &mut Module) -> Result<(), Diagnostic> {
    if has_dialect(module, "toy") { toy::simplify(module) } else { Ok(()) }
}

/// Lowers all ops of those dialects. The module must be valid.
pub fn lower(module: &mut Module) -> Result<(), Diagnostics> {
    if !module.walk(module.root()).any(|op| op.interface::<Owner>().is_some()) {
        return Ok(());
    }
    for dialect in &DIALECTS {
        if has_dialect(module, dialect.name) {
            (dialect.lower)(module)?;
        }
    }
    module.verify()
}
