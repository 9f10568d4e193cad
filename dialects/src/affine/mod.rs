//! The `affine` dialect: loops, conditions and accesses whose integers are affine in the counters.

#[allow(missing_docs, reason = "only `internals` shows it")]
mod applied;
mod compose;
mod dependence;
mod expand;
mod fold;
mod lower;
mod ops;
mod scope;
mod simplify;
mod transform;
mod views;

use egret_ir::Registry;
use egret_passes::{Pass, TopLevelOnly};

pub use applied::Applied;
pub use ops::{basis, reductions, transfer};
pub use views::{Access, BuildAffine, Loop, Span};

const APPLY: &str = "affine.apply";
const DELINEARIZE: &str = "affine.delinearize_index";
const FOR: &str = "affine.for";
const IF: &str = "affine.if";
const LINEARIZE: &str = "affine.linearize_index";
const LOAD: &str = "affine.load";
const MAX: &str = "affine.max";
const MIN: &str = "affine.min";
const PARALLEL: &str = "affine.parallel";
const PREFETCH: &str = "affine.prefetch";
const STORE: &str = "affine.store";
const YIELD: &str = "affine.yield";

pub fn register(registry: &mut Registry) {
    ops::all().map(fold::attach).for_each(|op| registry.define(op));
    // Their operands must be symbols or counters, which a function's arguments are only at its top level.
    for name in [APPLY, FOR, IF, LOAD, PARALLEL, PREFETCH, STORE, "affine.vector_load", "affine.vector_store"]
    {
        registry.attach(name, TopLevelOnly);
    }
}

pub fn passes() -> Vec<Pass> {
    [lower::passes(), transform::passes()].concat()
}
