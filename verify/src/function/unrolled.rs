//! Compares the sides on all paths that go round loops only so often. Only this finds counterexamples.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::compare::{Comparison, Failure, Obligation, probe};
use super::execute::{Executor, Plan, Stuck};
use super::memory::Histories;
use super::objects::Objects;
use super::pair::{Pair, Side};
use super::promises;
use super::state::{Behaviour, World};
use crate::solve::Problem;
use crate::term::{Evaluator, Model, Term, Terms};

pub(super) struct Unrolled<'a> {
    pub behaviours: [Behaviour<'a>; 2],
    pub objects: Objects,
    pub obligations: Vec<Obligation>,
    /// Whether a side goes round more often.
    pub overruns: Term,
    pub suspicions: Vec<(Term, String)>,
    assumptions: Term,
    /// That no two objects overlap. A proof can do without most of this; a counterexample cannot.
    layout: Term,
    /// Whether the source is defined.
    is_defined: Term,
}

impl<'t> World<'t> {
    pub fn new(terms: &'t mut Terms) -> Self {
        Self {
            writes_back: false,
            objects: Objects::new(terms),
            terms,
            histories: Histories::default(),
            versions: FxHashMap::default(),
            shared_locals: Vec::new(),
        }
    }
}

impl<'a> Unrolled<'a> {
    pub fn new(pair: &'a Pair<'a>, terms: &mut Terms, bound: u32, deadline: Instant) -> Result<Self, Stuck> {
        let mut world = World::new(terms);
        let mut source = Executor::run(pair, Side::Source, &mut world, Plan::Unroll(bound), deadline)?;
        let mut target = Executor::run(pair, Side::Target, &mut world, Plan::Unroll(bound), deadline)?;
        let mut comparison = Comparison::new(pair, &mut world);
        let (theirs, ours) = (source.segments.entry(0).or_default(), target.segments.entry(0).or_default());
        comparison.segments(theirs, ours);
        comparison.touches(theirs, ours);
        let obligations = comparison.obligations;
        let terms = &mut *world.terms;
        let (overruns, is_undefined) = (
            terms.any(source.overruns.iter().chain(&target.overruns).copied()),
            terms.any(theirs.faults.iter().copied()),
        );
        let overruns = terms.unless(overruns, is_undefined);
        let mut suspicions: Vec<_> =
            pair.general_suspicion().map(|reason| (Term::TRUE, reason)).into_iter().collect();
        suspicions.extend(source.suspicions.iter().chain(&target.suspicions).cloned());
        let globals = pair.source.function.globals.len() + pair.target.function.globals.len();
        let is_broken = promises::may_be_broken(terms, pair.source.function, &source, globals);
        suspicions.push((is_broken, "the source makes a promise about memory that has no model".to_owned()));
        for &(object, reached) in source.escapes.iter().chain(&target.escapes) {
            let mut ways: Vec<Term> =
                world.shared_locals.iter().map(|&shared| terms.equal(object, shared)).collect();
            let is_local = super::objects::is_local(terms, object);
            ways.push(terms.not(is_local));
            let is_matched = terms.any(ways);
            suspicions.push((
                terms.unless(reached, is_matched),
                "an object on the stack escapes that the other side has no match for".to_owned(),
            ));
        }
        let assumptions = world.objects.all_assumptions(terms);
        let (layout, is_defined) =
            (world.objects.lie_apart(terms, &source.intruders), terms.not(is_undefined));
        Ok(Self {
            behaviours: [source, target],
            objects: world.objects,
            obligations,
            overruns,
            suspicions,
            assumptions,
            layout,
            is_defined,
        })
    }

    fn problem(&self, terms: &mut Terms, goals: impl Iterator<Item = Term>, condition: Term) -> Problem {
        let condition = terms.and(condition, self.assumptions);
        let goals = goals.map(|goal| terms.and(goal, condition)).collect();
        Problem { goals, choices: self.behaviours[0].choices.clone(), probes: probe(terms).to_vec() }
    }

    /// Anything that stands in the way of a proof, within the bound or with it.
    pub fn any_failure(&self, terms: &mut Terms, counts_overruns: bool) -> Problem {
        let (is_within, beyond) = (terms.not(self.overruns), counts_overruns.then_some(self.overruns));
        let goals: Vec<Term> =
            self.obligations.iter().map(|obligation| terms.and(obligation.goal, is_within)).collect();
        self.problem(terms, goals.into_iter().chain(beyond), Term::TRUE)
    }

    /// Where a doubt holds, any other failure may only follow from it.
    fn doubts(&self) -> impl Iterator<Item = (Term, &String)> {
        let doubts = self.obligations.iter().filter_map(|it| {
            if let Failure::Doubt(reason) = &it.failure { Some((it.goal, reason)) } else { None }
        });
        doubts.chain(self.suspicions.iter().map(|(when, reason)| (*when, reason)))
    }

    /// Why the failure that `model` shows is not beyond doubt.
    pub fn doubt(&self, terms: &Terms, model: &Model) -> Option<String> {
        let mut evaluator =
            Evaluator::new(terms, &self.doubts().map(|it| it.0).chain([self.layout]).collect::<Vec<_>>());
        evaluator.run(model);
        let overlap = (!evaluator.value(self.layout).bit(0))
            .then(|| "it goes wrong only if objects overlap".to_owned());
        self.doubts()
            .find(|(when, _)| evaluator.value(*when).bit(0))
            .map(|(_, reason)| reason.clone())
            .or(overlap)
    }

    /// An execution in which the source is defined.
    pub fn any_execution(&self, terms: &mut Terms) -> Term {
        terms.and(self.is_defined, self.assumptions)
    }

    /// A failure that is beyond doubt.
    pub fn certain_failure(&self, terms: &mut Terms) -> Problem {
        let is_suspect = terms.any(self.doubts().map(|(when, _)| when).chain([self.overruns]));
        let (certain, is_clear) = (
            self.obligations.iter().filter(|it| !matches!(it.failure, Failure::Doubt(_))),
            terms.unless(self.layout, is_suspect),
        );
        self.problem(terms, certain.map(|obligation| obligation.goal), is_clear)
    }
}
