//! The primitives on numbers. A value is the low bits of a `u128`; the others are zero.

use crate::expr::Domain;
use crate::float::Arithmetic;
use crate::primitive::Primitive;
use crate::types::Scalar;

/// The low `width` bits, for a width from 0 to 128.
#[inline]
pub fn mask(width: u32) -> u128 {
    // A load is quicker than a shift of two words.
    static MASKS: [u128; 129] = {
        let (mut masks, mut width) = ([0; _], 1);
        while width <= 128 {
            masks[width] = u128::MAX >> (128 - width);
            width += 1;
        }
        masks
    };
    MASKS[width as usize]
}

/// The signed reading of `width` bits.
#[inline]
pub fn signed(bits: u128, width: u32) -> i128 {
    ((bits << (128 - width)) as i128) >> (128 - width)
}

/// The domain of numbers: the interpreter and the constant folder.
#[derive(Clone, Copy, Debug)]
pub struct Concrete;

impl Domain for Concrete {
    type Bits = u128;

    #[inline]
    fn constant(&mut self, width: u32, bits: u128) -> u128 {
        bits & mask(width)
    }

    #[inline]
    fn truth(&self, bits: &u128) -> Option<bool> {
        Some(*bits == 1)
    }

    #[inline]
    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[u128]) -> u128 {
        use Primitive::*;
        let (a, b) = (operands[0], operands.get(1).copied().unwrap_or(0));
        let (sa, sb) = (|| signed(a, width), || signed(b, width));
        let overflows_unsigned = |exact: Option<u128>| u128::from(exact.is_none_or(|n| n > mask(width)));
        let overflows_signed =
            |exact: Option<i128>| u128::from(exact.is_none_or(|n| signed(n as u128, width) != n));
        let bits = match primitive {
            Not => !a,
            Neg => a.wrapping_neg(),
            Abs => sa().unsigned_abs(),
            Ctpop => a.count_ones().into(),
            Ctlz => (a.leading_zeros() - (128 - width)).into(),
            Cttz => a.trailing_zeros().min(width).into(),
            Bswap if width.is_multiple_of(8) => a.swap_bytes() >> (128 - width),
            Bswap => a,
            Bitreverse => a.reverse_bits() >> (128 - width),
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Udiv => a.checked_div(b).unwrap_or(u128::MAX),
            Urem => a.checked_rem(b).unwrap_or(a),
            Sdiv if b == 0 && sa() < 0 => 1,
            Sdiv if b == 0 => u128::MAX,
            Sdiv => sa().wrapping_div(sb()) as u128,
            Srem if b == 0 => a,
            Srem => sa().wrapping_rem(sb()) as u128,
            Shl => shift_left(a, b, width),
            Lshr => shift_right(a, b, width),
            Ashr => shift_right_signed(a, b, width),
            Umin => a.min(b),
            Umax => a.max(b),
            Smin => sa().min(sb()) as u128,
            Smax => sa().max(sb()) as u128,
            UmulHigh => high_half(a, b, width),
            SmulHigh => {
                let correction = (if sa() < 0 { b } else { 0 }).wrapping_add(if sb() < 0 { a } else { 0 });
                high_half(a, b, width).wrapping_sub(correction)
            }
            Eq => (a == b).into(),
            Ult => (a < b).into(),
            Slt => (sa() < sb()).into(),
            UaddOverflows => overflows_unsigned(a.checked_add(b)),
            UsubOverflows => overflows_unsigned(a.checked_sub(b)),
            UmulOverflows => overflows_unsigned(a.checked_mul(b)),
            SaddOverflows => overflows_signed(sa().checked_add(sb())),
            SsubOverflows => overflows_signed(sa().checked_sub(sb())),
            SmulOverflows => overflows_signed(sa().checked_mul(sb())),
            UshlOverflows => (shift_right(shift_left(a, b, width), b, width) != a).into(),
            SshlOverflows => (shift_right_signed(shift_left(a, b, width), b, width) != a).into(),
            Zext => a,
            Sext => sa() as u128,
            Ite => operands[if a == 1 { 1 } else { 2 }],
        };
        bits & mask(result_width)
    }

    fn arithmetic(&mut self, operation: Arithmetic, from: Scalar, to: Scalar, operands: &[u128]) -> u128 {
        operation.fold(from, to, operands)
    }
}

fn shift_left(a: u128, amount: u128, width: u32) -> u128 {
    if amount < width.into() { (a << amount) & mask(width) } else { 0 }
}

fn shift_right(a: u128, amount: u128, width: u32) -> u128 {
    if amount < width.into() { a >> amount } else { 0 }
}

fn shift_right_signed(a: u128, amount: u128, width: u32) -> u128 {
    (signed(a, width) >> amount.min(127)) as u128 & mask(width)
}

fn high_half(a: u128, b: u128, width: u32) -> u128 {
    let (low, high) = a.carrying_mul(b, 0);
    if width == 128 { high } else { (low >> width) | (high << (128 - width)) }
}
