//! Makes a counterexample one that a person can check.

use std::time::{Duration, Instant};

use egret_rules::Primitive::{Add, And, Eq, Ult};
use egret_rules::{Domain, Scalar};

use super::{Answer, Effort, Problem, Solver};
use crate::term::{Model, Op, Role, Term, Terms};

/// The floats that are asked for first, with either sign.
const PLAIN_FLOATS: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 0.5, 10.0, f64::INFINITY, f64::NAN];

/// Any more inputs keep the values that they were found with.
const MAX_INPUTS: usize = 160;

const TIME: Duration = Duration::from_secs(2);

impl Solver {
    /// Another model of `problem`, in which as many inputs as possible are small and not poison.
    pub fn make_readable(&mut self, terms: &mut Terms, problem: &Problem, mut model: Model) -> Model {
        let is_chosen = |term: &Term| problem.choices.iter().any(|choice| choice.unknown == *term);
        let is_input = |term: &Term| {
            matches!(terms[*term].op, Op::Symbol(_)) && terms.cone(&[*term]).iter().all(|it| !is_chosen(it))
        };
        let mut inputs: Vec<Term> = terms.cone(&problem.goals).into_iter().filter(is_input).collect();
        inputs.sort_by_key(|&input| (!terms[input].operands.is_empty(), terms.bits(input) > 1));
        inputs.truncate(MAX_INPUTS);
        let (mut problem, deadline) = (problem.clone(), self.deadline);
        self.deadline = deadline.min(Instant::now() + TIME);
        let wishes: Vec<Vec<Term>> = inputs.into_iter().map(|input| wishes(terms, input)).collect();
        // First every input gets its most modest wish, and only then a keener one.
        for keenness in 0..5 {
            for &wish in wishes.iter().filter_map(|wishes| wishes.get(keenness)) {
                let narrowed = Problem {
                    goals: problem.goals.iter().map(|&goal| terms.and(goal, wish)).collect(),
                    ..problem.clone()
                };
                if !model.satisfies(terms, wish) {
                    let Answer::Found(better) = self.win(terms, &narrowed, Effort(1)) else { continue };
                    model = better;
                }
                problem = narrowed;
            }
        }
        self.deadline = deadline;
        model
    }
}

fn wishes(terms: &mut Terms, input: Term) -> Vec<Term> {
    let (Op::Symbol(symbol), width) = (&terms[input].op, terms.bits(input)) else { return Vec::new() };
    let Role::Value(scalar) = terms.role(*symbol) else { return vec![terms.not(input)] };
    if let Some(format) = scalar.format() {
        let size = terms.magnitude(format, input);
        let options = PLAIN_FLOATS.map(|float| {
            let bits = terms.constant(width, format.encode(float) & !format.sign());
            terms.equal(size, bits)
        });
        let is_negative = terms.is_negative(input);
        return vec![terms.any(options), terms.any(options[..6].to_vec()), terms.not(is_negative)];
    }
    if scalar == Scalar::Pointer {
        let low = terms.with(And, input, 15);
        return vec![terms.with(Ult, input, 0x400), terms.with(Eq, low, 0)];
    }
    let ranges = [(128, 384), (8, 18), (0, 10), (0, 3), (0, 2)].into_iter();
    let within = |(below, count)| {
        if width <= 8 && count >= 1 << width {
            return Term::TRUE;
        }
        let moved = terms.with(Add, input, below);
        terms.with(Ult, moved, count)
    };
    ranges.map(within).collect()
}
