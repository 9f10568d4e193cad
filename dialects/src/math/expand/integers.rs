//! The functions that are exact, or that count in integers.

use super::number::Number;

pub fn round(x: Number) -> Number {
    let whole = x.apply("math.trunc");
    whole.or_if((x - whole).abs().is("oge", 0.5), whole + x.like(1.0).with_sign_of(x))
}

/// A float's size as a mantissa that is an integer, and the biased exponent that goes with it.
fn decompose(x: Number) -> [Number; 2] {
    let (bits, shift) = (x.abs().bits(), x.fraction_bits());
    let exponent = (bits >> shift).with("arith.maxsi", 1);
    [bits - ((exponent - 1) << shift), exponent]
}

/// Long division of the mantissas, by as many bits at a time as a word has room for.
pub fn remainder<'w>(x: Number<'w>, y: Number<'w>) -> Number<'w> {
    let ([dividend, larger], [divisor, smaller]) = (decompose(x), decompose(y));
    let divisor = divisor.with("arith.maxsi", 1);
    let [rest, _] = Number::repeat(
        [dividend % divisor, larger - smaller],
        |[_, gap]| gap.is("sgt", 0),
        |[rest, gap]| {
            let step = gap.with("arith.minsi", x.width() - x.fraction_bits() - 1);
            [(rest << step) % divisor, gap - step]
        },
    );
    let size = rest.to_float().scaled(smaller - (x.bias() + x.fraction_bits()));
    let has_none = x.abs().is("ueq", f64::INFINITY) | y.is("ueq", 0.0);
    size.with_sign_of(x).or_if(x.abs().is("olt", y.abs()), x).or_if(has_none, f64::NAN)
}

/// `base` to the size of `exponent`, by squaring.
fn raise<'w>(one: Number<'w>, base: Number<'w>, exponent: Number<'w>) -> Number<'w> {
    Number::repeat(
        [one, base, exponent.or_if(exponent.is("slt", 0), -exponent)],
        |[_, _, rest]| rest.is("ne", 0),
        |[power, square, rest]| {
            // A shift by the whole width is poison.
            let half = if rest.width() == 1 { rest.like(0) } else { rest >> 1 };
            [power.or_if((rest & 1).is("ne", 0), power * square), square * square, half]
        },
    )[0]
}

pub fn float_power<'w>(base: Number<'w>, exponent: Number<'w>) -> Number<'w> {
    let one = base.like(1.0);
    let power = raise(one, base, exponent);
    power.or_if(exponent.is("slt", 0), one / power)
}

/// With a negative exponent, only 1 and -1 have a power that is not 0.
pub fn integer_power<'w>(base: Number<'w>, exponent: Number<'w>) -> Number<'w> {
    let is_fraction = exponent.is("slt", 0) & base.is("ne", 1) & base.is("ne", -1);
    raise(base.like(1), base, exponent).or_if(is_fraction, 0)
}
