//! Applies rules in rounds until nothing changes or a limit is met.

mod scheduled;

use egret_rules::{Library, ProvedRule};

use crate::apply::apply;
use crate::graph::{Changes, Graph};
use crate::matcher::{Match, Matcher, search};
use crate::stats::{Stats, Stop};
pub(crate) use scheduled::Scheduled;

/// By default a graph may grow by this many nodes for each that it starts with…
const NODES_PER_NODE: usize = 8;

/// …and by this many besides, so that a small function is not starved.
const BASE_NODES: usize = 1500;

/// A round collects at most this many matches for each node that the graph may have.
const MATCHES_PER_NODE: usize = 16;

/// By default a graph gets this many rounds…
const ROUNDS: usize = 10;

/// …but no more than this many once it has had [`FEW_MATCHES`]. Later rounds would be half of all matches,
/// in a few classes, and it gains as much to start again from the simplified function.
const ROUNDS_IF_BUSY: usize = 4;
const FEW_MATCHES: usize = 2000;

/// How often the collapsing rules may run before the others have their turn.
const COLLAPSES_PER_ROUND: usize = 4;

/// Budgets for one saturation. They count work and not time, so results are repeatable.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// Rounds of matching and applying. The default is fewer for a graph with many matches.
    pub iterations: Option<usize>,
    /// Nodes in the graph. The default is in proportion to the function.
    pub nodes: Option<usize>,
}

impl Limits {
    /// For the islands of a function, and for what they leave of it. It takes three rounds to turn a comparison
    /// into an interval, move that through a cast, and turn it back.
    pub(crate) const HURRIED: Self = Self { iterations: Some(3), nodes: None };
}

/// The rules, in the two groups that take turns.
pub(crate) struct Matchers<'a> {
    /// Those whose right side is a variable or a literal. They only shrink what there is to match.
    pub collapsing: Matcher<'a>,
    pub growing: Matcher<'a>,
}

impl<'a> Matchers<'a> {
    /// Each rule comes with its position among the engine's.
    pub fn new(library: &'a Library, rules: Vec<(usize, ProvedRule<'a>)>) -> Self {
        let grows = |(_, proved): &(usize, ProvedRule)| proved.rule().outline().result.is_some();
        let (growing, collapsing): (Vec<_>, Vec<_>) = rules.into_iter().partition(grows);
        Self { collapsing: Matcher::new(library, collapsing), growing: Matcher::new(library, growing) }
    }
}

/// Without a scheduler, every match is applied as soon as it is found. `watch` sees the graph before each
/// round, and at the end.
pub(crate) fn saturate(
    graph: &mut Graph,
    matchers: &Matchers,
    limits: Limits,
    scheduled: Option<Scheduled>,
    stats: &mut Stats,
    watch: &mut dyn FnMut(&Graph),
) -> Stop {
    let node_limit = limits.nodes.unwrap_or(BASE_NODES + (NODES_PER_NODE + 1) * graph.size());
    let mut run = Run { graph, stats, scheduled, node_limit, truncated: false };
    run.graph.rebuild();
    let limit_met = run.rounds(matchers, limits.iterations, watch).err();
    watch(run.graph);
    limit_met.unwrap_or(if run.truncated { Stop::MatchLimit } else { Stop::Saturated })
}

struct Run<'a, 'g, 's> {
    graph: &'a mut Graph<'g>,
    stats: &'a mut Stats,
    scheduled: Option<Scheduled<'s>>,
    node_limit: usize,
    truncated: bool,
}

impl Run<'_, '_, '_> {
    /// Growing rules leave much that collapses at once, such as `x + 0`. Clearing it away first
    /// keeps the next round from building on it.
    fn rounds(
        &mut self,
        matchers: &Matchers,
        limit: Option<usize>,
        watch: &mut dyn FnMut(&Graph),
    ) -> Result<(), Stop> {
        let (iterations, matches_before) = (limit.unwrap_or(ROUNDS), self.stats.matches);
        if iterations == 0 && !self.graph.changes.is_empty() {
            return Err(Stop::IterationLimit);
        }
        for round in 0..=iterations {
            let is_idle = self.graph.changes.is_empty();
            let has_backlog = self.scheduled.as_mut().is_some_and(|it| it.begin_round(round, is_idle));
            if is_idle && !has_backlog {
                return Ok(());
            }
            watch(self.graph);
            let mut all_changes = Changes::default();
            for _ in 0..COLLAPSES_PER_ROUND {
                let changes = std::mem::take(&mut self.graph.changes);
                self.step(&matchers.collapsing, &changes)?;
                all_changes.append(changes);
                if self.graph.changes.is_empty() {
                    break;
                }
            }
            let is_busy = limit.is_none() && self.stats.matches - matches_before > FEW_MATCHES;
            if round == iterations || is_busy && round >= ROUNDS_IF_BUSY {
                break;
            }
            self.stats.iterations += 1;
            self.step(&matchers.growing, &all_changes)?;
        }
        Err(Stop::IterationLimit)
    }

    fn step(&mut self, matcher: &Matcher, changes: &Changes) -> Result<(), Stop> {
        let graph = &mut *self.graph;
        let match_limit = self.node_limit.saturating_mul(MATCHES_PER_NODE).max(1);
        let mut found = search(matcher, graph, changes, match_limit);
        if let Some(scheduled) = &mut self.scheduled {
            scheduled.sift(matcher, &mut found, match_limit);
        }
        self.truncated |= found.truncated;
        self.stats.matches += found.matches.len();
        let outcome = found.matches.iter().try_for_each(|&Match { rule, registers, exact }| {
            let compiled = &matcher.rules[rule as usize];
            let registers = &found.registers[registers as usize..][..compiled.terms.len()];
            if graph.size() >= self.node_limit {
                return Err(Stop::NodeLimit);
            }
            let is_new = graph.class(registers[0].0).shortcut.is_none()
                && match &self.scheduled {
                    Some(scheduled) => scheduled.apply(graph, compiled, registers, exact),
                    None => apply(graph, compiled, registers, exact),
                };
            if is_new {
                *self.stats.applications.entry(compiled.number).or_default() += 1;
            }
            Ok(())
        });
        graph.rebuild();
        outcome
    }
}
