//! The ops that proposals are made of. They are known by their definitions, and not by name.

use std::sync::Arc;

use egret_rules::{Expr, ExprKind, Input, Library, OpId, Primitive, Scalar};
use smallvec::SmallVec;

use crate::cost::SIGNATURES;
use crate::edit::Strategy;

/// What an op computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A primitive on the operands in their order.
    Plain(Primitive),
    /// The opposite of a comparison of the second with the first: `ne`, `ule` and `sle`.
    Negated(Primitive),
}

#[derive(Clone)]
pub(super) struct Menu(Arc<[(Kind, OpId)]>);

impl Menu {
    /// The ops that are one primitive, never trap, and have some form in the host.
    pub fn new(strategy: Strategy) -> Self {
        let entries = strategy.library.ops().filter_map(|(id, op)| {
            let kind = kind_of(op.value()).filter(|_| op.undefined().is_none() && !op.is_float_op())?;
            let is_held = |&(operands, result): &(&[Scalar], Scalar)| {
                op.instantiate(operands, result).is_some()
                    && strategy.host.supported_flags(id, operands, result.into()).is_some()
            };
            SIGNATURES.iter().any(is_held).then_some((kind, id))
        });
        Self(entries.collect())
    }

    pub fn find(&self, library: &Library, kind: Kind, operands: &[u8], result: u8) -> Option<OpId> {
        let scalars: SmallVec<[Scalar; 3]> =
            operands.iter().map(|&width| Scalar::Int(width.into())).collect();
        let fits = |op: OpId| library.op(op).instantiate(&scalars, Scalar::Int(result.into())).is_some();
        self.0.iter().find(|&&(found, op)| found == kind && fits(op)).map(|&(_, op)| op)
    }
}

fn kind_of(value: &Expr) -> Option<Kind> {
    let is = |operand: &Expr, number| operand.kind == ExprKind::Input(Input::Variable(number));
    match &value.kind {
        ExprKind::Apply(primitive, operands)
            if operands.iter().zip(0..).all(|(it, number)| is(it, number)) =>
        {
            Some(Kind::Plain(*primitive))
        }
        ExprKind::Apply(Primitive::Not, inner) => match (&inner[0].kind, inner[0].operands()) {
            (ExprKind::Apply(Primitive::Eq, _), [a, b]) if is(a, 0) && is(b, 1) => {
                Some(Kind::Negated(Primitive::Eq))
            }
            (ExprKind::Apply(order, _), [a, b]) if is(a, 1) && is(b, 0) => Some(Kind::Negated(*order)),
            _ => None,
        },
        _ => None,
    }
}
