//! The trigonometric functions and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::number::{Number, alternating, factorial};
use super::pair::{Pair, Precise};

const QUARTER_TURN: Precise = [FRAC_PI_2, 6.123233995736766e-17];
/// The bits of π/2, from its units on.
const QUARTER_TURN_BITS: [u64; 3] = [0xc90fdaa22168c234, 0xc4c6628b80dc1cd1, 0x29024e088a67cc74];
/// The bits of 2/π after its point, as many as the largest `f64` needs.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// `x` as a number of quarter turns, of which the last two bits count, and an angle of at most about π/4.
fn reduce(x: Number) -> [Number; 2] {
    // Cody and Waite: each part of π/2 is so short that its product with the count is exact.
    let (count_bits, precision) = (x.by_width(9, 20), x.fraction_bits() as usize + 1);
    let (count, length) = ((x * FRAC_2_PI).apply("math.roundeven"), precision - count_bits);
    let bit = |at: usize| (QUARTER_TURN_BITS[at / 64] >> (63 - at % 64) & 1) as f64 * (-(at as f64)).exp2();
    let part = |number: usize, bits: usize| count * (number * length..).take(bits).map(bit).sum::<f64>();
    let Pair { high, low } = Pair::sum(x - part(0, length), -part(1, length));
    let angle = high - part(2, length) + (low - part(3, precision));
    let is_large = x.is("oge", (count_bits as f64).exp2());
    is_large.branch(|| reduce_large(x), [count.to_integer(), angle])
}

/// Payne and Hanek: the mantissa times the three words of 2/π that matter at its exponent.
fn reduce_large(x: Number) -> [Number; 2] {
    let (bits, width, shift) = (x.bits(), x.width(), x.fraction_bits());
    let mantissa = bits & ((1 << shift) - 1) | (1 << shift);
    // The table starts with a word of zeros, and the window at the bit that is worth two quarter turns.
    let start = (bits >> shift) + (width - 2 - x.bias() - shift);
    let (first, offset) = (start >> i64::from(width.ilog2()), start & (width - 1));
    let entry = |at: usize| match at.checked_sub(1) {
        None => 0,
        Some(at) if width == 64 => TWO_OVER_PI[at] as i64,
        Some(at) => (TWO_OVER_PI[at / 2] >> (32 - at % 2 * 32)) as i64,
    };
    let words =
        (1..=x.by_width(4, 16)).fold([0, 1, 2, 3].map(|at| bits.like(entry(at))), |words, candidate| {
            let is_first = first.is("eq", candidate as i64);
            std::array::from_fn(|at| words[at].or_if(is_first, entry(candidate + at)))
        });
    let window = |at: usize| words[at] << offset | words[at + 1] >> 1 >> (bits.like(width - 1) - offset);
    let ([low, high], [_, carried]) = (mantissa.wide_product(window(1)), mantissa.wide_product(window(2)));
    let middle = low + carried;
    let carry = middle.is("ult", low).convert("arith.extui", bits.ty());
    // With this, `middle` is read as signed.
    let top = mantissa * window(0) + high + carry + (middle >> (width - 1));

    let count = (top + (1 << (width - 3))) >> (width - 2);
    let top = top - (count << (width - 2));
    let lower = top & ((1 << (width / 2)) - 1);
    let Pair { high, low } = Pair::sum((top - lower).to_float(), lower.to_float());
    let turns = Pair { high, low: low + middle.to_float() * (-width as f64).exp2() };
    let angle = (turns * Pair::constant(x, QUARTER_TURN)).rounded() * (2.0 - width as f64).exp2();
    [count, angle.or_if(x.is("oeq", f64::INFINITY), f64::NAN)]
}

pub fn sin_and_cos(x: Number) -> [Number; 2] {
    let [count, angle] = reduce(x.abs());
    let square = angle * angle;
    let series = |odd: i32, last: i32| {
        square * square.polynomial((1..=last).map(|n| alternating(n) / factorial(2 * n + odd)))
    };
    let (sine, cosine) = (angle + angle * series(1, x.by_width(4, 8)), series(0, x.by_width(5, 8)) + 1.0);
    let [sin, cos] = [count, count + 1].map(|count| {
        let value = sine.or_if((count & 1).is("ne", 0), cosine);
        value.or_if((count & 2).is("ne", 0), -value)
    });
    [sin.or_if(x.bits().is("slt", 0), -sin), cos]
}

pub fn tan(x: Number) -> Number {
    let [sin, cos] = sin_and_cos(x);
    sin / cos
}

pub fn atan(x: Number) -> Number {
    let size = x.abs();
    let (is_middle, is_steep) = (size.is("ogt", SQRT_2 - 1.0), size.is("ogt", SQRT_2 + 1.0));
    let above = size.or_if(is_middle, size - 1.0).or_if(is_steep, -1.0);
    let small = above / x.like(1.0).or_if(is_middle, size + 1.0).or_if(is_steep, size);
    let square = small * small;
    let series = square.polynomial((1..=x.by_width(8, 20)).map(|n| alternating(n) / f64::from(2 * n + 1)));
    let share = x.like(0.0).or_if(is_middle, FRAC_PI_4 / FRAC_PI_2).or_if(is_steep, 1.0);
    let turn = Pair::constant(x, QUARTER_TURN);
    (share * turn.high + (small + (small * square * series + share * turn.low))).with_sign_of(x)
}

pub fn atan2<'w>(y: Number<'w>, x: Number<'w>) -> Number<'w> {
    // Zeros and infinities have no quotient.
    let slope = (y.abs() / x.abs()).or_if(y.abs().is("oeq", x.abs()), 1.0);
    let angle = atan(slope.or_if(y.is("oeq", 0.0) & x.is("ord", x), 0.0));
    angle.or_if(x.bits().is("slt", 0), x.like(PI) - angle).with_sign_of(y)
}

/// The other side of a right triangle whose hypotenuse is 1.
fn other_side(x: Number) -> Number {
    ((x.like(1.0) - x) * (x + 1.0)).sqrt()
}

pub fn asin(x: Number) -> Number {
    atan(x / other_side(x))
}

pub fn acos(x: Number) -> Number {
    atan2(other_side(x), x)
}
