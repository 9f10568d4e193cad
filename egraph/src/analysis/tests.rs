//! Holds the analysis of every built-in op to its definition.

use egret_rules::{Concrete, Domain, OpDef, Primitive, Scalar, Value, mask};
use fastrand::Rng;

use super::transfer::Abstract;
use super::{Facts, OpAnalysis};

/// Facts that hold for a few values, and values that they admit: all of them at a small width.
fn sample(random: &mut Rng, width: u32) -> (Facts, Vec<u128>) {
    let base = [0, 1 << (width - 1), width.into(), random.u128(..)][random.usize(..4)];
    let spread = mask(random.u32(0..=width));
    let mut near = |_| base.wrapping_add(random.u128(..) & spread).wrapping_sub(spread / 2) & mask(width);
    let mut values: Vec<u128> = (0..4).map(&mut near).collect();
    if random.u8(..5) == 0 {
        values.iter_mut().for_each(|bits| *bits &= bits.wrapping_neg());
    }
    values.truncate(random.usize(1..=4));
    let mut facts =
        values.iter().fold(Facts::poison(width), |facts, &bits| facts.join(&Facts::exactly(bits, width)));
    if random.u8(..6) == 0 {
        facts = Facts::unknown(width);
    }
    if width <= 4 {
        values = (0..1 << width).filter(|&bits| facts.admits(bits, width)).collect();
    }
    (facts, values)
}

fn combinations<T: Clone>(choices: &[Vec<T>]) -> Vec<Vec<T>> {
    choices.iter().fold(vec![Vec::new()], |fronts, options| {
        let longer = options
            .iter()
            .flat_map(|last| fronts.iter().map(|front| [front, std::slice::from_ref(last)].concat()));
        longer.collect()
    })
}

#[test]
fn each_primitive_admits_its_results() {
    let mut random = Rng::with_seed(1);
    for &primitive in Primitive::ALL {
        for round in 0..4000 {
            let width = [1, 2, 3, 4, 4, 8, 64, 128][round % 8];
            let to = primitive.result_width(width).unwrap_or([1, 2, 4, 9, 128][round % 5]);
            let widths =
                (0..primitive.arity()).map(|n| if primitive == Primitive::Ite && n == 0 { 1 } else { width });
            let (facts, values): (Vec<_>, Vec<_>) = widths.map(|width| sample(&mut random, width)).unzip();
            let result = Abstract.apply(primitive, width, to, &facts);
            for inputs in combinations(&values) {
                let bits = Concrete.apply(primitive, width, to, &inputs);
                assert!(
                    result.admits(bits, to),
                    "{primitive:?} i{width} {inputs:?} {facts:?} gave {result:?}"
                );
            }
        }
    }
}

/// Returns whether the types that it drew fit the op.
fn check_op(op: &OpDef, random: &mut Rng) -> bool {
    let pool = [1, 2, 3, 4, 4, 16, 128].map(Scalar::Int);
    let pair = [pool[random.usize(..pool.len())], pool[random.usize(..pool.len())], Scalar::BOOL];
    let mut draw = || pair[[0, 0, 0, 1, 2][random.usize(..5)]];
    let (scalars, result): (Vec<Scalar>, _) = ((0..op.arity()).map(|_| draw()).collect(), draw());
    let Some(types) = op.instantiate(&scalars, result) else { return false };
    let flags = random.u16(..1 << op.flags().len());
    let (mut facts, mut values) = (Vec::new(), Vec::new());
    for scalar in &scalars {
        let (known, admitted) = sample(random, scalar.width());
        let mut admitted: Vec<_> = admitted.into_iter().map(|bits| Value::integer(bits, 0)).collect();
        let known = match random.u8(..10) {
            0 => Facts::poison(scalar.width()),
            number => Facts { never_poison: number < 5, ..known },
        };
        admitted.retain(|_| !known.is_poison());
        admitted.extend((!known.never_poison).then(|| Value::integer(1, 1)));
        facts.push(known);
        values.push(admitted);
    }
    let claimed = OpAnalysis::new(op).facts(flags, &facts, &scalars, result);
    let flag_bits: Vec<u128> = (0..op.flags().len()).map(|flag| (flags >> flag & 1).into()).collect();
    for inputs in combinations(&values) {
        let choice = Value::integer(random.u128(..) & mask(result.width()), 0);
        let outcome = op.evaluate(&mut Concrete, &types, &flag_bits, &inputs, Some(&choice));
        let holds = match outcome.value.poison {
            0 => claimed.admits(outcome.value.bits, result.width()),
            _ => !claimed.never_poison,
        };
        assert!(
            holds || outcome.undefined == 1,
            "{} {flags} {inputs:?} {facts:?} gave {claimed:?}",
            op.name()
        );
    }
    true
}

#[test]
fn each_op_admits_its_results() {
    let library = egret_dialects::definitions();
    let mut random = Rng::with_seed(2);
    let is_on_pointers = |op: &OpDef| op.name().starts_with("ptr") || op.name().ends_with("-null");
    for (_, op) in library.ops().filter(|(_, op)| !is_on_pointers(op) && !op.is_float_op()) {
        let checked = (0..6000).filter(|_| check_op(op, &mut random)).count();
        assert!(checked > 200, "{} was checked only {checked} times", op.name());
    }
}

#[test]
fn an_index_folds_only_where_both_widths_agree() {
    let library = egret_dialects::definitions();
    let fold = |name, a, b| {
        let operands = [a, b].map(|bits| Facts { never_poison: true, ..Facts::exactly(bits, 64) });
        let op = OpAnalysis::new(library.op(library.op_named(name).unwrap()));
        op.facts(0, &operands, &[Scalar::Index; 2], Scalar::Index).constant()
    };
    assert_eq!(fold("mul", 1 << 31, 6), Some(6 << 31));
    assert_eq!(fold("udiv", 1 << 32, 2), None);
    assert_eq!(fold("shl", 1, 40), None);
}
