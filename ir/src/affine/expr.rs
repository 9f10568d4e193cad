//! Affine expressions. Making one folds constants and nothing more, so text comes back as written.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

/// An expression on 64-bit integers. `a - b` is `a + b * -1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AffineExpr {
    /// `d0`
    Dimension(usize),
    /// `s0`
    Symbol(usize),
    /// `5`
    Constant(i64),
    /// An operator with its two operands. Make it with [`AffineExpr::binary`].
    Binary(AffineOp, Arc<[AffineExpr; 2]>),
}

/// An operator of affine expressions. A divisor must be positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
    /// `mod`, which is never negative.
    Mod,
}

impl AffineOp {
    /// `None` on overflow, or if a divisor is not positive.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Mul => left.checked_mul(right),
            _ if right <= 0 => None,
            Self::FloorDiv => Some(left.div_euclid(right)),
            Self::CeilDiv => Some(left.div_euclid(right) + i64::from(left.rem_euclid(right) != 0)),
            Self::Mod => Some(left.rem_euclid(right)),
        }
    }
}

impl AffineExpr {
    /// `left op right`, with constants folded and put on the right.
    pub fn binary(op: AffineOp, left: Self, right: Self) -> Self {
        // The least number has no literal.
        let fold = |a, b| op.apply(a, b).filter(|&value| value != i64::MIN);
        let commutes = matches!(op, AffineOp::Add | AffineOp::Mul);
        match (left.as_constant(), op, right.as_constant()) {
            (Some(a), _, Some(b)) if let Some(value) = fold(a, b) => return Self::Constant(value),
            (Some(_), _, None) if commutes => return Self::binary(op, right, left),
            (_, AffineOp::Add, Some(0)) => return left,
            (_, AffineOp::Mul | AffineOp::FloorDiv | AffineOp::CeilDiv, Some(1)) => return left,
            (_, AffineOp::Mul, Some(0)) | (_, AffineOp::Mod, Some(1)) => return Self::Constant(0),
            _ => {}
        }
        if commutes
            && let Some((inner, a)) = left.with_constant(op)
            && let Some(value) = right.as_constant().and_then(|b| fold(a, b))
        {
            return Self::binary(op, inner.clone(), Self::Constant(value));
        }
        Self::Binary(op, Arc::new([left, right]))
    }

    /// The number that it is.
    pub fn as_constant(&self) -> Option<i64> {
        let &Self::Constant(value) = self else { return None };
        Some(value)
    }

    /// The position of the dimension that it is.
    pub fn as_dimension(&self) -> Option<usize> {
        let &Self::Dimension(position) = self else { return None };
        Some(position)
    }

    /// `e` and `c`, if it is `e op c`.
    #[doc(hidden)]
    pub fn with_constant(&self, op: AffineOp) -> Option<(&Self, i64)> {
        match self {
            Self::Binary(actual, operands) if *actual == op => {
                Some((&operands[0], operands[1].as_constant()?))
            }
            _ => None,
        }
    }

    /// It and all its parts, outermost first.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            if let Self::Binary(_, operands) = next {
                pending.extend(operands.iter().rev());
            }
            Some(next)
        })
    }

    /// It with each dimension and symbol replaced by the expression at its position, which must exist.
    pub fn substitute(&self, dimensions: &[Self], symbols: &[Self]) -> Self {
        match self {
            Self::Dimension(position) => dimensions[*position].clone(),
            Self::Symbol(position) => symbols[*position].clone(),
            Self::Constant(_) => self.clone(),
            Self::Binary(op, operands) => {
                let [left, right] = operands.each_ref().map(|it| it.substitute(dimensions, symbols));
                Self::binary(*op, left, right)
            }
        }
    }

    /// `None` if a variable is missing, or [`AffineOp::apply`] fails.
    pub fn evaluate(&self, dimensions: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Self::Dimension(position) => dimensions.get(*position).copied(),
            Self::Symbol(position) => symbols.get(*position).copied(),
            Self::Constant(value) => Some(*value),
            Self::Binary(op, operands) => op.apply(
                operands[0].evaluate(dimensions, symbols)?,
                operands[1].evaluate(dimensions, symbols)?,
            ),
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

impl<T: Into<Self>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, other: T) -> Self {
        Self::binary(AffineOp::Add, self, other.into())
    }
}

impl<T: Into<Self>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        Self::binary(AffineOp::Mul, self, other.into())
    }
}

impl<T: Into<Self>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self::binary(AffineOp::Add, self, -other.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}
