//! However a term is simplified, it evaluates as the interpreter does.

use std::collections::BTreeSet;

use egret_rules::{Domain, Expr, ExprKind, Format, Primitive, Scalar};

use super::testing::{FLOAT_PRIMITIVES, Grower, Twin, seeds};
use super::{Evaluator, Term, small};

const SHAPES: usize = 10;

fn grown(main: Scalar, seed: u64, is_verbatim: bool) -> Grower {
    let mut grower = Grower::new(Twin::new(16), main, seed);
    grower.twin.terms.is_verbatim = is_verbatim;
    let other = Scalar::Int(grower.random.u16(1..=main.width() as u16));
    for scalar in [main, main, main, Scalar::BOOL, Scalar::BOOL, other] {
        grower.add_sampled(scalar);
    }
    for _ in 0..SHAPES {
        grower.grow();
    }
    grower
}

/// `roots` has a term for each of the grower's words. The first that is wrong is the one to blame.
fn assert_agrees(grower: &Grower, roots: &[Term], seed: u64) {
    let twin = &grower.twin;
    let (mut evaluator, mut wrong) = (Evaluator::new(&twin.terms, roots), BTreeSet::new());
    for (input, model) in twin.inputs.iter().enumerate() {
        evaluator.run(model);
        let is_wrong = |&at: &usize| *evaluator.value(roots[at]) != grower.words[at].1.values[input].into();
        wrong.extend((0..roots.len()).find(is_wrong).map(|position| (position, input)));
    }
    if let Some(&(position, input)) = wrong.first() {
        let ((name, word), model) = (&grower.words[position], &twin.inputs[input]);
        let (found, listing) =
            (small(&model.evaluate(&twin.terms, roots[position])), twin.listing(roots[position]));
        panic!(
            "seed {seed}: `{name}` gives {found:#x}, not {:#x}, at {model:x?}:{listing}",
            word.values[input]
        );
    }
}

fn roots(grower: &Grower) -> Vec<Term> {
    grower.words.iter().map(|(_, word)| word.term).collect()
}

/// The names of the ops that were met.
fn check_each(types: &[Scalar], count: u64, is_verbatim: bool) -> BTreeSet<&'static str> {
    let mut met = BTreeSet::new();
    for seed in seeds(count) {
        let grower = grown(types[seed as usize % types.len()], seed, is_verbatim);
        assert_agrees(&grower, &roots(&grower), seed);
        met.extend(grower.words.iter().map(|(name, _)| *name));
    }
    met
}

fn all_types() -> Vec<Scalar> {
    [1, 3, 8, 33, 128].map(Scalar::Int).into_iter().chain(Format::ALL.map(Scalar::Float)).collect()
}

#[test]
fn integer_terms_keep_their_values() {
    let met = check_each(&[1, 2, 3, 4, 8, 16, 33, 64, 128].map(Scalar::Int), 4000, false);
    assert!(Primitive::ALL.iter().all(|primitive| met.contains(primitive.name())));
}

#[test]
fn float_terms_keep_their_values() {
    let met = check_each(&Format::ALL.map(Scalar::Float), 1000, false);
    assert!(FLOAT_PRIMITIVES.iter().flat_map(|it| it.0).all(|primitive| met.contains(primitive.name())));
}

#[test]
fn verbatim_terms_keep_their_values() {
    assert!(check_each(&all_types(), 400, true).contains("replace-nan"));
}

/// The solver substitutes all the time, and so meets forms that the domain never makes.
#[test]
fn terms_keep_their_values_when_they_are_built_again() {
    let types = all_types();
    for seed in seeds(1000) {
        let mut grower = grown(types[seed as usize % types.len()], seed, seed % 3 == 0);
        let (old, Grower { twin, random, unknowns, .. }) = (roots(&grower), &mut grower);
        twin.inputs.truncate(1);
        twin.terms.is_verbatim = false;
        let pinned = random.choose_multiple(unknowns.iter(), 2);
        let rebuilt = twin.terms.rewrite(&old, |terms, term, operands| {
            let (node, pin) = (terms[term].clone(), pinned.iter().find(|word| word.term == term));
            let constant = pin.map(|word| terms.constant(node.width, word.values[0]));
            constant.or_else(|| (!operands.is_empty()).then(|| terms.build(node.op, operands, node.width)))
        });
        assert_agrees(&grower, &old.iter().map(|term| rebuilt[term]).collect::<Vec<_>>(), seed);
    }
}

#[test]
fn the_list_of_float_primitives_has_all_that_the_ops_use() {
    fn is_listed(expr: &Expr) -> bool {
        let is_new = |primitive| FLOAT_PRIMITIVES.iter().all(|it| !it.0.contains(&primitive));
        !matches!(expr.kind, ExprKind::Float(primitive, _) if is_new(primitive))
            && expr.operands().iter().all(is_listed)
    }
    // The rest are unknown functions, which have no values to keep.
    for (_, op) in egret_dialects::definitions().ops().filter(|(_, op)| !op.is_approximate()) {
        assert!([op.value()].into_iter().chain(op.poison()).all(is_listed), "{}", op.name());
    }
}
