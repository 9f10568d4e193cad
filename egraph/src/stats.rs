//! Counts and times of optimising.

use std::collections::BTreeMap;
use std::time::Duration;

use egret_rules::ValueId;

use crate::dump::Dump;
use crate::explain::{Journal, Remark};
use crate::recording::Recording;

/// Why a saturation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stop {
    /// No rule had anything to add.
    Saturated,
    /// No rule had anything to add, but a search had been cut short.
    MatchLimit,
    /// [`crate::Limits::iterations`] was met.
    IterationLimit,
    /// [`crate::Limits::nodes`] was met.
    NodeLimit,
}

/// What optimising one function, or several, did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Functions that became cheaper, or that a directed rule changed.
    pub improved: usize,
    /// Their positions among the functions of their module that have a body.
    #[doc(hidden)]
    pub changed: Vec<usize>,
    /// Instructions before.
    pub before: usize,
    /// Instructions after.
    pub after: usize,
    /// The cost before, by the cost model.
    pub cost_before: f64,
    /// The cost after.
    pub cost_after: f64,
    /// How many functions ended for each reason.
    pub stops: BTreeMap<Stop, usize>,
    /// Rounds of matching.
    pub iterations: usize,
    /// E-nodes made.
    pub nodes: usize,
    /// Refinement edges made.
    #[doc(hidden)]
    pub edges: usize,
    /// Matches whose guards were checked.
    pub matches: usize,
    /// How often each rule added to a graph or rewrote in place, by its position among the engine's rules.
    pub applications: BTreeMap<usize, usize>,
    /// How often each change that is no rule was made, by its name.
    pub built_in: BTreeMap<&'static str, usize>,
    /// How often each rule on tensors added to a graph, by its name.
    #[doc(hidden)]
    pub tensor_rules: BTreeMap<String, usize>,
    /// The answers to [`crate::Questions`].
    pub remarks: Vec<Remark>,
    /// The graphs that [`crate::Engine::with_dumps`] asks for.
    #[doc(hidden)]
    pub dumps: Vec<Dump>,
    /// For [`crate::Engine::with_growth`], the e-nodes of first saturations at their start and after each round.
    #[doc(hidden)]
    pub growth: Vec<usize>,
    #[doc(hidden)]
    pub recordings: Vec<Recording>,
    pub(crate) journal: Option<Box<Journal>>,
    /// Time in saturation, summed over threads.
    pub saturation_time: Duration,
    /// Time in the search for smaller terms, summed over threads.
    #[doc(hidden)]
    pub search_time: Duration,
    /// Time in all the rest, summed over threads.
    #[doc(hidden)]
    pub placement_time: Duration,
    /// Time on the clock for a whole module, without parsing, verifying and printing it. Zero for one function.
    #[doc(hidden)]
    pub elapsed: Duration,
}

impl Stats {
    /// Records that the built-in change `name` replaced or removed an instruction.
    pub(crate) fn note(&mut self, value: ValueId, name: &'static str) {
        self.journal.iter_mut().for_each(|journal| journal.note(value, name));
        *self.built_in.entry(name).or_default() += 1;
    }

    /// A graph that is done keeps its size through the later rounds of the others.
    pub(crate) fn add_growth(&mut self, other: &[usize]) {
        let Some(last) = other.last() else { return };
        self.growth.resize(self.growth.len().max(other.len()), self.growth.last().copied().unwrap_or(0));
        self.growth.iter_mut().enumerate().for_each(|(round, sum)| *sum += other.get(round).unwrap_or(last));
    }

    /// Adds the figures of `other`.
    pub fn add(&mut self, other: &Self) {
        self.improved += other.improved;
        self.changed.extend(&other.changed);
        self.remarks.extend(other.remarks.iter().cloned());
        self.dumps.extend(other.dumps.iter().cloned());
        self.recordings.extend(other.recordings.iter().cloned());
        self.add_growth(&other.growth);
        self.cost_before += other.cost_before;
        self.cost_after += other.cost_after;
        self.before += other.before;
        self.after += other.after;
        self.iterations += other.iterations;
        self.nodes += other.nodes;
        self.edges += other.edges;
        self.matches += other.matches;
        self.saturation_time += other.saturation_time;
        self.elapsed += other.elapsed;
        self.search_time += other.search_time;
        self.placement_time += other.placement_time;
        other.built_in.iter().for_each(|(&name, count)| *self.built_in.entry(name).or_default() += count);
        for (name, count) in &other.tensor_rules {
            *self.tensor_rules.entry(name.clone()).or_default() += count;
        }
        other.stops.iter().for_each(|(&stop, count)| *self.stops.entry(stop).or_default() += count);
        other
            .applications
            .iter()
            .for_each(|(&rule, count)| *self.applications.entry(rule).or_default() += count);
    }
}
