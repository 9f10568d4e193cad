//! The encoding in the integers may allow too much, but never too little.

use egret_rules::Primitive::{self, *};
use egret_rules::{Domain, Format, Scalar, signed};

use super::deadline;
use super::goals::{Functions, for_each_goal};
use crate::solve::Answer;
use crate::solve::integers::{self, LEAST_SYMBOLIC, Reading};
use crate::solve::smtlib::symbol_name;
use crate::solve::z3::{self, Theory};
use crate::term::testing::{CORE, Grower, Twin, Word, seeds};
use crate::term::{Number, STAND_IN, Term};

const READINGS: [Reading; 2] = [Reading::Unsigned, Reading::Signed];

/// Whether Z3 rules out `goal` with the `pinned` unknowns as at `input`. `None` if it has no encoding.
fn is_ruled_out(twin: &Twin, goal: Term, reading: Reading, pinned: &[Word], input: usize) -> Option<bool> {
    let (mut script, cone) = (integers::script(&twin.terms, goal, reading)?, twin.terms.cone(&[goal]));
    for word in pinned.iter().filter(|word| cone.contains(&word.term)) {
        let (name, value) = (symbol_name(twin.terms.as_unknown(word.term)?), word.values[input]);
        let as_signed = signed(value, twin.actual(twin.bits(word)));
        let is_negative = reading == Reading::Signed && as_signed < 0;
        let number =
            if is_negative { format!("(- {})", as_signed.unsigned_abs()) } else { value.to_string() };
        script += &format!("(assert (= {name} {number}))\n");
    }
    if cone.iter().any(|&term| twin.terms.bits(term) >= STAND_IN) {
        let width = twin.stand_ins[0];
        script +=
            &format!("(assert (= bits {width})) (assert (= half {}))\n", Number::from(1u8) << (width - 1));
    }
    let answer = z3::decide(&twin.terms, goal, Theory::Integers, &script, 100_000, deadline());
    Some(matches!(answer, Answer::Impossible))
}

/// The truth that `word` has the value that it has. That is a new unknown, since the constants of a
/// stand-in width are small.
fn has_its_value(grower: &mut Grower, word: &Word) -> Term {
    let width = grower.twin.bits(word);
    if width == 1 {
        // As a literal, so that the encoding can rely on a product not overflowing.
        return grower.twin.terms.literal((word.term, word.values[0] == 1));
    }
    let value = grower.twin.unknown(Scalar::Int(width as u16), |input| word.values[input]);
    grower.unknowns.push(value.clone());
    grower.twin.terms.equal(word.term, value.term)
}

#[test]
fn no_small_goal_with_a_model_is_ruled_out() {
    let mut ruled_out = 0;
    for_each_goal(50, Functions::None, |twin, goal| {
        for reading in READINGS {
            if is_ruled_out(twin, goal.term, reading, &[], 0).unwrap() {
                assert!(!goal.is_satisfiable(), "{}", goal.describe(twin));
                ruled_out += 1;
            }
        }
    });
    assert!(ruled_out > 40, "{ruled_out}");
}

/// Grows words on one input, and checks that the encoding lets them all have their values.
fn assert_allows_values(
    mut grower: Grower,
    main: Scalar,
    seed: u64,
    grow: impl Fn(&mut Grower) -> Vec<Word>,
) -> bool {
    for scalar in [main, main, Scalar::BOOL] {
        grower.add_sampled(scalar);
    }
    let mut truths: Vec<Term> =
        grow(&mut grower).iter().map(|word| has_its_value(&mut grower, word)).collect();
    truths.retain(|&truth| integers::script(&grower.twin.terms, truth, Reading::Unsigned).is_some());
    let (goal, Grower { twin, unknowns, .. }) = (grower.twin.terms.all(truths.iter().copied()), &grower);
    let reading = READINGS[seed as usize % 2];
    let fails = |truth| is_ruled_out(twin, truth, reading, unknowns, 0).unwrap();
    if fails(goal) {
        let culprit = truths.into_iter().find(|&truth| fails(truth)).unwrap_or(goal);
        panic!("seed {seed}, widths {:?}, at {:?}:{}", twin.stand_ins, twin.inputs[0], twin.listing(culprit));
    }
    goal != Term::TRUE
}

fn random_words(grower: &mut Grower) -> Vec<Word> {
    for _ in 0..5 {
        grower.grow();
    }
    grower.words.iter().map(|it| it.1.clone()).collect()
}

fn each_primitive(grower: &mut Grower) -> Vec<Word> {
    let [a, b, condition] = [0, 1, 2].map(|position| grower.unknowns[position].clone());
    let (width, twin) = (grower.twin.bits(&a), &mut grower.twin);
    let apply = |primitive: Primitive| match primitive {
        Ite => twin.op(Ite, &[condition.clone(), a.clone(), b.clone()]),
        Sext => twin.apply(Sext, width, 128, std::slice::from_ref(&a)),
        _ => twin.op(primitive, &[a.clone(), b.clone()][..primitive.arity()]),
    };
    CORE.map(apply).to_vec()
}

#[test]
fn true_values_are_allowed_at_fixed_widths() {
    for (seed, grow) in seeds(80).flat_map(|seed| [random_words, each_primitive].map(|grow| (seed, grow))) {
        let integer = [1, 2, 3, 8, 33, 64, 128].get(seed as usize / 2 % 8);
        let main = integer.map_or(Scalar::Float(Format::Half), |&width| Scalar::Int(width));
        let mut grower = Grower::new(Twin::new(1), main, seed);
        grower.twin.terms.is_verbatim = seed % 3 == 0;
        assert_allows_values(grower, main, seed, grow);
    }
}

#[test]
fn true_values_are_allowed_at_a_stand_in_width() {
    let mut encoded = 0;
    for (seed, grow) in seeds(80).flat_map(|seed| [random_words, each_primitive].map(|grow| (seed, grow))) {
        let main = Scalar::Int(STAND_IN as u16);
        let mut grower = Grower::new(Twin::new(1), main, seed);
        grower.twin.stand_ins = vec![[LEAST_SYMBOLIC, LEAST_SYMBOLIC + 1, 33, 64, 128][seed as usize % 5]];
        encoded += u32::from(assert_allows_values(grower, main, seed, grow));
    }
    assert!(encoded > 140, "{encoded}");
}

#[test]
fn arithmetic_allows_no_other_value() {
    let exact = [Not, Add, Sub, Mul, Udiv, Urem, Sdiv, Srem, Eq, Ult, Slt, UmulOverflows, SmulOverflows];
    for (seed, primitive) in seeds(4).flat_map(|seed| exact.map(|primitive| (seed, primitive))) {
        let main = Scalar::Int(if seed % 4 < 2 { 64 } else { STAND_IN as u16 });
        let mut grower = Grower::new(Twin::new(1), main, seed * 100 + primitive as u64);
        grower.twin.stand_ins = vec![33];
        let operands: Vec<Word> = (0..primitive.arity()).map(|_| grower.add_sampled(main)).collect();
        let result = grower.twin.op(primitive, &operands);
        let is_right = has_its_value(&mut grower, &result);
        let (goal, reading) = (grower.twin.terms.not(is_right), READINGS[seed as usize % 2]);
        let answer = is_ruled_out(&grower.twin, goal, reading, &grower.unknowns, 0);
        assert_eq!(answer, Some(true), "{primitive:?}, seed {seed}");
    }
}
