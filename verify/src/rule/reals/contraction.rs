//! Recognises the one change that `contract` allows by itself: a product and a sum round once, not twice.
//!
//! Both sides must be `±(x * y) ± z` with the same signs. Those are then the same in every sign of a
//! zero, and differ only in whether the product is rounded.

use egret_rules::FloatPrimitive::{self, Add, Fma, Mul, Neg, Sub};
use egret_rules::{Expr, ExprKind, Input, Library, Primitive, Rule, Term, TermKind};

/// `x * y + z`, by the numbers of the variables.
#[derive(PartialEq)]
struct Shape {
    factors: [usize; 2],
    addend: usize,
    /// Whether the product is negated, and the addend.
    negated: [bool; 2],
}

pub(super) fn is_contraction(library: &Library, rule: &Rule) -> bool {
    unfused(library, rule.left()).is_some_and(|left| Some(left) == fused(library, rule.right()))
}

fn unfused(library: &Library, term: &Term) -> Option<Shape> {
    let (primitive @ (Add | Sub), [first, second]) = applied(library, term)? else { return None };
    let orders = [(first, second, [false, primitive == Sub]), (second, first, [primitive == Sub, false])];
    orders.into_iter().find_map(|(product, addend, negated)| {
        let (Mul, [x, y]) = applied(library, product)? else { return None };
        shape(library, [x, y, addend], negated)
    })
}

fn fused(library: &Library, term: &Term) -> Option<Shape> {
    let (Fma, [x, y, z]) = applied(library, term)? else { return None };
    shape(library, [x, y, z], [false; 2])
}

fn shape(library: &Library, terms: [&Term; 3], negated: [bool; 2]) -> Option<Shape> {
    let [x, y, z] = terms.map(|term| {
        let (is_negated, inner) = match applied(library, term) {
            Some((Neg, [inner])) => (true, inner),
            _ => (false, term),
        };
        if let TermKind::Variable(number) = inner.kind { Some((number, is_negated)) } else { None }
    });
    let (x, y, z) = (x?, y?, z?);
    let negated = [negated[0] ^ x.1 ^ y.1, negated[1] ^ z.1];
    Some(Shape { factors: [x.0.min(y.0), x.0.max(y.0)], addend: z.0, negated })
}

/// The primitive that the op at the top of `term` applies to its operands, in their order.
/// An op that may round once or twice counts as fused.
fn applied<'a>(library: &Library, term: &'a Term) -> Option<(FloatPrimitive, &'a [Term])> {
    let TermKind::Op { op, operands, .. } = &term.kind else { return None };
    let op = library.op(*op);
    (op.poison().is_none() && op.undefined().is_none() && op.fast_math_flags() != 0).then_some(())?;
    let primitive = match &op.value().kind {
        ExprKind::Apply(Primitive::Ite, parts) if parts[0].kind == ExprKind::Input(Input::Free) => {
            let ExprKind::Float(Add, sum) = &parts[1].kind else { return None };
            let rounds_twice = on_operands(&sum[0]) == Some(Mul) && is_operand(&sum[1], 2);
            on_operands(&parts[2]).filter(|&once| once == Fma && rounds_twice)?
        }
        _ => on_operands(op.value())?,
    };
    Some((primitive, operands))
}

fn on_operands(expr: &Expr) -> Option<FloatPrimitive> {
    let ExprKind::Float(primitive, parts) = &expr.kind else { return None };
    parts.iter().enumerate().all(|(position, part)| is_operand(part, position)).then_some(*primitive)
}

fn is_operand(expr: &Expr, position: usize) -> bool {
    expr.kind == ExprKind::Input(Input::Variable(position))
}
