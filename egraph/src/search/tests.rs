//! Holds the circuits and the samples to the interpreter. `tests/hunt` checks whole functions.

use egret_rules::{Concrete, Domain, Primitive, mask};
use fastrand::Rng;

use super::samples::{COUNT, combine};
use egret_rules::logic::{Diagram, Gates, HIGH, Wire, Words};

fn operand_widths(primitive: Primitive, width: u32) -> Vec<u32> {
    (0..primitive.arity()).map(|it| if primitive == Primitive::Ite && it == 0 { 1 } else { width }).collect()
}

fn telling(random: &mut Rng, width: u32) -> u128 {
    let near = [0, 1 << (width - 1), width.into(), random.u128(..)][random.usize(..4)];
    near.wrapping_add(random.u128(..3)).wrapping_sub(1) & mask(width)
}

#[test]
fn each_circuit_is_its_primitive_on_all_narrow_inputs() {
    for (&primitive, width) in Primitive::ALL.iter().flat_map(|it| (1..=4).map(move |width| (it, width))) {
        let (widths, to) = (operand_widths(primitive, width), primitive.result_width(width).unwrap_or(3));
        let (mut diagram, mut levels) = (Diagram::new(u64::MAX), 1..);
        let mut word =
            |&width: &u32| levels.by_ref().take(width as usize).map(|it| diagram.input(it)).collect();
        let words: Vec<Vec<Wire>> = widths.iter().map(&mut word).collect();
        let result = Words(&mut diagram).apply(
            primitive,
            to as usize,
            &words.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        );
        assert!(!diagram.is_exhausted());
        for inputs in 0..1u128 << widths.iter().sum::<u32>() {
            let bit = |mut wire: Wire| {
                while wire > HIGH {
                    let (level, branches) = diagram.test(wire);
                    wire = branches[(inputs >> (level - 1) & 1) as usize];
                }
                u128::from(wire)
            };
            let value = |word: &Vec<Wire>| word.iter().rev().fold(0, |all, &wire| all << 1 | bit(wire));
            let operands: Vec<u128> = words.iter().map(value).collect();
            assert_eq!(
                value(&result),
                Concrete.apply(primitive, width, to, &operands),
                "{primitive:?} {operands:?}"
            );
        }
    }
}

#[test]
fn circuits_and_samples_agree_with_the_interpreter_on_wide_inputs() {
    let mut random = Rng::with_seed(3);
    for (&primitive, round) in Primitive::ALL.iter().flat_map(|it| (0..60).map(move |round| (it, round))) {
        let width = [7, 16, 33, 64][round % 4];
        let (widths, to) = (operand_widths(primitive, width), primitive.result_width(width).unwrap_or(24));
        let operands: Vec<u128> = widths.iter().map(|&width| telling(&mut random, width)).collect();
        let wires =
            |bits: u128, width: u32| (0..width).map(|bit| (bits >> bit) as Wire & 1).collect::<Vec<_>>();
        let words: Vec<Vec<Wire>> =
            operands.iter().zip(&widths).map(|(&bits, &width)| wires(bits, width)).collect();
        let words: Vec<&[Wire]> = words.iter().map(Vec::as_slice).collect();
        let expected = Concrete.apply(primitive, width, to, &operands);
        let result = Words(&mut Diagram::new(u64::MAX)).apply(primitive, to as usize, &words);
        assert_eq!(result, wires(expected, to), "{primitive:?} i{width} {operands:?}");
        if let [a] | [a, _] = operands[..] {
            let [a, b] = [a, operands[operands.len() - 1]].map(|bits| [bits as u64; COUNT]);
            assert_eq!(
                u128::from(combine(primitive, width, to, &a, &b)[0]),
                expected,
                "{primitive:?} {operands:?}"
            );
        }
    }
}
