//! A weakened goal keeps every model of the goal.

use egret_rules::Primitive::*;
use egret_rules::{Concrete, Domain, Format, Scalar};
use fastrand::Rng;

use super::ask_sat;
use super::goals::{Functions, for_each_goal};
use crate::solve::reduce::{self, Removed};
use crate::solve::{Answer, weaken};
use crate::term::testing::{Grower, Twin, corner_floats, float_operations, sample_of, seeds};
use crate::term::{Evaluator, Op, Role, Term, Terms, small};

/// Whether `goal` can hold with its old unknowns as at `input`, and whatever the new ones.
fn may_hold_at(twin: &mut Twin, goal: Term, input: usize) -> bool {
    let Twin { terms, inputs, .. } = twin;
    let goal = reduce::without_functions(terms, goal, &mut Removed::default());
    let pinned = terms.rewrite(&[goal], |terms, term, _| {
        let value = inputs[input].get(terms.as_unknown(term)?, Vec::new())?;
        Some(terms.number(terms.bits(term), value.clone()))
    });
    matches!(ask_sat(terms, pinned[&goal]), Answer::Found(_))
}

fn assert_keeps_models(weaken: impl Fn(&mut Terms, Term, u64) -> Term) {
    let mut weakened = 0;
    for_each_goal(300, Functions::None, |twin, goal| {
        let weaker = weaken(&mut twin.terms, goal.term, goal.seed);
        let models = (0..goal.holds.len()).filter(|&input| goal.holds[input]);
        for input in Rng::with_seed(goal.seed).choose_multiple(models, 3) {
            weakened += u32::from(weaker != goal.term);
            assert!(may_hold_at(twin, weaker, input), "input {input} of {}", goal.describe(twin));
        }
    });
    assert!(weakened > 200, "{weakened}");
}

#[test]
fn forgetting_what_lies_deep_keeps_models() {
    assert_keeps_models(|terms, goal, seed| weaken::forget_below(terms, goal, 1 + seed as u32 % 4));
}

#[test]
fn forgetting_hard_ops_keeps_models() {
    assert_keeps_models(|terms, goal, _| weaken::forget_hard_ops(terms, goal));
}

/// Several ops in one goal, so that two which merely look alike would be caught sharing a function.
#[test]
fn forgetting_float_ops_keeps_models() {
    for seed in seeds(150) {
        let main = Scalar::Float([Format::Half, Format::BFloat, Format::Single][seed as usize % 3]);
        let mut grower = Grower::new(Twin::new(2), main, seed);
        for scalar in [main, main, Scalar::BOOL, Scalar::Int(8)] {
            grower.add_sampled(scalar);
        }
        let words: Vec<_> = (0..5).map(|_| grower.grow()).collect();
        for input in 0..2 {
            let truths: Vec<Term> =
                words.iter().map(|word| grower.twin.is(word, word.values[input]).term).collect();
            let goal = grower.twin.terms.all(truths);
            let weaker = weaken::forget_hard_ops(&mut grower.twin.terms, goal);
            assert!(
                may_hold_at(&mut grower.twin, weaker, input),
                "seed {seed}:{}",
                grower.twin.listing(goal)
            );
        }
    }
}

/// Checks the facts that are kept of `op`, with `real` in place of the unknown function.
fn assert_facts_hold(
    op: Op,
    from: &[Scalar],
    to: Scalar,
    rows: &[Vec<u128>],
    real: impl Fn(&[u128]) -> u128,
) {
    let mut terms = Terms::new();
    terms.is_verbatim = true;
    let unknowns: Vec<Term> = from.iter().chain([&to]).map(|&it| terms.fresh(Role::Value(it))).collect();
    let result = terms.build(op.clone(), &unknowns[..from.len()], to.width());
    let goal = terms.equal(result, unknowns[from.len()]);
    terms.is_verbatim = false;
    let weaker = weaken::forget_hard_ops(&mut terms, goal);
    assert!(terms.cone(&[weaker]).iter().all(|&term| !weaken::is_hard(&terms, term)), "{op:?}");
    let mut evaluator = Evaluator::new(&terms, &[weaker]);
    for row in rows {
        evaluator.run_with(|symbol, arguments| {
            match unknowns.iter().position(|&it| terms.as_unknown(it) == Some(symbol)) {
                Some(position) => row.get(position).copied().unwrap_or_else(|| real(row)).into(),
                None => real(&arguments.iter().map(small).collect::<Vec<_>>()).into(),
            }
        });
        assert!(evaluator.value(weaker).bit(0), "{op:?} of {from:?} at {row:x?}");
    }
}

fn product(columns: &[Vec<u128>]) -> Vec<Vec<u128>> {
    columns.iter().fold(vec![Vec::new()], |rows, column| {
        rows.iter().flat_map(|row| column.iter().map(move |&last| [row, &[last][..]].concat())).collect()
    })
}

#[test]
fn the_facts_of_integer_ops_are_true() {
    for primitive in [Mul, Udiv, Urem, Sdiv, Srem, Shl, Lshr, Ashr, UmulOverflows, SmulOverflows] {
        for width in 1..=5 {
            let (from, to) = (Scalar::Int(width as u16), primitive.result_width(width).unwrap());
            let rows = product(&vec![(0..1 << width).collect(); 2]);
            let real = |values: &[u128]| Concrete.apply(primitive, width, to, values);
            assert_facts_hold(Op::Primitive(primitive), &[from; 2], Scalar::Int(to as u16), &rows, real);
        }
    }
}

#[test]
fn the_facts_of_float_ops_are_true() {
    for (format, (operation, from, to)) in
        Format::ALL.into_iter().flat_map(|it| float_operations(it).into_iter().map(move |op| (it, op)))
    {
        let row = |seed| {
            let mut random = Rng::with_seed(seed);
            from.iter().map(|&scalar| sample_of(&mut random, scalar)).collect()
        };
        let mut rows: Vec<Vec<u128>> = seeds(200).map(row).collect();
        if from[0].format().is_some() && (format == Format::Half || from.len() == 1) {
            rows.extend(product(&vec![corner_floats(format); from.len()]));
        }
        let real = |values: &[u128]| operation.fold(from[0], to, values);
        assert_facts_hold(Op::Arithmetic(operation, from[0], to), &from, to, &rows, real);
    }
}
