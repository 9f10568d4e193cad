//! What the strategies that improve on a first answer are made of.
//!
//! Costs become integers, the graph is reduced and split into independent parts, and each part keeps
//! its best choice and a lower bound. A strategy works on the parts in any way and for any time, and
//! [`solve`], which is the place to start reading, puts them together.

mod bound;
mod branch;
mod cuts;
mod cycles;
mod fold;
mod graph;
mod local;
mod reduce;
mod regions;
mod relations;
mod scale;
#[cfg(feature = "cbc")]
pub(crate) mod solver;
#[cfg(test)]
mod tests;

use fastrand::Rng;

use self::branch::Search;
use self::graph::{Graph, Picks};
use self::local::Local;
use self::regions::Regions;
use self::scale::Scale;
use crate::check::ROUNDING;
use crate::{Answer, Budget, Problem};

/// A valid first answer, and the problem in integers.
struct Start {
    is_chosen: Vec<bool>,
    cost: f64,
    graph: Graph,
    scale: Scale,
}

impl Start {
    fn new(problem: &Problem, choices: &[Option<u32>], budget: &mut Budget) -> Option<Self> {
        let nodes = problem.check(choices).ok()?;
        let (cost, mut is_chosen) = (problem.dag_cost(&nodes), vec![false; problem.node_count()]);
        nodes.iter().for_each(|&node| is_chosen[node as usize] = true);
        // A huge cost often stands for "never", and would take all the precision. No better choice has
        // a node above `cost` plus all that can be saved; twice that leaves a margin for rounding.
        let ceiling = 2.0 * (cost.abs() - negative_costs(problem));
        let mut graph = Graph::of(problem, |node| problem.cost(node) <= ceiling)?;
        let scale = Scale::apply(problem, &mut graph)?;
        budget.spend(3 * problem.size());
        Some(Self { is_chosen, cost, graph, scale })
    }
}

/// Summed with the checker's care, since a plain sum of many drifts above a choice that has them all.
fn negative_costs(problem: &Problem) -> f64 {
    let nodes: Vec<u32> = problem.nodes().filter(|&node| problem.cost(node) < 0.0).collect();
    Some(problem.dag_cost(&nodes)).filter(|sum| sum.is_finite()).unwrap_or(f64::NEG_INFINITY)
}

fn descended(graph: &Graph, is_chosen: &[bool], budget: &mut Budget) -> Picks {
    let mut local = Local::near(graph, |origin| is_chosen[origin as usize]);
    local.descend(budget);
    local.picks()
}

/// The choices of `picks` and their cost, unless they are invalid.
fn priced(problem: &Problem, picks: &Picks) -> Option<(Vec<Option<u32>>, f64)> {
    let mut choices = vec![None; problem.class_count()];
    picks.origins.iter().for_each(|&node| choices[problem.class_of(node) as usize] = Some(node));
    let checked = problem.check(&choices);
    debug_assert!(checked.is_ok(), "a reduction lost a choice: {checked:?}");
    Some((choices, problem.dag_cost(&checked.ok()?)))
}

/// Improves `first` by local search alone.
pub(crate) fn polish(problem: &Problem, first: Vec<Option<u32>>, budget: &mut Budget) -> Vec<Option<u32>> {
    let Some(start) = Start::new(problem, &first, budget).filter(|_| !budget.is_spent()) else {
        return first;
    };
    let picks = descended(&start.graph, &start.is_chosen, budget);
    priced(problem, &picks).filter(|&(_, cost)| cost < start.cost).map_or(first, |(choices, _)| choices)
}

/// Reduces the problem, lets `improve` work on the parts that are left, and answers with `first` or better.
pub(crate) fn solve(
    problem: &Problem,
    first: Vec<Option<u32>>,
    budget: &mut Budget,
    improve: impl FnOnce(&mut [Part], &mut Budget),
) -> Answer {
    // Each stage takes a few passes whatever the budget, so none is begun once that is spent.
    let unproved = |first, lower_bound| Answer { lower_bound, ..Answer::new(first) };
    let start = (!budget.is_spent()).then(|| Start::new(problem, &first, budget)).flatten();
    let Some(Start { is_chosen, cost: first_cost, graph, scale }) = start.filter(|_| !budget.is_spent())
    else {
        return unproved(first, negative_costs(problem));
    };
    let mut picks = Picks::default();
    let Some(graph) = reduce::reduce(graph, &mut picks, budget) else { return Answer::new(first) };
    if budget.is_spent() && !graph.roots.is_empty() {
        return unproved(first, scale.to_real(picks.cost + graph.floor()));
    }
    let mut parts: Vec<Part> =
        graph.into_parts().into_iter().map(|it| Part::new(it, &is_chosen, budget)).collect();
    improve(&mut parts, budget);
    let bound = picks.cost + parts.iter().map(|part| part.search.bound()).sum::<i64>();
    parts.iter().for_each(|part| picks.add(&part.search.best));
    let Some((choices, cost)) = priced(problem, &picks) else { return Answer::new(first) };
    let is_closed = bound == picks.cost;
    let lower_bound = if is_closed && scale.is_exact { cost.min(first_cost) } else { scale.to_real(bound) };
    // Between sums of whole numbers, a gap is no rounding error, however small a share of them it is.
    let slack = if scale.is_whole { 0.0 } else { ROUNDING * cost.abs() };
    let optimal = is_closed && (scale.is_exact || cost - lower_bound <= slack);
    Answer { choices: if cost < first_cost { choices } else { first }, lower_bound, optimal }
}

/// A part of the reduced graph that shares nothing with the others.
pub(crate) struct Part {
    graph: Graph,
    search: Search,
    regions: Regions,
    random: Rng,
}

impl Part {
    fn new(graph: Graph, is_chosen: &[bool], budget: &mut Budget) -> Self {
        let search = Search::new(graph.clone(), descended(&graph, is_chosen, budget));
        Self { graph, search, regions: Regions::new(), random: Rng::with_seed(0) }
    }

    /// Whether its best choice is proved optimal.
    pub fn is_closed(&self) -> bool {
        self.search.is_closed()
    }

    pub fn size(&self) -> u64 {
        self.graph.size() as u64
    }

    /// Goes on with branch and bound.
    pub fn branch(&mut self, budget: &mut Budget) {
        self.search.run(budget);
    }

    /// Asks the solver. Returns whether it finished; if so, only rounded costs leave the part open.
    #[cfg(feature = "cbc")]
    pub fn ask_solver(&mut self, budget: &mut Budget) -> bool {
        self.is_closed() || !budget.is_spent() && solver::solve(&self.graph, &mut self.search, budget)
    }

    /// Looks for a cheaper choice by solving one region after another.
    pub fn revise(&mut self, budget: &mut Budget) {
        while !budget.is_spent() && !self.is_closed() {
            let best = self.search.best.clone();
            self.search.offer(self.regions.improve(&self.graph, best, &mut self.random, budget));
        }
    }

    /// Looks for a cheaper choice by annealing, in runs that get longer.
    pub fn anneal(&mut self, budget: &mut Budget) {
        if self.is_closed() || budget.is_spent() {
            return;
        }
        let mut local = Local::near(&self.graph, self.search.best.test());
        let mut sweeps = 4;
        while !budget.is_spent() && !self.is_closed() {
            local.anneal(sweeps, &mut self.random, &mut self.search.best, budget);
            sweeps += sweeps / 4;
        }
    }
}
