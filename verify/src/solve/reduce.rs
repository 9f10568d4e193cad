//! Turns a goal into a simpler one that is satisfiable exactly when it is.

use egret_rules::Primitive::{Add, Eq, Not, Sub, Xor};
use rustc_hash::FxHashMap;

use crate::term::{Evaluator, Model, Op, Symbol, Term, Terms};

/// Each round of propagation builds the goal anew, so their number is bounded.
const MAX_ROUNDS: usize = 12;

const MAX_PAIRS: usize = 100_000;

/// What a reduction took out of a goal.
#[derive(Default)]
pub(super) struct Removed {
    /// A symbol, its arguments and its value. Each is in terms of what was left after it.
    definitions: Vec<(Symbol, Vec<Term>, Term)>,
}

impl Removed {
    /// Makes a model of the reduced goal one of the original.
    pub fn restore(&self, terms: &Terms, model: &mut Model) {
        for (symbol, arguments, value) in self.definitions.iter().rev() {
            let mut evaluator = Evaluator::new(terms, &[&arguments[..], &[*value]].concat());
            evaluator.run(model);
            let arguments = arguments.iter().map(|&argument| evaluator.value(argument).clone()).collect();
            model.entries.insert((*symbol, arguments), evaluator.value(*value).clone());
        }
    }
}

/// Whether [`without_functions`], which compares each two uses of a function, would take too long.
pub(super) fn has_too_many_uses(terms: &Terms, goal: Term) -> bool {
    let mut uses: FxHashMap<Symbol, usize> = FxHashMap::default();
    for term in terms.cone(&[goal]) {
        if let (Op::Symbol(symbol), [_, ..]) = (&terms[term].op, &terms[term].operands[..]) {
            *uses.entry(*symbol).or_default() += 1;
        }
    }
    uses.values().map(|count| count * count / 2).sum::<usize>() > MAX_PAIRS
}

/// Replaces each use of an unknown function by the result of an earlier use with equal arguments,
/// or else by a new unknown.
pub(super) fn without_functions(terms: &mut Terms, goal: Term, removed: &mut Removed) -> Term {
    let mut uses: FxHashMap<Symbol, Vec<(Vec<Term>, Term)>> = FxHashMap::default();
    let rebuilt = terms.rewrite(&[goal], |terms, term, arguments| {
        let (Op::Symbol(symbol), [_, ..]) = (&terms[term].op, arguments) else { return None };
        let (symbol, earlier) = (*symbol, uses.entry(*symbol).or_default());
        let own = terms.fresh(terms.role(symbol));
        let value = earlier.iter().rev().fold(own, |otherwise, (theirs, result)| {
            let pairs: Vec<Term> =
                arguments.iter().zip(theirs).map(|(&a, &b)| are_equal(terms, a, b)).collect();
            let is_same = terms.all(pairs);
            terms.ite(is_same, *result, otherwise)
        });
        earlier.push((arguments.to_vec(), own));
        removed.definitions.push((symbol, arguments.to_vec(), value));
        Some(value)
    });
    rebuilt[&goal]
}

/// Arguments are often addresses, a few bytes apart.
fn are_equal(terms: &mut Terms, a: Term, b: Term) -> Term {
    let offset = |term: Term| terms.operands_of::<2>(term, Add).filter(|sum| terms.value(sum[1]).is_some());
    let bases = [a, b].map(|term| offset(term).map_or(term, |sum| sum[0]));
    if bases == [a, b] {
        return terms.equal(a, b);
    }
    let distance = if bases[0] < bases[1] { terms.distance(b, a) } else { terms.distance(a, b) };
    terms.with(Eq, distance, 0)
}

/// Uses each conjunct of `goal` in the others, and solves those that give an unknown's value.
pub(super) fn propagate(terms: &mut Terms, mut goal: Term, removed: &mut Removed) -> Term {
    for _ in 0..MAX_ROUNDS {
        let literals = terms.literals(goal, true);
        let solved = solve_some(terms, &literals);
        let next = if solved.is_empty() {
            use_in_each_other(terms, &literals)
        } else {
            let definitions = solved
                .iter()
                .filter_map(|&(unknown, value)| Some((terms.as_unknown(unknown)?, Vec::new(), value)));
            removed.definitions.extend(definitions);
            terms.substitute(goal, &solved.into_iter().collect())
        };
        if next == goal || next <= Term::TRUE {
            return next;
        }
        goal = next;
    }
    goal
}

/// Unknowns with their values: all that are constants, or else one that is not.
fn solve_some(terms: &mut Terms, literals: &[(Term, bool)]) -> Vec<(Term, Term)> {
    let mut solved: Vec<(Term, Term)> = Vec::new();
    for &(term, wanted) in literals {
        let truth = if wanted { Term::TRUE } else { Term::FALSE };
        let sides = terms.operands_of(term, Eq).filter(|_| wanted).unwrap_or([term, truth]);
        solved.extend(isolate(terms, sides[0], sides[1]).or_else(|| isolate(terms, sides[1], sides[0])));
    }
    match solved.iter().any(|&(_, value)| terms.value(value).is_some()) {
        true => solved.retain(|&(_, value)| terms.value(value).is_some()),
        false => solved.truncate(1),
    }
    solved.sort_unstable();
    solved.dedup_by_key(|&mut (unknown, _)| unknown);
    solved
}

/// Solves `side = other` for an unknown that occurs once, in `side` or directly below it.
fn isolate(terms: &mut Terms, side: Term, other: Term) -> Option<(Term, Term)> {
    let node = terms[side].clone();
    let is_unknown = |term| terms.as_unknown(term).is_some();
    let (unknown, value) = match (node.op, &node.operands[..]) {
        _ if is_unknown(side) => (side, other),
        (Op::Primitive(Not), &[inner]) if is_unknown(inner) => (inner, terms.not(other)),
        (Op::Primitive(Sub), &[a, b]) if is_unknown(a) => (a, terms.binary(Add, other, b)),
        (Op::Primitive(Sub), &[a, b]) if is_unknown(b) => (b, terms.binary(Sub, a, other)),
        (Op::Primitive(primitive @ (Add | Xor)), &[a, b]) if is_unknown(a) || is_unknown(b) => {
            let (unknown, rest) = if is_unknown(b) { (b, a) } else { (a, b) };
            (unknown, terms.binary(if primitive == Add { Sub } else { Xor }, other, rest))
        }
        _ => return None,
    };
    terms.cone(&[value]).binary_search(&unknown).is_err().then_some((unknown, value))
}

/// A conjunct is taken as given only in those that contain it, so none is used to justify itself.
fn use_in_each_other(terms: &mut Terms, literals: &[(Term, bool)]) -> Term {
    let given: FxHashMap<Term, bool> = literals.iter().copied().collect();
    let roots: Vec<Term> = literals.iter().map(|literal| literal.0).collect();
    let mut on_its_own = FxHashMap::default();
    terms.rewrite(&roots, |terms, term, operands| {
        let wanted = *given.get(&term)?;
        on_its_own.insert(term, terms.with_operands(term, operands));
        Some(if wanted { Term::TRUE } else { Term::FALSE })
    });
    let conjuncts: Vec<Term> =
        literals.iter().map(|(term, wanted)| terms.literal((on_its_own[term], *wanted))).collect();
    terms.all(conjuncts)
}
