//! The logarithm, and the functions that are made of it.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

use super::exponentials::{Power, exp, ln_2_in_parts, range};
use super::number::Number;
use super::pair::Pair;

/// A positive float as `mantissa * 2^exponent`, with the mantissa within a factor √2 of 1.
fn decompose(x: Number) -> [Number; 2] {
    let shift = x.fraction_bits();
    let is_subnormal = x.is("olt", x.by_width(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE));
    let bits = x.or_if(is_subnormal, x * (shift as f64).exp2()).bits();
    let exponent = (bits - x.like(FRAC_1_SQRT_2).bits()).with("arith.shrsi", shift);
    [(bits - (exponent << shift)).reinterpreted(), exponent.or_if(is_subnormal, exponent - shift).to_float()]
}

/// `logarithm`, but for the `x` that have no finite one.
fn with_limits<'w>(x: Number<'w>, logarithm: Number<'w>) -> Number<'w> {
    let logarithm = logarithm.or_if(x.is("ueq", f64::INFINITY), x).or_if(x.is("olt", 0.0), f64::NAN);
    logarithm.or_if(x.is("oeq", 0.0), f64::NEG_INFINITY)
}

/// The terms of `2 atanh s` from the power `first` on, without that power. `square` is s².
fn series(square: Number, first: i32, last: i32) -> Number {
    square.polynomial((first / 2..=last / 2).map(|n| 2.0 / f64::from(2 * n + 1)))
}

/// `log(1 + f)` is `f` less this, which is small, so its rounding hardly counts.
fn shortfall(f: Number) -> Number {
    let s = f / (f + 2.0);
    s * (f - s * s * series(s * s, 3, f.by_width(9, 21)))
}

pub fn log(x: Number) -> Number {
    let ([mantissa, exponent], [short, rest]) = (decompose(x), ln_2_in_parts(x));
    let f = mantissa - 1.0;
    with_limits(x, exponent * short + (f - (shortfall(f) - exponent * rest)))
}

pub fn log2(x: Number) -> Number {
    let [mantissa, exponent] = decompose(x);
    let f = mantissa - 1.0;
    with_limits(x, exponent + (f - shortfall(f)) * LOG2_E)
}

/// The logarithm of a positive float, with the extra digits that `pow` needs.
fn precise_log(x: Number) -> Pair {
    let ([mantissa, exponent], [short, rest]) = (decompose(x), ln_2_in_parts(x));
    let (above, below) = (mantissa - 1.0, Pair::sum(mantissa, x.like(1.0)));
    let high = above / below.high;
    let back = Pair::product(high, below.high);
    let s = Pair { high, low: (above - back.high - back.low - high * below.low) / below.high };
    let square = s * s;
    let tail = Pair { high: square.high * series(square.high, 5, x.by_width(13, 25)), low: x.like(0.0) };
    let cubic = square * s * (Pair::constant(x, [2.0 / 3.0, 3.700743415417188e-17]) + tail);
    let whole = Pair::sum(exponent * short, exponent * rest);
    let Pair { high, low } = whole + (Pair { high: s.high * 2.0, low: s.low * 2.0 } + cubic);
    Pair::sum(high, low)
}

pub fn log10(x: Number) -> Number {
    with_limits(x, (precise_log(x) * Pair::constant(x, [LOG10_E, 1.098319650216765e-17])).rounded())
}

pub fn log1p(x: Number) -> Number {
    let sum = x + 1.0;
    let lost = (x - (sum - 1.0)) / sum;
    (log(sum) + lost.or_if(lost.is("uno", lost), 0.0)).or_if(x.is("oeq", 0.0), x)
}

/// From here on, 1 is lost beside a square.
fn large(like: Number) -> f64 {
    like.by_width(8192.0, 268435456.0)
}

/// `log1p(usual)`, or for a large `x` the logarithm of twice that.
fn log1p_or_doubled<'w>(x: Number<'w>, usual: Number<'w>) -> Number<'w> {
    let is_large = x.is("ogt", large(x));
    log1p(usual.or_if(is_large, x - 1.0)) + x.like(0.0).or_if(is_large, LN_2)
}

pub fn asinh(x: Number) -> Number {
    let (size, square) = (x.abs(), x * x);
    log1p_or_doubled(size, size + square / ((square + 1.0).sqrt() + 1.0)).with_sign_of(x)
}

pub fn acosh(x: Number) -> Number {
    let less = x - 1.0;
    log1p_or_doubled(x, less + (less * (x + 1.0)).sqrt()).or_if(x.is("olt", 1.0), f64::NAN)
}

pub fn atanh(x: Number) -> Number {
    let size = x.abs();
    (log1p(size * 2.0 / (x.like(1.0) - size)) * 0.5).with_sign_of(x)
}

pub fn cbrt(x: Number) -> Number {
    let size = x.abs();
    let guess = exp(log(size) * (1.0 / 3.0));
    let root = guess - (guess - size / (guess * guess)) * (1.0 / 3.0);
    root.with_sign_of(x).or_if(size.is("oeq", 0.0) | size.is("oeq", f64::INFINITY), x)
}

pub fn pow<'w>(x: Number<'w>, y: Number<'w>) -> Number<'w> {
    let (size, logarithm) = (x.abs(), precise_log(x.abs()));
    let product = Pair::product(y, with_limits(size, logarithm.high));
    let is_in_range = product.high.abs().is("olt", range(x));
    let correction = x.like(0.0).or_if(is_in_range, product.low + y * logarithm.low);
    let power = Power::of(product.high, Some(correction)).value();
    let power = power.or_if(size.is("oeq", 1.0) & y.is("ord", y), 1.0);

    let is_broken = |it: Number<'w>| it.apply("math.floor").is("one", it);
    let is_odd = is_broken(y * 0.5) & y.apply("math.floor").is("oeq", y);
    let is_complex = x.is("olt", 0.0) & x.is("ogt", f64::NEG_INFINITY) & is_broken(y);
    let signed = power.or_if(is_odd, power.with_sign_of(x)).or_if(is_complex, f64::NAN);
    signed.or_if(y.is("oeq", 0.0) | x.is("oeq", 1.0), 1.0)
}
