//! Holds floats on bits to the interpreter.

use egret_rules::mask;

use super::*;
use crate::term::{Evaluator, Model, Role, small};

fn sample(random: &mut fastrand::Rng, ty: Scalar, near: u128) -> u128 {
    let Some(format) = ty.format() else {
        return crate::term::testing::sample(random, ty.width()) >> random.u32(..ty.width());
    };
    let (fraction_bits, bias) = (format.fraction_bits(), bias(format) as u128);
    let stored = [
        0,
        1,
        2 * bias,
        2 * bias + 1,
        bias - 1,
        bias + random.u128(..=u128::from(fraction_bits)),
        bias + 63,
        near >> fraction_bits,
        random.u128(..),
    ];
    let fraction = [0, 1, u128::MAX, random.u128(..) << random.u32(..fraction_bits), near, random.u128(..)];
    let sign = if random.bool() { format.sign() } else { 0 };
    sign | stored[random.usize(..stored.len())] << fraction_bits & format.infinity()
        | fraction[random.usize(..6)] & mask(fraction_bits)
}

#[test]
fn it_computes_what_the_interpreter_does() {
    use Arithmetic::*;
    let roundings =
        [Rounding::Down, Rounding::Up, Rounding::Inwards, Rounding::Nearest, Rounding::NearestEven]
            .map(|it| (Round(it), 1));
    let (mut random, mut cases) = (fastrand::Rng::with_seed(1), Vec::new());
    for float in Format::ALL.map(Scalar::Float) {
        cases.extend(
            [(Add, 2), (Mul, 2), (Div, 2), (Fma, 3), (Sqrt, 1)]
                .into_iter()
                .chain(roundings)
                .map(|(it, count)| (it, count, float, float)),
        );
        cases.extend(Format::ALL.map(|other| (Convert, 1, float, Scalar::Float(other))));
        for integer in [1, 2, 8, 33, 64, 128].map(Scalar::Int) {
            cases.extend([
                (FromSigned, 1, integer, float),
                (FromUnsigned, 1, integer, float),
                (ToSigned, 1, float, integer),
                (ToUnsigned, 1, float, integer),
            ]);
        }
    }
    for (operation, count, from, to) in cases {
        let mut terms = Terms::new();
        let operands: Vec<Term> = (0..count).map(|_| terms.fresh(Role::Value(from))).collect();
        let result = Soft(&mut terms).apply(operation, from, to, &operands);
        let mut evaluator = Evaluator::new(&terms, &[result]);
        for _ in 0..300 * count * count {
            let mut inputs = vec![sample(&mut random, from, 0)];
            while inputs.len() < count {
                let near = if inputs.len() == 2 { Mul.fold(from, to, &inputs) } else { inputs[0] };
                inputs.push(sample(&mut random, from, near));
            }
            let mut model = Model::default();
            operands
                .iter()
                .zip(&inputs)
                .for_each(|(&operand, &bits)| model.set(terms.as_unknown(operand).unwrap(), bits.into()));
            let found = small(evaluator.run(&model).value(result));
            assert_eq!(
                found,
                operation.fold(from, to, &inputs),
                "{operation:?} from {from} to {to}: {inputs:x?}"
            );
        }
    }
}
