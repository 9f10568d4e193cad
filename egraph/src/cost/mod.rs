//! What instructions cost, and which ones an IR can hold.

mod probes;
mod sketch;
mod target;

use egret_rules::{ExprKind, Flags, InstKind, OpDef, OpId, Primitive, Scalar, Type};

pub(crate) use probes::{Probes, SIGNATURES};
pub(crate) use sketch::{Sketch, describe};
pub use target::Target;

/// The instruction that a [`CostModel`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CostQuery<'a> {
    /// What it is.
    pub kind: InstKind,
    /// Its definition, if it is a defined op.
    pub op: Option<&'a OpDef>,
    /// The type of its result.
    pub ty: Type,
    /// The elements of the largest vector or tensor that it takes or makes; 1 if there is none.
    pub elements: u64,
    /// Its operands. Phis and calls show none.
    pub operands: &'a [CostOperand],
    /// The position of an operand that nothing else uses, and the instruction of the same block that
    /// makes it. That one is paid for by itself, so where the two fuse, the answer is what this one adds.
    pub source: Option<(usize, &'a CostQuery<'a>)>,
}

/// An operand in a [`CostQuery`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CostOperand {
    /// Its type.
    pub ty: Type,
    /// Its bits, if it is a constant with the same in each lane.
    pub constant: Option<u128>,
    /// Whether it is the first operand once more, as in a rotation.
    pub repeats_first: bool,
}

/// How the costs of instructions make that of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Their plain sum, which is the fastest to optimise for. Queries show no operands.
    Count,
    /// Their sum, each weighted by the loops that it must run in.
    Total,
    /// The dearest chain of dependent instructions in each block, weighted by the block's loops.
    /// The total breaks ties.
    CriticalPath,
}

/// Prices instructions. Constants and arguments are free.
pub trait CostModel: Sync {
    /// A finite cost, not negative. Differences below 2^-14 may be lost to tie-breaking.
    fn cost(&self, query: CostQuery) -> f64;

    /// What is made least.
    fn objective(&self) -> Objective {
        Objective::Total
    }

    /// How often an instruction inside `loop_depth` loops is taken to run: finite, and at least 1.
    fn weight(&self, _loop_depth: u32) -> f64 {
        1.0
    }

    /// The share of a function's cost that must be saved for it to change, from 0 to 1.
    fn least_gain(&self) -> f64 {
        0.0
    }
}

/// Each instruction counts 1. Among results of one size the faster ops win.
///
/// A test for overflow counts 2, since it is one field of a pair.
#[derive(Clone, Copy, Debug)]
pub struct Size;

impl CostModel for Size {
    fn cost(&self, query: CostQuery) -> f64 {
        let count = if query.op.is_some_and(tests_overflow) { 2.0 } else { 1.0 };
        count * (1.0 + f64::from(query.op.map_or(1, OpDef::latency)) / 4096.0)
    }

    fn objective(&self) -> Objective {
        Objective::Count
    }
}

fn tests_overflow(op: &OpDef) -> bool {
    use Primitive::*;
    matches!(
        op.value().kind,
        ExprKind::Apply(
            UaddOverflows | SaddOverflows | UsubOverflows | SsubOverflows | UmulOverflows | SmulOverflows,
            _
        )
    )
}

/// The IR that a function came from and goes back to.
pub trait Host: Sync {
    /// The flags that it can put on `op` at these types, or `None` if it cannot hold that op.
    fn supported_flags(&self, op: OpId, operands: &[Scalar], result: Type) -> Option<Flags>;

    /// Whether it can hold a new load, store, assumption or null pointer.
    fn has_memory(&self) -> bool {
        false
    }
}
