//! Numbers of nearly twice the precision, as the sum of two floats.

use std::ops::{Add, Mul};

use super::number::Number;

#[derive(Clone, Copy)]
pub struct Pair<'w> {
    pub high: Number<'w>,
    /// What rounding took from `high`.
    pub low: Number<'w>,
}

/// A constant: the nearest `f64`, and the rest.
pub type Precise = [f64; 2];

impl<'w> Pair<'w> {
    pub fn constant(like: Number<'w>, [nearest, rest]: Precise) -> Self {
        let high = like.by_width(f64::from(nearest as f32), nearest);
        Self { high: like.like(high), low: like.like(nearest - high + rest) }
    }

    /// Knuth's exact sum.
    pub fn sum(a: Number<'w>, b: Number<'w>) -> Self {
        let high = a + b;
        let taken = high - a;
        Self { high, low: (a - (high - taken)) + (b - taken) }
    }

    /// Dekker's exact product. The halves are cut by a mask, which cannot overflow.
    pub fn product(a: Number<'w>, b: Number<'w>) -> Self {
        let halves = |it: Number<'w>| {
            let upper = (it.bits() & (-1 << it.by_width(12, 27))).reinterpreted();
            (upper, it - upper)
        };
        let (high, (a1, a0), (b1, b0)) = (a * b, halves(a), halves(b));
        Self { high, low: a1 * b1 - high + a1 * b0 + a0 * b1 + a0 * b0 }
    }

    pub fn rounded(self) -> Number<'w> {
        self.high + self.low
    }
}

impl Add for Pair<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { high, low } = Self::sum(self.high, other.high);
        Self { high, low: low + (self.low + other.low) }
    }
}

impl Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { high, low } = Self::product(self.high, other.high);
        Self { high, low: low + (self.high * other.low + self.low * other.high) }
    }
}
