//! The primitives on facts. This is trusted code; the tests check it against the interpreter.

use egret_rules::{Arithmetic, Concrete, Domain, Primitive, Scalar, mask, signed};

use super::facts::Facts;

/// The domain of facts. An op's facts come from evaluating its definition here.
pub(super) struct Abstract;

/// Which overflows are known to be poison.
#[derive(Clone, Copy, Default)]
pub(super) struct NoWrap {
    pub signed: bool,
    pub unsigned: bool,
}

impl Domain for Abstract {
    type Bits = Facts;

    fn constant(&mut self, width: u32, bits: u128) -> Facts {
        Facts::exactly(bits & mask(width), width)
    }

    fn truth(&self, facts: &Facts) -> Option<bool> {
        facts.constant().filter(|_| !facts.is_poison()).map(|bit| bit == 1)
    }

    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[Facts]) -> Facts {
        transfer(primitive, width, result_width, operands, NoWrap::default())
    }

    fn arithmetic(&mut self, _: Arithmetic, _: Scalar, to: Scalar, _: &[Facts]) -> Facts {
        Facts::unknown(to.width())
    }
}

pub(super) fn transfer(
    primitive: Primitive,
    width: u32,
    to: u32,
    operands: &[Facts],
    no_wrap: NoWrap,
) -> Facts {
    use Primitive::*;
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    if a.is_poison() || (b.is_poison() && primitive != Ite) {
        return Facts::poison(to);
    }
    if let (Some(a), Some(b), false) = (a.constant(), b.constant(), primitive == Ite) {
        return Facts::exactly(Concrete.apply(primitive, width, to, &[a, b]), to);
    }
    let any = Facts::unknown(to);
    let unsigned = |umin, umax| Facts { umin, umax, ..any };
    let count = |least: u32, most: u32| unsigned(least.into(), most.into());
    let leading = |bits: u128| bits.leading_zeros() - (128 - width);
    let trailing = |bits: u128| bits.trailing_zeros().min(width);
    let permuted = |bits| Concrete.apply(primitive, width, width, &[bits]);
    let facts = match primitive {
        Not => complement(a, width),
        Neg => arithmetic(Sub, &Facts::exactly(0, width), a, width, no_wrap),
        Add | Sub | Mul => arithmetic(primitive, a, b, width, no_wrap),
        Abs => {
            let (least, most) = magnitudes(a);
            Facts { zeros: mask(trailing(!a.zeros)), ..unsigned(least, most) }
        }
        Ctpop => count(a.ones.count_ones().max((a.umin > 0).into()), width - a.zeros.count_ones()),
        Ctlz => count(leading(a.umax), leading(a.umin)),
        Cttz => count(trailing(!a.zeros), trailing(a.ones).min(width - u32::from(a.umin > 0))),
        Bswap | Bitreverse => {
            Facts { zeros: permuted(a.zeros), ones: permuted(a.ones), umin: a.umin.min(1), ..any }
        }
        And => Facts { zeros: a.zeros | b.zeros, ones: a.ones & b.ones, umax: a.umax.min(b.umax), ..any },
        Or => Facts { zeros: a.zeros & b.zeros, ones: a.ones | b.ones, umin: a.umin.max(b.umin), ..any },
        Xor if b.constant() == Some(mask(width)) => complement(a, width),
        Xor if a.constant() == Some(mask(width)) => complement(b, width),
        Xor => {
            let known = (a.zeros | a.ones) & (b.zeros | b.ones);
            Facts { zeros: known & !(a.ones ^ b.ones), ones: known & (a.ones ^ b.ones), ..any }
        }
        Udiv if b.umin > 0 => unsigned(a.umin / b.umax, a.umax / b.umin),
        Urem => {
            let (low, umax) =
                (mask(b.zeros.trailing_ones()), if b.umin > 0 { a.umax.min(b.umax - 1) } else { a.umax });
            Facts { zeros: a.zeros & low, ones: a.ones & low, umax, ..any }
        }
        Sdiv if b.smin > 0 => {
            let smin = (a.smin / b.smin).min(a.smin / b.smax);
            Facts { smin, smax: (a.smax / b.smin).max(a.smax / b.smax), ..any }
        }
        Sdiv if b.smax < -1 => {
            let ends = [a.smin / b.smin, a.smin / b.smax, a.smax / b.smin, a.smax / b.smax];
            Facts { smin: ends[2].min(ends[3]), smax: ends[0].max(ends[1]), ..any }
        }
        Srem if b.umin > 0 => {
            let bound = (magnitudes(b).1 - 1) as i128;
            let low = mask(b.zeros.trailing_ones());
            Facts {
                zeros: a.zeros & low,
                ones: a.ones & low,
                smin: a.smin.clamp(-bound, 0),
                smax: a.smax.clamp(0, bound),
                ..any
            }
        }
        Udiv | Sdiv | Srem | UmulHigh | SmulHigh | UshlOverflows | SshlOverflows => any,
        Shl | Lshr | Ashr => shift(primitive, a, b, width, no_wrap),
        Umin => Facts { umax: a.umax.min(b.umax), ..a.join(b) },
        Umax => Facts { umin: a.umin.max(b.umin), ..a.join(b) },
        Smin => Facts { smax: a.smax.min(b.smax), ..a.join(b) },
        Smax => Facts { smin: a.smin.max(b.smin), ..a.join(b) },
        Eq => truth(false, a.meet(b, width).is_poison()),
        Ult | UsubOverflows => truth(a.umax < b.umin, a.umin >= b.umax),
        Slt => truth(a.smax < b.smin, a.smin >= b.smax),
        UaddOverflows | UmulOverflows => {
            let overflows = |a, b| Concrete.apply(primitive, width, 1, &[a, b]) == 1;
            truth(overflows(a.umin, b.umin), !overflows(a.umax, b.umax))
        }
        SaddOverflows | SsubOverflows | SmulOverflows => {
            let overflows = |(a, b)| Concrete.apply(primitive, width, 1, &[a, b]) == 1;
            truth(false, !signed_corners(a, b, width).into_iter().any(overflows))
        }
        Zext | Sext => resize(a, width, to, primitive == Sext),
        Ite => match a.constant() {
            Some(condition) => operands[2 - condition as usize],
            None => operands[1].join(b),
        },
    };
    let mut facts = Facts { one_bit: has_one_bit(primitive, operands), never_poison: false, ..facts };
    if matches!(primitive, And | Or | Xor) {
        let (least, most) = a.join(b).sign_bit_bounds();
        (facts.smin, facts.smax) = (facts.smin.max(least), facts.smax.min(most));
    }
    facts.tightened(to)
}

/// Whether the result has at most one bit, because an operand has.
fn has_one_bit(primitive: Primitive, operands: &[Facts]) -> bool {
    use Primitive::*;
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    match primitive {
        Shl | Lshr | Zext | Bswap | Bitreverse => a.one_bit,
        And => a.one_bit || b.one_bit,
        Mul | Umin | Umax | Smin | Smax => a.one_bit && b.one_bit,
        Ite => operands[1].one_bit && b.one_bit,
        _ => false,
    }
}

fn truth(always: bool, never: bool) -> Facts {
    if always || never { Facts::exactly(always.into(), 1) } else { Facts::unknown(1) }
}

fn complement(a: &Facts, width: u32) -> Facts {
    let all = mask(width);
    Facts {
        zeros: a.ones,
        ones: a.zeros,
        umin: all - a.umax,
        umax: all - a.umin,
        smin: !a.smax,
        smax: !a.smin,
        one_bit: false,
        ..*a
    }
}

/// Bounds on the absolute value.
fn magnitudes(a: &Facts) -> (u128, u128) {
    let (low, high) = (a.smin.unsigned_abs(), a.smax.unsigned_abs());
    (if a.smin <= 0 && a.smax >= 0 { a.umin.min(1) } else { low.min(high) }, low.max(high))
}

fn signed_corners(a: &Facts, b: &Facts, width: u32) -> [(u128, u128); 4] {
    let bits = |number: i128| number as u128 & mask(width);
    [(a.smin, b.smin), (a.smin, b.smax), (a.smax, b.smin), (a.smax, b.smax)].map(|(a, b)| (bits(a), bits(b)))
}

fn arithmetic(primitive: Primitive, a: &Facts, b: &Facts, width: u32, no_wrap: NoWrap) -> Facts {
    type Bounded<T> = fn(T, T) -> T;
    let (unsigned, exact, test): (Bounded<u128>, Bounded<i128>, _) = match primitive {
        Primitive::Add => (u128::saturating_add, i128::saturating_add, Primitive::SaddOverflows),
        Primitive::Sub => (u128::saturating_sub, i128::saturating_sub, Primitive::SsubOverflows),
        _ => (u128::saturating_mul, i128::saturating_mul, Primitive::SmulOverflows),
    };
    let mut facts = match primitive {
        Primitive::Add => sum_bits(a, b, 0, width),
        Primitive::Sub => sum_bits(a, &complement(b, width), 1, width),
        _ => product_bits(a, b, width),
    };
    let all = mask(width);
    let (least, most, may_wrap) = match primitive {
        Primitive::Sub => (unsigned(a.umin, b.umax), unsigned(a.umax, b.umin), a.umin < b.umax),
        _ => (
            unsigned(a.umin, b.umin),
            unsigned(a.umax, b.umax),
            unsigned(a.umax, b.umax) > all.min(u128::MAX - 1),
        ),
    };
    if no_wrap.unsigned || !may_wrap {
        (facts.umin, facts.umax) = (least.min(all), most.min(all));
    }
    let corners = signed_corners(a, b, width);
    if no_wrap.signed || corners.iter().all(|&(a, b)| Concrete.apply(test, width, 1, &[a, b]) == 0) {
        let results =
            corners.map(|(a, b)| exact(signed(a, width), signed(b, width)).clamp(facts.smin, facts.smax));
        (facts.smin, facts.smax) =
            results.iter().fold((i128::MAX, i128::MIN), |(lo, hi), &n| (lo.min(n), hi.max(n)));
    }
    facts
}

/// A bit of a sum is known where both operands' are, and the carry is the same in the smallest
/// and the largest sum.
fn sum_bits(a: &Facts, b: &Facts, carry: u128, width: u32) -> Facts {
    let smallest = a.ones.wrapping_add(b.ones).wrapping_add(carry);
    let largest = (!a.zeros).wrapping_add(!b.zeros).wrapping_add(carry);
    let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !(smallest ^ largest);
    Facts { zeros: known & !smallest, ones: known & smallest, ..Facts::unknown(width) }
}

fn product_bits(a: &Facts, b: &Facts, width: u32) -> Facts {
    let known_low = mask(((a.zeros | a.ones) & (b.zeros | b.ones)).trailing_ones());
    let low = a.ones.wrapping_mul(b.ones);
    let factors_of_two = mask((a.zeros.trailing_ones() + b.zeros.trailing_ones()).min(width));
    Facts { zeros: factors_of_two | (known_low & !low), ones: known_low & low, ..Facts::unknown(width) }
}

fn shift(primitive: Primitive, a: &Facts, amount: &Facts, width: u32, no_wrap: NoWrap) -> Facts {
    let mut facts = Facts::unknown(width);
    let all = facts.umax;
    let moved = |bits, by| Concrete.apply(primitive, width, width, &[bits, by]);
    let (least, most) = (amount.umin, amount.umax);
    let vacated = if primitive == Primitive::Ashr { 0 } else { all & !moved(all, least) };
    (facts.zeros, facts.ones) = match amount.constant() {
        Some(by) => (moved(a.zeros, by) | vacated, moved(a.ones, by)),
        None if primitive == Primitive::Shl => (moved(mask(a.zeros.trailing_ones()), least) | vacated, 0),
        None => (vacated, 0),
    };
    let signed_range = |facts: &mut Facts| {
        let ends = |number: i128| [least, most].map(|by| signed(moved(number as u128 & all, by), width));
        let (low, high) = (ends(a.smin), ends(a.smax));
        (facts.smin, facts.smax) = (low[0].min(low[1]), high[0].max(high[1]));
    };
    let keeps = |test, bits: u128| Concrete.apply(test, width, 1, &[bits & all, most]) == 0;
    match primitive {
        Primitive::Lshr => (facts.umin, facts.umax) = (moved(a.umin, most), moved(a.umax, least)),
        Primitive::Ashr => signed_range(&mut facts),
        _ => {
            if keeps(Primitive::UshlOverflows, a.umax) {
                (facts.umin, facts.umax) = (moved(a.umin, least), moved(a.umax, most));
            } else if no_wrap.unsigned {
                facts.umin = a.umin;
            }
            if keeps(Primitive::SshlOverflows, a.smin as u128)
                && keeps(Primitive::SshlOverflows, a.smax as u128)
            {
                signed_range(&mut facts);
            } else if no_wrap.signed {
                facts.umin = facts.umin.max(a.umin.min(1));
                facts.smin = if a.smin >= 0 { a.smin } else { facts.smin };
                facts.smax = if a.smax <= 0 { a.smax } else { facts.smax };
            }
        }
    }
    facts
}

fn resize(a: &Facts, from: u32, to: u32, copies_sign: bool) -> Facts {
    let mut facts = Facts::unknown(to);
    let all = facts.umax;
    if to > from && copies_sign {
        let extend = |bits| signed(bits, from) as u128 & all;
        let (zeros, ones, umin, umax) = (extend(a.zeros), extend(a.ones), extend(a.umin), extend(a.umax));
        return Facts { zeros, ones, umin, umax, ..*a };
    }
    (facts.zeros, facts.ones) = ((a.zeros | !mask(from)) & all, a.ones & all);
    if a.umin & !all == a.umax & !all {
        (facts.umin, facts.umax) = (a.umin & all, a.umax & all);
    }
    if to <= from && facts.smin <= a.smin && a.smax <= facts.smax {
        (facts.smin, facts.smax) = (a.smin, a.smax);
    }
    facts
}
