//! The error function and its complement.

use std::f64::consts::FRAC_2_SQRT_PI;

use super::exponentials::Power;
use super::number::{Number, alternating, factorial};
use super::pair::Pair;

/// A polynomial in `(x - centre) / (x + centre)` that meets `(1 + 2x) exp(x²) erfc(x)` at the Chebyshev
/// nodes of that variable's range. The complement is 0 from `end` on.
struct Fit {
    centre: f64,
    end: f64,
    coefficients: &'static [f64],
}

#[rustfmt::skip]
const SINGLE: Fit = Fit { centre: 2.0, end: 10.4, coefficients: &[
    1.27697837718, -0.0927639847125, -0.166030462426, 0.164055615882, -0.054213221095, -0.00806387439647,
    0.0086584700052, 0.0013300445578, -0.00125541391597, -0.000420062296326,
] };

#[rustfmt::skip]
const DOUBLE: Fit = Fit { centre: 4.0, end: 27.5, coefficients: &[
    1.2329951186255526, -0.13962111684056286, 0.015379652102620996, 0.06809705425473468, -0.10103906603636773,
    0.0937328349968727, -0.06633036581115447, 0.03716751556148306, -0.016197734063710445, 0.005031969762284736,
    -0.0007577733091379332, -0.00019925552619520982, 0.00015062210715057866, -2.440316536962711e-05,
    -1.1224436722701745e-05, 5.718019430428633e-06, 3.00822697160671e-07, -8.355403600708081e-07,
    6.309931892048124e-08, 1.1579545491817747e-07, -7.770852409868655e-09, -1.387063343675277e-08,
    -1.882255175039353e-09,
] };

/// The complement at the size of `x`.
fn tail(x: Number) -> Number {
    let fit = x.by_width(SINGLE, DOUBLE);
    let x = x.abs().at_most(fit.end);
    let factor = ((x - fit.centre) / (x + fit.centre)).polynomial(fit.coefficients.iter().copied());
    let square = Pair::product(x, x);
    Power::of(-square.high, Some(-square.low)).times(factor / (x * 2.0 + 1.0))
}

pub fn erfc(x: Number) -> Number {
    let tail = tail(x);
    tail.or_if(x.is("olt", 0.0), x.like(2.0) - tail).or_if(x.is("oeq", 0.0), 1.0)
}

pub fn erf(x: Number) -> Number {
    let term = |n: i32| FRAC_2_SQRT_PI * alternating(n) / (factorial(n) * f64::from(2 * n + 1));
    let less_one = (0..=x.by_width(9, 17)).map(|n| term(n) - if n == 0 { 1.0 } else { 0.0 });
    let near_zero = x + x * (x * x).polynomial(less_one);
    (x.like(1.0) - tail(x)).with_sign_of(x).or_if(x.abs().is("olt", 0.9), near_zero)
}
