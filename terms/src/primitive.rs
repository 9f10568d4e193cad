//! The operators that have a meaning without a declaration, and their exact arithmetic.

use std::ops::RangeInclusive;

use num_bigint::BigInt;
use num_traits::{Euclid, Signed, ToPrimitive, Zero};

use crate::number::{MAX_BITS, Number, Sort, is_small, power, signed, truth, wrap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    EuclidDiv,
    Mod,
    Abs,
    Min,
    Max,
    Shl,
    Shr,
    Udiv,
    Urem,
    Sdiv,
    Srem,
    Lshr,
    Ashr,
    And,
    Or,
    Xor,
    Not,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Ult,
    Ule,
    Slt,
    Sle,
    If,
    ToReal,
    Floor,
    Zext,
    Sext,
    Trunc,
}

use Primitive::*;

#[rustfmt::skip]
pub(crate) const PRIMITIVES: &[(&str, Primitive)] = &[
    ("+", Add), ("-", Sub), ("*", Mul), ("/", Div), ("%", Rem), ("div", EuclidDiv), ("mod", Mod),
    ("abs", Abs), ("min", Min), ("max", Max), ("<<", Shl), (">>", Shr),
    ("udiv", Udiv), ("urem", Urem), ("sdiv", Sdiv), ("srem", Srem), ("lshr", Lshr), ("ashr", Ashr),
    ("and", And), ("or", Or), ("xor", Xor), ("not", Not), ("if", If),
    ("=", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge),
    ("ult", Ult), ("ule", Ule), ("slt", Slt), ("sle", Sle),
    ("to-real", ToReal), ("floor", Floor), ("zext", Zext), ("sext", Sext), ("trunc", Trunc),
];

/// What a term comes to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Value(Number),
    Undefined,
    /// A part has no meaning, or a number is too long.
    Unknown,
}

impl Primitive {
    pub fn named(name: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|(known, _)| *known == name).map(|&(_, primitive)| primitive)
    }

    pub fn name(self) -> &'static str {
        PRIMITIVES.iter().find(|(_, known)| *known == self).map_or("", |(name, _)| name)
    }

    pub fn arity(self) -> RangeInclusive<usize> {
        match self {
            Add | Mul | And | Or => 2..=usize::MAX,
            Sub => 1..=2,
            Abs | Not | ToReal | Floor | Zext | Sext | Trunc => 1..=1,
            If => 3..=3,
            _ => 2..=2,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge | Ult | Ule | Slt | Sle)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Div | Rem | EuclidDiv | Mod | Udiv | Urem | Sdiv | Srem)
    }

    /// Whether it has a meaning where its last operand has the sort `operand`.
    pub fn is_defined_at(self, operand: &Sort, result: &Sort) -> bool {
        match (self, operand, result) {
            (Eq | Ne | If, ..) => true,
            (Add | Sub | Mul, Sort::Int | Sort::Real | Sort::Bits(_), _) => true,
            (Div | Abs | Min | Max | Lt | Le | Gt | Ge, Sort::Int | Sort::Real, _) => true,
            (Rem | EuclidDiv | Mod | Shl | Shr | ToReal, Sort::Int, _) | (Floor, Sort::Real, _) => true,
            (Shl | Udiv | Urem | Sdiv | Srem | Lshr | Ashr | Ult | Ule | Slt | Sle, Sort::Bits(_), _) => true,
            (And | Or | Xor | Not, Sort::Bool | Sort::Bits(_), _) => true,
            (Zext | Sext, Sort::Bits(from), Sort::Bits(to)) => from < to,
            (Trunc, Sort::Bits(from), Sort::Bits(to)) => from > to,
            _ => false,
        }
    }

    /// `operand` is the sort of the last operand.
    pub fn apply(self, values: &[&Number], operand: &Sort, result: &Sort) -> Outcome {
        let last = values[values.len() - 1];
        if self.is_division() && last.is_zero() || matches!(self, Shl | Shr) && last.is_negative() {
            return Outcome::Undefined;
        }
        let fit = |value: Number| match result {
            &Sort::Bits(width) => Some(wrap(value.numer(), width)),
            _ => is_small(&value).then_some(value),
        };
        let value = match (self, values) {
            (If, [condition, yes, no]) => Some((*if condition.is_zero() { no } else { yes }).clone()),
            (_, [only]) => fit(self.unary(only, operand)),
            _ => values[1..].iter().try_fold(values[0].clone(), |a, b| fit(self.binary(a, b, operand)?)),
        };
        value.map_or(Outcome::Unknown, Outcome::Value)
    }

    fn unary(self, a: &Number, sort: &Sort) -> Number {
        match (self, sort) {
            (Sub, _) => -a,
            (Abs, _) => a.abs(),
            (Not, Sort::Bool) => truth(a.is_zero()),
            (Not, _) => (!a.numer()).into(),
            (Floor, _) => a.floor(),
            (Sext, &Sort::Bits(width)) => signed(a.numer(), width).into(),
            _ => a.clone(),
        }
    }

    fn binary(self, a: Number, b: &Number, sort: &Sort) -> Option<Number> {
        let (x, y) = (a.numer(), b.numer());
        let width = if let &Sort::Bits(width) = sort { Some(width) } else { None };
        let sign = |bits: &BigInt| width.map_or_else(|| bits.clone(), |width| signed(bits, width));
        // Any longer shift gives the same, or a result that is too long.
        let shift = || y.to_u32().unwrap_or(u32::MAX).min(width.unwrap_or(MAX_BITS + 1));
        Some(match self {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div if *sort == Sort::Real => a / b,
            Div | Udiv => (x / y).into(),
            Rem | Urem => (x % y).into(),
            Sdiv => (sign(x) / sign(y)).into(),
            Srem => (sign(x) % sign(y)).into(),
            EuclidDiv => Euclid::div_euclid(x, y).into(),
            Mod => Euclid::rem_euclid(x, y).into(),
            Min => a.min(b.clone()),
            Max => a.max(b.clone()),
            Shl => (x * power(shift())).into(),
            Shr | Lshr => (x >> shift()).into(),
            Ashr => (sign(x) >> shift()).into(),
            And => (x & y).into(),
            Or => (x | y).into(),
            Xor => (x ^ y).into(),
            Eq => truth(a == *b),
            Ne => truth(a != *b),
            Lt | Ult => truth(a < *b),
            Le | Ule => truth(a <= *b),
            Gt => truth(a > *b),
            Ge => truth(a >= *b),
            Slt => truth(sign(x) < sign(y)),
            Sle => truth(sign(x) <= sign(y)),
            Abs | Not | If | ToReal | Floor | Zext | Sext | Trunc => return None,
        })
    }
}
