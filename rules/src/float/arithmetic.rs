//! The float operations that round, and their results on numbers.

use num_bigint::BigUint;
use rustc_apfloat::{Float, FloatConvert, Round};

use super::format::{Format, with_float};
use crate::concrete::{mask, signed};
use crate::types::Scalar;

/// The direction in which a float becomes a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// Towards negative infinity.
    Down,
    /// Towards positive infinity.
    Up,
    /// Towards zero.
    Inwards,
    /// To the nearest; ties away from zero.
    Nearest,
    /// To the nearest; ties to even.
    NearestEven,
}

/// An operation of IEEE 754 that rounds to nearest even. Where it gives a NaN, that is
/// [`Format::nan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arithmetic {
    /// `a + b`
    Add,
    /// `a * b`
    Mul,
    /// `a / b`
    Div,
    /// C's `fmod`.
    Rem,
    /// `a * b + c`, rounded once.
    Fma,
    /// The square root.
    Sqrt,
    /// A whole number in the same format.
    Round(Rounding),
    /// To another format.
    Convert,
    /// From a signed integer.
    FromSigned,
    /// From an unsigned integer.
    FromUnsigned,
    /// To a signed integer, towards zero. It saturates, and a NaN gives 0.
    ToSigned,
    /// To an unsigned integer, likewise.
    ToUnsigned,
}

impl Arithmetic {
    /// The result, for operands of the type `from` and a result of the type `to`.
    pub fn fold(self, from: Scalar, to: Scalar, operands: &[u128]) -> u128 {
        let first = operands[0];
        match (from, to) {
            (Scalar::Float(from), Scalar::Float(to)) => {
                let bits = match self {
                    Self::Convert => convert(from, to, first),
                    Self::Sqrt => square_root(from, first),
                    _ => with_float!(from, F => self.within::<F>(operands)),
                };
                if to.is_nan(bits) { to.nan() } else { bits }
            }
            (Scalar::Float(format), _) => {
                let spare = 128 - to.width();
                let bits = with_float!(format, F => match self {
                    Self::ToSigned => F::from_bits(first).to_i128(128).value.clamp(i128::MIN >> spare, i128::MAX >> spare) as u128,
                    _ => F::from_bits(first).to_u128(128).value.min(u128::MAX >> spare),
                });
                if format.is_nan(first) { 0 } else { bits & mask(to.width()) }
            }
            (_, Scalar::Float(format)) => with_float!(format, F => match self {
                Self::FromSigned => F::from_i128(signed(first, from.width())).value.to_bits(),
                _ => F::from_u128(first).value.to_bits(),
            }),
            _ => unreachable!("the type checker puts a float on one side"),
        }
    }

    fn within<F: Float>(self, operands: &[u128]) -> u128 {
        let operand = |position: usize| F::from_bits(operands[position]);
        let result = match self {
            Self::Add => operand(0) + operand(1),
            Self::Mul => operand(0) * operand(1),
            Self::Div => operand(0) / operand(1),
            Self::Rem => operand(0).c_fmod(operand(1)),
            Self::Fma => operand(0).mul_add(operand(1), operand(2)),
            Self::Round(rounding) => operand(0).round_to_integral(match rounding {
                Rounding::Down => Round::TowardNegative,
                Rounding::Up => Round::TowardPositive,
                Rounding::Inwards => Round::TowardZero,
                Rounding::Nearest => Round::NearestTiesToAway,
                Rounding::NearestEven => Round::NearestTiesToEven,
            }),
            _ => unreachable!("{self:?} changes the type"),
        };
        result.value.to_bits()
    }
}

pub(super) fn convert(from: Format, to: Format, bits: u128) -> u128 {
    fn between<A: FloatConvert<B>, B: Float>(bits: u128) -> u128 {
        A::from_bits(bits).convert(&mut false).value.to_bits()
    }
    with_float!(from, A => with_float!(to, B => between::<A, B>(bits)))
}

/// The floats just outside those that round inwards to an integer of `width` bits.
pub(super) fn integer_bounds(format: Format, width: u32, is_signed: bool) -> [u128; 2] {
    let magnitude_bits = width - u32::from(is_signed);
    let beyond_least = if is_signed { (1 << magnitude_bits) + 1 } else { 1 };
    with_float!(format, F => [
        F::from_u128_r(beyond_least, Round::TowardPositive).value.to_bits() | format.sign(),
        F::from_u128(1).value.scalbn(magnitude_bits as i32).to_bits(),
    ])
}

fn square_root(format: Format, bits: u128) -> u128 {
    if bits & !format.sign() == 0 || bits == format.infinity() {
        return bits;
    }
    if bits > format.infinity() {
        return format.nan();
    }
    let fraction_bits = format.fraction_bits();
    let (stored, bias) = ((bits >> fraction_bits) as i32, mask(format.exponent_bits() - 1) as i32);
    let significand = bits & mask(fraction_bits) | u128::from(stored > 0) << fraction_bits;
    let exponent = stored.max(1) - bias - fraction_bits as i32;
    // Enough bits for a root with three to spare, and an even exponent.
    let mut shift = (2 * (fraction_bits + 4) - (128 - significand.leading_zeros())) as i32;
    shift += (exponent - shift) & 1;
    let square = BigUint::from(significand) << shift;
    let root = square.sqrt();
    let sticky = u128::from(&root * &root != square);
    let root = u128::try_from(root).expect("at most 117 bits") | sticky;
    with_float!(format, F => F::from_u128(root).value.scalbn((exponent - shift) / 2).to_bits())
}

#[cfg(test)]
mod tests {
    use super::{Format, square_root};

    #[test]
    fn square_roots_are_the_machines() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..5000 {
            let double = f64::from_bits(random.u64(..0x7ff0 << 48) >> (round % 4 * 15));
            assert_eq!(square_root(Format::Double, double.to_bits().into()), double.sqrt().to_bits().into());
            let single = f32::from_bits(random.u32(..0x7f80 << 16) >> (round % 4 * 7));
            assert_eq!(square_root(Format::Single, single.to_bits().into()), single.sqrt().to_bits().into());
        }
    }
}
