//! The ops on numbers. Up to 128 bits that is the interpreter's own arithmetic.

use egret_rules::{Concrete, Domain, Primitive};
use smallvec::SmallVec;

use super::{Number, Op};

pub(crate) fn ones(width: u32) -> Number {
    if width <= 128 { egret_rules::mask(width).into() } else { (Number::from(1u8) << width) - 1u8 }
}

/// The low 128 bits.
pub(crate) fn small(number: &Number) -> u128 {
    number.iter_u64_digits().take(2).rev().fold(0, |all, digit| all << 64 | u128::from(digit))
}

/// `width` is that of the last operand.
pub(super) fn fold(op: &Op, width: u32, result_width: u32, operands: &[&Number]) -> Number {
    let narrow = || operands.iter().map(|&number| small(number)).collect::<SmallVec<[u128; 3]>>();
    match *op {
        Op::Primitive(primitive) if width.max(result_width) <= 128 => {
            Concrete.apply(primitive, width, result_width, &narrow()).into()
        }
        Op::Primitive(primitive) => wide(primitive, width, result_width, operands),
        Op::Extract(low) => (operands[0] >> low) & ones(result_width),
        Op::Concat => operands[0] << width | operands[1],
        Op::Arithmetic(operation, from, to) => operation.fold(from, to, &narrow()).into(),
        Op::ReplaceNan(format) => operands[usize::from(format.is_nan(small(operands[0])))].clone(),
        Op::Constant(_) | Op::Symbol(_) | Op::Literal(_) | Op::Width(_) => unreachable!("{op:?} is a leaf"),
    }
}

fn wide(primitive: Primitive, width: u32, result_width: u32, operands: &[&Number]) -> Number {
    use Primitive::*;
    let (a, b, all) = (operands[0], operands[operands.len() - 1], ones(width));
    let is_negative = |number: &Number| number.bit(u64::from(width) - 1);
    let negate_if = |condition: bool, number: &Number| {
        if condition { ((number ^ &all) + 1u8) & &all } else { number.clone() }
    };
    let magnitude = |number: &Number| negate_if(is_negative(number), number);
    let quotient = |a: &Number, b: &Number| if b.bits() == 0 { all.clone() } else { a / b };
    let remainder = |a: &Number, b: &Number| if b.bits() == 0 { a.clone() } else { a % b };
    let (amount, signs_differ) =
        (u32::try_from(b).map_or(width, |it| it.min(width)), is_negative(a) != is_negative(b));
    let number = match primitive {
        Not => a ^ &all,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Add => a + b,
        Sub => a + negate_if(true, b),
        Mul => a * b,
        Udiv => quotient(a, b),
        Urem => remainder(a, b),
        Sdiv => negate_if(signs_differ, &quotient(&magnitude(a), &magnitude(b))),
        Srem => negate_if(is_negative(a), &remainder(&magnitude(a), &magnitude(b))),
        Shl => a << amount,
        Ashr if is_negative(a) => ((a ^ &all) >> amount) ^ &all,
        Lshr | Ashr => a >> amount,
        Ctpop => a.count_ones().into(),
        Ctlz => (u64::from(width) - a.bits()).into(),
        Cttz => a.trailing_zeros().unwrap_or(width.into()).into(),
        Eq => (a == b).into(),
        Ult => (a < b).into(),
        Slt => ((a < b) != signs_differ).into(),
        UmulOverflows => (a * b > all).into(),
        SmulOverflows => (magnitude(a) * magnitude(b) > ones(width - 1) + u8::from(signs_differ)).into(),
        Sext if is_negative(a) => a | (ones(result_width) ^ &all),
        Sext => a.clone(),
        Ite => operands[if a.bit(0) { 1 } else { 2 }].clone(),
        _ => unreachable!("{primitive:?} is spelt out in others"),
    };
    number & ones(result_width)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{CORE, sample};
    use super::*;

    #[test]
    fn wide_arithmetic_is_the_interpreters() {
        let mut random = fastrand::Rng::with_seed(1);
        for (primitive, round) in CORE.into_iter().flat_map(|it| (0..600).map(move |round| (it, round))) {
            let width = [1, 2, 3, 8, 64, 100][round % 6];
            let to = primitive.result_width(width).unwrap_or(width + 9);
            let mut inputs: Vec<u128> = (0..primitive.arity()).map(|_| sample(&mut random, width)).collect();
            inputs[0] &= if primitive == Primitive::Ite { 1 } else { u128::MAX };
            let numbers: Vec<Number> = inputs.iter().map(|&it| it.into()).collect();
            let found = wide(primitive, width, to, &numbers.iter().collect::<Vec<_>>());
            assert_eq!(
                small(&found),
                Concrete.apply(primitive, width, to, &inputs),
                "{primitive:?} {inputs:?}"
            );
        }
    }
}
