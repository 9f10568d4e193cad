//! What instructions cost, and which ones an IR can hold.

use egret_rules::{ExprKind, Flags, OpDef, OpId, Primitive, Scalar, Type};

/// The instruction that a [`CostModel`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CostQuery<'a> {
    /// Its definition, if it is a defined op.
    pub op: Option<&'a OpDef>,
    /// The type of its result.
    pub ty: Type,
}

/// Prices instructions. Constants and arguments are free.
pub trait CostModel: Sync {
    /// A finite cost, not negative. Differences below 2^-14 may be lost to tie-breaking.
    fn cost(&self, query: CostQuery) -> f64;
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
