//! The exponential, and the functions that are made of it.

use std::f64::consts::{LN_2, LOG2_E};

use super::number::{Number, factorial};

/// ln 2 as a part so short that its product with any exponent is exact, and the rest.
pub fn ln_2_in_parts(like: Number) -> [f64; 2] {
    let short = f64::from_bits(LN_2.to_bits() & u64::MAX << like.by_width(38, 12));
    [short, LN_2 - short + 2.3190468138462996e-17]
}

/// Past this, the exponential is 0 or infinite.
pub fn range(like: Number) -> f64 {
    like.by_width(110.0, 760.0)
}

/// `(1 + fraction) * 2^exponent`
#[derive(Clone, Copy)]
pub struct Power<'w> {
    fraction: Number<'w>,
    exponent: Number<'w>,
}

impl<'w> Power<'w> {
    /// e to the sum of `x` and a small `correction`.
    pub fn of(x: Number<'w>, correction: Option<Number<'w>>) -> Self {
        let (x, [short, rest]) = (x.at_most(range(x)).at_least(-range(x)), ln_2_in_parts(x));
        let whole = (x * LOG2_E).apply("math.roundeven");
        let small = whole * -rest;
        Self::reduced(x - whole * short + correction.map_or(small, |it| small + it), whole)
    }

    /// `small` is at most about half of ln 2.
    fn reduced(small: Number<'w>, whole: Number<'w>) -> Self {
        let series = small.polynomial((2..=small.by_width(7, 13)).map(|n| 1.0 / factorial(n)));
        Self { fraction: small + small * small * series, exponent: whole.to_integer() }
    }

    pub fn value(self) -> Number<'w> {
        (self.fraction + 1.0).scaled(self.exponent)
    }

    /// Its product with a factor near 1, which is rounded before it may become subnormal.
    pub fn times(self, factor: Number<'w>) -> Number<'w> {
        (self.fraction * factor + factor).scaled(self.exponent)
    }

    fn half(self) -> Number<'w> {
        Self { exponent: self.exponent - 1, ..self }.value()
    }

    /// The power must not be far below the rounding error of 1.
    fn minus_one(self) -> Number<'w> {
        let capped = self.exponent.with("arith.minsi", 64);
        (self.fraction + (self.fraction.like(1.0) - (-capped).power_of_two())).scaled(self.exponent)
    }
}

pub fn exp(x: Number) -> Number {
    Power::of(x, None).value()
}

pub fn exp2(x: Number) -> Number {
    let x = x.at_most(range(x) * LOG2_E).at_least(-range(x) * LOG2_E);
    let whole = x.apply("math.roundeven");
    Power::reduced((x - whole) * LN_2, whole).value()
}

pub fn expm1(x: Number) -> Number {
    Power::of(x.at_least(-40.0), None).minus_one().with_sign_of(x)
}

pub fn sinh(x: Number) -> Number {
    let power = Power::of(x.abs(), None);
    let less = power.minus_one();
    ((less + less / (less + 1.0)) * 0.5).or_if(x.abs().is("ogt", 20.0), power.half()).with_sign_of(x)
}

pub fn cosh(x: Number) -> Number {
    let half = Power::of(x.abs(), None).half();
    half + x.like(0.25) / half
}

pub fn tanh(x: Number) -> Number {
    let less = Power::of(x.abs().at_most(20.0) * 2.0, None).minus_one();
    (less / (less + 2.0)).with_sign_of(x)
}
