//! The procedures that give exact answers: the diagram, SAT, Z3 on bits, and the solver as a whole.

use egret_rules::Primitive::{self, Ite, Xor};
use egret_rules::{Arithmetic, Concrete, Domain, Format, Scalar};
use fastrand::Rng;

use super::goals::{Functions, for_each_goal};
use super::{ask_sat, ask_z3, deadline};
use crate::solve::{Answer, Effort, METHODS, Method, Problem, Solver, diagram, sat};
use crate::term::testing::{CORE, Grower, Twin, Word, float_operations, sample, sample_of, seeds};
use crate::term::{Op, Term, Terms, plain};

fn ask_diagram(terms: &Terms, goal: Term) -> Answer {
    diagram::decide(terms, goal, 10_000_000)
}

#[test]
fn the_diagram_decides_small_goals() {
    for_each_goal(400, Functions::None, |twin, goal| {
        goal.assert_decided(twin, ask_diagram(&twin.terms, goal.term))
    });
}

#[test]
fn a_diagram_that_runs_out_of_steps_does_not_answer() {
    let mut unknown = 0;
    for_each_goal(100, Functions::None, |twin, goal| {
        for steps in (0..12).map(|doubling| (1 << doubling) + goal.seed % 8 - 1) {
            match diagram::decide(&twin.terms, goal.term, steps) {
                Answer::Unknown => unknown += 1,
                answer => goal.assert_decided(twin, answer),
            }
        }
    });
    assert!(unknown > 100);
}

#[test]
fn sat_decides_small_goals() {
    for_each_goal(400, Functions::None, |twin, goal| {
        goal.assert_decided(twin, ask_sat(&twin.terms, goal.term))
    });
}

#[test]
fn sat_that_runs_out_of_conflicts_does_not_answer() {
    let mut unknown = 0;
    for_each_goal(200, Functions::None, |twin, goal| {
        match sat::decide(&twin.terms, goal.term, 1 + goal.seed % 3, deadline()) {
            Answer::Unknown => unknown += 1,
            answer => goal.assert_decided(twin, answer),
        }
    });
    assert!(unknown > 0);
}

#[test]
fn diagrams_with_hard_ops_forgotten_do_not_err() {
    let mut answered = 0;
    for_each_goal(200, Functions::None, |twin, goal| {
        let problem = Problem { goals: vec![Term::FALSE, goal.term], ..Problem::default() };
        let answer = Solver::new(deadline(), false).win_by_diagram(&mut twin.terms, &problem, Effort(0));
        if !matches!(answer, Answer::Unknown) {
            answered += 1;
            goal.assert_decided(twin, answer);
        }
    });
    assert!(answered > 150, "{answered}");
}

#[test]
fn z3_decides_small_goals() {
    for_each_goal(60, Functions::None, |twin, goal| {
        goal.assert_decided(twin, ask_z3(&twin.terms, goal.term))
    });
}

#[test]
fn the_solver_decides_small_goals() {
    for (functions, only_z3, count) in
        [(Functions::None, false, 200), (Functions::One, false, 200), (Functions::One, true, 20)]
    {
        for_each_goal(count, functions, |twin, goal| {
            let answer = Solver::new(deadline(), only_z3).find(&mut twin.terms, goal.term, Effort(5));
            goal.assert_decided(twin, answer);
        });
    }
}

/// Sampling and the diagram settle a small goal before any other method gets its turn.
#[test]
fn no_method_errs_on_its_own() {
    let mut answered = METHODS.map(|_| 0);
    for_each_goal(40, Functions::None, |twin, goal| {
        for (method, count) in METHODS.into_iter().zip(&mut answered) {
            let level = (goal.seed % 3) as u32;
            let answer = Solver::new(deadline(), false).attempt(&mut twin.terms, goal.term, method, level, 0);
            if !matches!(answer, Answer::Unknown) {
                *count += 1;
                goal.assert_decided(twin, answer);
            }
        }
    });
    // These goals have no floats.
    let is_idle = |(method, count): (&Method, &i32)| *count == 0 && !matches!(method, Method::Floats);
    assert!(!METHODS.iter().zip(&answered).any(is_idle), "{METHODS:?} answered {answered:?}");
}

/// A word that is `values[n]` where the selectors, lowest first, spell `n`.
fn selected(twin: &mut Twin, selectors: &[Word], width: u32, values: &[u128]) -> Word {
    let [rest @ .., top] = selectors else { return twin.constant(width, values[0]) };
    let (low, high) = values.split_at(values.len() / 2);
    let operands = [top.clone(), selected(twin, rest, width, high), selected(twin, rest, width, low)];
    twin.op(Ite, &operands)
}

/// Each operand is one of a few constants, so the whole circuit is built and still stays easy.
fn check_wide_primitives(rounds: u64, widths: &[u32], ask: fn(&Terms, Term) -> Answer) {
    let cases = CORE.into_iter().flat_map(|it| widths.iter().map(move |&width| (it, width)));
    for (number, (seed, (primitive, width))) in
        seeds(rounds).flat_map(|it| cases.clone().map(move |case| (it, case))).enumerate()
    {
        let mut grower = Grower::new(Twin::new(16), Scalar::BOOL, number as u64);
        grower.twin.terms.is_verbatim = true;
        let selectors: Vec<Word> = (0..4).map(|_| grower.add_counted(1)).collect();
        let Grower { twin, random, .. } = &mut grower;
        let operand = |position: usize| {
            let width = if primitive == Ite && position == 0 { 1 } else { width };
            // A constant operand has circuits of its own.
            let own = if seed % 3 == position as u64 + 1 { &[] } else { &selectors[position..position + 2] };
            selected(twin, own, width, &[(); 4].map(|()| sample(random, width)))
        };
        let operands: Vec<Word> = (0..primitive.arity()).map(operand).collect();
        let to = primitive.result_width(width).unwrap_or(128);
        let result = twin.apply(primitive, width, to, &operands);
        let expected = selected(twin, &selectors, to, &result.values);
        let (differs, agrees) =
            (twin.terms.differ(result.term, expected.term), twin.terms.equal(result.term, expected.term));
        let answers = [differs, agrees].map(|goal| ask(&twin.terms, goal));
        assert!(
            matches!(answers, [Answer::Impossible, Answer::Found(_)]),
            "{answers:?}:{}",
            twin.listing(result.term)
        );
    }
}

#[test]
fn the_diagram_computes_wide_primitives() {
    check_wide_primitives(6, &[7, 8, 33, 64, 128], ask_diagram);
}

#[test]
fn sat_computes_wide_primitives() {
    check_wide_primitives(3, &[7, 8, 33, 64], ask_sat);
}

/// A constant that verbatim terms do not see through, and Z3 does at once.
fn veiled(terms: &mut Terms, width: u32, value: u128) -> Term {
    let unknown = terms.unknown(&format!("veil {width}"), plain(width), &[]);
    let zero = terms.binary(Xor, unknown, unknown);
    terms.with(Xor, zero, value as i128)
}

/// Asks Z3 whether `op` gives other than `expected` for any of a batch of random operands.
fn assert_z3_computes(op: Op, from: &[Scalar], to: u32, expected: impl Fn(&[u128]) -> u128) {
    let (mut terms, mut cases) = (Terms::new(), Vec::new());
    terms.is_verbatim = true;
    for seed in seeds(24) {
        let mut random = Rng::with_seed(seed + 1000 * u64::from(to));
        let values: Vec<u128> = from.iter().map(|&scalar| sample_of(&mut random, scalar)).collect();
        let operands: Vec<Term> =
            from.iter().zip(&values).map(|(it, &bits)| veiled(&mut terms, it.width(), bits)).collect();
        let (result, expected) =
            (terms.build(op.clone(), &operands, to), terms.constant(to, expected(&values)));
        cases.push((terms.differ(result, expected), values));
    }
    let any = terms.any(cases.iter().map(|case| case.0));
    if !matches!(ask_z3(&terms, any), Answer::Impossible) {
        let wrong = cases.iter().find(|case| !matches!(ask_z3(&terms, case.0), Answer::Impossible));
        panic!("{op:?} of {from:?} at {:x?}", wrong.map(|case| &case.1));
    }
}

#[test]
fn z3_computes_wide_primitives() {
    for (primitive, width) in CORE.into_iter().flat_map(|it| [1, 33, 128].map(|width| (it, width))) {
        let mut from = vec![Scalar::Int(width as u16); primitive.arity()];
        from[0] = if primitive == Primitive::Ite { Scalar::BOOL } else { from[0] };
        let to = primitive.result_width(width).unwrap_or(128);
        assert_z3_computes(Op::Primitive(primitive), &from, to, |values| {
            Concrete.apply(primitive, width, to, values)
        });
    }
}

#[test]
fn z3_computes_floats() {
    for format in Format::ALL {
        // SMT-LIB has no such remainder.
        for (operation, from, to) in float_operations(format).into_iter().filter(|it| it.0 != Arithmetic::Rem)
        {
            let op = Op::Arithmetic(operation, from[0], to);
            assert_z3_computes(op, &from, to.width(), |values| operation.fold(from[0], to, values));
        }
        let replaced = |values: &[u128]| Concrete.replace_nan(format, values[0], values[1]);
        assert_z3_computes(Op::ReplaceNan(format), &[Scalar::Float(format); 2], format.width(), replaced);
    }
}

#[test]
fn circuits_replace_just_the_nans() {
    for (format, ask) in Format::ALL.into_iter().flat_map(|it| [ask_diagram, ask_sat].map(|ask| (it, ask))) {
        let (mut terms, width) = (Terms::new(), format.width());
        let [float, nan] = ["float", "nan"].map(|name| terms.unknown(name, plain(width), &[]));
        let (replaced, is_nan) = (terms.replace_nan(format, float, nan), terms.is_nan(format, float));
        let expected = terms.ite(is_nan, nan, float);
        let differs = terms.differ(replaced, expected);
        assert!(differs != Term::FALSE && matches!(ask(&terms, differs), Answer::Impossible), "{format}");
    }
}
