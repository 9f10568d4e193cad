//! Goals that must hold whatever an opponent chooses.
//!
//! The source of a rewrite may choose: a frozen poison, a NaN's bits. An input is a counterexample
//! only if the target is wrong for every such choice. So the goal is asked for some strategies of
//! the opponent at once. If it has a model, the opponent looks for a reply to that input, and the
//! reply, made as general as it can be, joins the strategies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Answer, Effort, Solver, smtlib};
use crate::term::{Evaluator, Model, Op, Term, Terms};

const MAX_STRATEGIES: usize = 200;

/// How many terms are tried in place of one chosen number.
const MAX_CANDIDATES: usize = 24;

/// An unknown that the opponent chooses.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub unknown: Term,
    /// Its first strategy, which depends on no choice.
    pub guess: Term,
}

#[derive(Clone, Default)]
pub(crate) struct Problem {
    /// The ways to win. One is enough.
    pub goals: Vec<Term>,
    pub choices: Vec<Choice>,
    /// Unknowns that are picked after the opponent has chosen.
    pub probes: Vec<Term>,
}

impl Problem {
    /// The problem for another solver, which should find it unsatisfiable if it has no model.
    pub fn script(&self, terms: &mut Terms) -> String {
        let (goal, universal) = (
            terms.any(self.goals.iter().copied()),
            self.choices.iter().map(|it| it.unknown).collect::<Vec<_>>(),
        );
        let chosen: Vec<Term> =
            terms.cone(&[goal]).into_iter().filter(|term| universal.contains(term)).collect();
        let late = |&probe: &Term| {
            let function = terms.fresh_symbol(crate::term::plain(terms.bits(probe)));
            (probe, terms.apply_symbol(function, &chosen))
        };
        let probes = self.probes.iter().map(late).collect();
        let goal = terms.substitute(goal, &probes);
        smtlib::script(terms, goal, &universal)
    }

    /// The goals in groups that share no choice and so can be decided apart.
    fn independent_goals(&self, terms: &mut Terms) -> Vec<Term> {
        if self.choices.is_empty() {
            return self.goals.clone();
        }
        let unknowns: FxHashSet<Term> = self.choices.iter().map(|choice| choice.unknown).collect();
        let mut groups: Vec<(Term, FxHashSet<Term>)> = Vec::new();
        for &goal in self.goals.iter().filter(|&&goal| goal != Term::FALSE) {
            let mut group = (
                goal,
                terms
                    .cone(&[goal])
                    .into_iter()
                    .filter(|term| unknowns.contains(term))
                    .collect::<FxHashSet<_>>(),
            );
            let own = group.1.clone();
            for (other, choices) in groups.extract_if(.., |other| !other.1.is_disjoint(&own)) {
                group.0 = terms.or(other, group.0);
                group.1.extend(choices);
            }
            groups.push(group);
        }
        groups.into_iter().map(|(goal, _)| goal).collect()
    }
}

impl Solver {
    /// Looks for a model that wins whatever is chosen. It has values for some choices, as an example.
    pub fn win(&mut self, terms: &mut Terms, problem: &Problem, effort: Effort) -> Answer {
        let (goals, mut seen) = (problem.independent_goals(terms), FxHashSet::from_iter([Term::FALSE]));
        let mut open: Vec<(usize, Term)> =
            goals.iter().copied().enumerate().filter(|&(_, goal)| seen.insert(goal)).collect();
        // A hard goal must not hide an easy counterexample to another.
        let first = (open.len() > 1 && effort > Effort(1) && !self.only_z3).then_some(Effort(1));
        for effort in first.into_iter().chain([effort]) {
            for (position, goal) in std::mem::take(&mut open) {
                self.family = (position, goals.len());
                match self.win_one(terms, problem, goal, effort) {
                    Answer::Impossible => {}
                    Answer::Unknown => open.push((position, goal)),
                    found => return found,
                }
            }
        }
        if open.is_empty() { Answer::Impossible } else { Answer::Unknown }
    }

    fn win_one(&mut self, terms: &mut Terms, problem: &Problem, goal: Term, effort: Effort) -> Answer {
        let cone = if problem.choices.is_empty() { Vec::new() } else { terms.cone(&[goal]) };
        let choices: Vec<&Choice> =
            problem.choices.iter().filter(|choice| cone.binary_search(&choice.unknown).is_ok()).collect();
        if choices.is_empty() {
            return self.find(terms, goal, effort);
        }
        let unknowns: Vec<Term> = choices.iter().map(|choice| choice.unknown).collect();
        let first: FxHashMap<Term, Term> =
            choices.iter().map(|choice| (choice.unknown, choice.guess)).collect();
        let (mut against_all, mut probed) = (terms.substitute(goal, &first), goal);
        for _ in 0..MAX_STRATEGIES {
            let mut model = match self.find(terms, against_all, effort) {
                Answer::Found(model) => model,
                other => return other,
            };
            let still_wins = fixed(terms, probed, &model, &unknowns);
            let loses = terms.not(still_wins);
            let reply = match self.find(terms, loses, effort) {
                Answer::Found(reply) => reply,
                Answer::Unknown => break,
                Answer::Impossible => {
                    for (unknown, guess) in
                        first.iter().filter_map(|(&it, &guess)| Some((terms.as_unknown(it)?, guess)))
                    {
                        model.set(unknown, model.evaluate(terms, guess));
                    }
                    return Answer::Found(model);
                }
            };
            let strategy = generalise(terms, probed, &choices, model, &reply, problem);
            let fresh_probes = problem
                .probes
                .iter()
                .map(|&probe| (probe, terms.fresh(crate::term::plain(terms.bits(probe)))))
                .collect();
            let again = terms.substitute(goal, &fresh_probes);
            probed = terms.or(probed, again);
            let against_it = terms.substitute(again, &strategy);
            against_all = terms.and(against_all, against_it);
        }
        Answer::Unknown
    }
}

/// `goal` with every symbol but the `free` ones as in `model`.
fn fixed(terms: &mut Terms, goal: Term, model: &Model, free: &[Term]) -> Term {
    let rebuilt = terms.rewrite(&[goal], |terms, term, operands| {
        let (&Op::Symbol(symbol), false) = (&terms[term].op, free.contains(&term)) else { return None };
        let width = terms.bits(term);
        if let Some(arguments) = operands.iter().map(|&it| terms.value(it).cloned()).collect() {
            return Some(terms.number(width, model.get(symbol, arguments).cloned().unwrap_or_default()));
        }
        let mut table: Vec<_> = model.entries.iter().filter(|entry| entry.0.0 == symbol).collect();
        table.sort_unstable();
        let zero = terms.int(width, 0);
        Some(table.into_iter().fold(zero, |otherwise, ((_, arguments), value)| {
            let is_here = operands.iter().zip(arguments).fold(Term::TRUE, |all, (&operand, argument)| {
                let argument = terms.number(terms.bits(operand), argument.clone());
                let is_same = terms.equal(operand, argument);
                terms.and(all, is_same)
            });
            let value = terms.number(width, value.clone());
            terms.ite(is_here, value, otherwise)
        }))
    });
    rebuilt[&goal]
}

/// A strategy that defeats `model`, as `reply` does. Where it can, it names a term and not a number.
fn generalise(
    terms: &mut Terms,
    goal: Term,
    choices: &[&Choice],
    mut model: Model,
    reply: &Model,
    problem: &Problem,
) -> FxHashMap<Term, Term> {
    let symbols: Vec<_> = choices.iter().filter_map(|choice| terms.as_unknown(choice.unknown)).collect();
    symbols
        .iter()
        .for_each(|&symbol| model.set(symbol, reply.get(symbol, Vec::new()).cloned().unwrap_or_default()));
    let guesses: Vec<Term> = choices.iter().map(|choice| choice.guess).collect();
    let mut evaluator = Evaluator::new(terms, &[&guesses[..], &[goal]].concat());
    let mut too_late: FxHashSet<Term> =
        choices.iter().map(|choice| choice.unknown).chain(problem.probes.iter().copied()).collect();
    let mut candidates = Vec::new();
    for &term in evaluator.cone() {
        if terms[term].operands.iter().any(|operand| too_late.contains(operand)) {
            too_late.insert(term);
        } else if !too_late.contains(&term) && terms.value(term).is_none() {
            candidates.push(term);
        }
    }
    let mut named = Vec::new();
    for (choice, &symbol) in choices.iter().zip(&symbols) {
        let alike =
            candidates.iter().rev().copied().filter(|&term| terms.bits(term) == terms.bits(choice.unknown));
        let number = evaluator.run(&model).value(choice.unknown).clone();
        let mut options: Vec<_> = [choice.guess]
            .into_iter()
            .chain(alike)
            .map(|term| (term, evaluator.value(term).clone()))
            .collect();
        options[1..].sort_by_key(|(_, value)| *value != number);
        let works = options.into_iter().take(MAX_CANDIDATES).find(|(_, value)| {
            model.set(symbol, value.clone());
            !evaluator.run(&model).value(goal).bit(0)
        });
        if works.is_none() {
            model.set(symbol, number.clone());
        }
        named.push((choice.unknown, works.map(|(term, _)| term), number));
    }
    let settle = |(unknown, term, number): (Term, Option<Term>, _)| {
        (unknown, term.unwrap_or_else(|| terms.number(terms.bits(unknown), number)))
    };
    named.into_iter().map(settle).collect()
}
