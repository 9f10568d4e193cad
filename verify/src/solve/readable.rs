//! Makes a counterexample one that a person can check.

use egret_rules::Domain;
use egret_rules::Primitive::{Add, Ult};

use super::{Answer, Effort, Problem, Solver};
use crate::term::{Model, Op, Role, Term, Terms};

/// The floats that are asked for first, with either sign.
const PLAIN_FLOATS: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 0.5, 10.0, f64::INFINITY, f64::NAN];

/// A problem with more inputs is shown as it was found.
const MAX_INPUTS: usize = 48;

impl Solver {
    /// Another model of `problem`, in which as many inputs as possible are small and not poison.
    pub fn make_readable(&mut self, terms: &mut Terms, problem: &Problem, mut model: Model) -> Model {
        let is_input = |term: &Term| {
            let is_late =
                problem.probes.contains(term) || problem.choices.iter().any(|choice| choice.unknown == *term);
            terms.as_unknown(*term).is_some() && !is_late
        };
        let mut inputs: Vec<Term> = terms.cone(&problem.goals).into_iter().filter(is_input).collect();
        if inputs.len() > MAX_INPUTS {
            return model;
        }
        inputs.sort_by_key(|&input| terms.bits(input) > 1);
        let mut problem = problem.clone();
        let wishes: Vec<Vec<Term>> = inputs.into_iter().map(|input| wishes(terms, input)).collect();
        // First every input gets its most modest wish, and only then a keener one.
        for keenness in 0..3 {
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
    let ranges =
        [(128, 384), (8, 18), (0, 4)].into_iter().filter(|&(_, count)| width > 8 || count < 1 << width);
    let within = |(below, count)| {
        let moved = terms.with(Add, input, below);
        terms.with(Ult, moved, count)
    };
    ranges.map(within).collect()
}
