//! Holds the transfer functions to the definitions of the ops.

use egret_rules::{CHOICE_TYPE, Concrete, Flags, Format, OpDef, Scalar, Value, mask};
use fastrand::Rng;

use super::transfer::{Operand, of_op};
use super::{ALL, class_of, ends};

/// The result of one execution is among the classes found for any sets that hold its operands.
fn check(op: &OpDef, scalars: &[Scalar], result: Format, bits: &[u128], random: &mut Rng) {
    let Some(types) = op.instantiate(scalars, Scalar::Float(result)) else { return };
    let flags: Flags =
        if random.bool() { 0 } else { random.u16(..) & mask(op.flags().len() as u32) as Flags };
    let flag_bits: Vec<u128> = (0..op.flags().len()).map(|bit| (flags >> bit & 1).into()).collect();
    let values: Vec<_> = bits.iter().map(|&it| Value::integer(it, 0)).collect();
    let choice = Value::integer(random.u128(..) & mask(CHOICE_TYPE.width()), 0);
    let value = op.evaluate(&mut Concrete, &types, &flag_bits, &values, Some(&choice)).value;
    let more = if random.bool() { 0 } else { random.u16(..) & random.u16(..) & ALL };
    let operand = |(&scalar, it): (&Scalar, &u128)| Operand {
        classes: scalar.format().map_or(ALL, |format| class_of(format, *it) | more),
        scalar,
        identity: bits.iter().position(|other| other == it).unwrap() as u32,
    };
    let found = of_op(op, flags, &scalars.iter().zip(bits).map(operand).collect::<Vec<_>>(), result);
    assert!(
        value.poison == 1 || found & class_of(result, value.bits) != 0,
        "{} {flags:#x} of {bits:x?} at {scalars:?} is {:#x} at {result}, but not in {found:#x}",
        op.name(),
        value.bits,
    );
}

fn corners(scalar: Scalar) -> Vec<u128> {
    let Scalar::Float(format) = scalar else {
        let all = mask(scalar.width());
        return vec![0, 1, all, all >> 1, all ^ all >> 1];
    };
    let usual = [0.25, 0.5, 1.0, 1.5, 2.0].into_iter().flat_map(|it| [it, -it]).map(|it| format.encode(it));
    let neighbours = ends(format).map(|bits| bits.wrapping_add(1) & mask(format.width()));
    ends(format).chain(neighbours).chain(usual).collect()
}

#[test]
fn ops_of_one_operand_at_every_half() {
    let (library, mut random) = (egret_dialects::definitions(), Rng::with_seed(1));
    for (_, op) in library.ops().filter(|(_, op)| op.arity() == 1 && op.is_float_op()) {
        for (from, to) in [
            (Scalar::Float(Format::Half), Format::Half),
            (Scalar::Float(Format::Half), Format::Single),
            (Scalar::Int(16), Format::Half),
        ] {
            if op.instantiate(&[from], Scalar::Float(to)).is_some() {
                (0..=0xffff).for_each(|bits| check(op, &[from], to, &[bits], &mut random));
            }
        }
    }
}

#[test]
fn every_op_at_the_ends_of_the_classes() {
    let (library, mut random) = (egret_dialects::definitions(), Rng::with_seed(2));
    let integers = [1, 15, 16, 17, 127, 128].map(Scalar::Int);
    for ((_, op), result) in library.ops().flat_map(|op| Format::ALL.map(|format| (op, format))) {
        for first in integers.into_iter().chain(Format::ALL.map(Scalar::Float)) {
            let mut scalars = vec![Scalar::Float(result); op.arity()];
            scalars[0] = first;
            if op.instantiate(&scalars, Scalar::Float(result)).is_none() {
                continue;
            }
            let pools: Vec<Vec<u128>> = scalars.iter().map(|&it| corners(it)).collect();
            for (&a, &b) in pools[0].iter().flat_map(|a| pools[op.arity() - 1].iter().map(move |b| (a, b))) {
                let mut bits: Vec<u128> = pools.iter().map(|pool| pool[random.usize(..pool.len())]).collect();
                (bits[op.arity() - 1], bits[0]) = (b, a);
                check(op, &scalars, result, &bits, &mut random);
            }
        }
    }
}
