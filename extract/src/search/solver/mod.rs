//! A part as an integer program.
//!
//! Each node and each class has a variable that says whether it is used. Landmarks tighten the
//! relaxation. Cycles are allowed at first: each that turns up in a solution is forbidden by one more
//! row, until a solution has none. So every round's optimum is a lower bound, and the last is the optimum.

mod cbc;
mod library;

use fastrand::Rng;
use rustc_hash::FxHashSet;

pub(crate) use self::library::Cbc;
use self::library::{Column, Model, Solution};
use super::bound::Bound;
use super::branch::Search;
use super::cycles::Components;
use super::graph::Graph;
use super::local::Local;
use super::scale::common_divisor;
use crate::Budget;

/// The solver's tolerances of about 1e-7 cannot add up to a unit of costs this small. Larger ones are
/// rounded down to a coarser unit, so that what it proves is still a lower bound.
const MAX_COST: i64 = 1 << 16;

/// Landmarks come from this many rounds of the bound, and have at most so many entries for each of the graph's.
const LANDMARK_ROUNDS: usize = 4;
const LANDMARK_ROOM: usize = 4;

/// A larger graph is not given to the solver.
const MAX_SIZE: usize = 1 << 21;

struct Program<'a> {
    graph: &'a Graph,
    /// It has a column for each node, and then one for each class.
    model: Model,
    size: usize,
}

/// Gives `search` the choices and bounds that the solver finds for `graph`. Returns whether the solver
/// finished, which closes the search unless the costs had to be rounded.
pub(super) fn solve(graph: &Graph, search: &mut Search, budget: &mut Budget) -> bool {
    if graph.size() > MAX_SIZE {
        return false;
    }
    let step = common_divisor(graph).max(1);
    let unit =
        step * (graph.nodes.iter().map(|node| node.cost.abs() / step).fold(0, i64::max) / MAX_COST + 1);
    let mut program = Program::new(graph, unit);
    search.raise_bound(program.add_landmarks(budget));
    while !search.is_closed() {
        let cutoff = search.best.cost.div_euclid(unit) as f64 + 0.5;
        let run = (!budget.is_spent()).then(|| cbc::minimise(&program.model, program.size, cutoff, budget));
        let Some(Solution { values, least, .. }) = run.flatten() else { return false };
        let mut local =
            Local::guided(graph, |node| if values[node as usize] { 0 } else { 1 + graph.cost(node).max(0) });
        local.descend(budget);
        search.offer(local.picks());
        let cost: i64 = graph
            .all_nodes()
            .filter(|&it| values[it as usize])
            .map(|it| graph.cost(it).div_euclid(unit))
            .sum();
        if !least.is_some_and(|least| (least - cost as f64).abs() < 0.25 && least < cutoff) {
            return false;
        }
        search.raise_bound(cost * unit);
        if !program.forbid_cycles(&values) {
            break;
        }
    }
    true
}

impl<'a> Program<'a> {
    fn new(graph: &'a Graph, unit: i64) -> Self {
        let is_root = graph.root_marks();
        let nodes = graph
            .nodes
            .iter()
            .map(|node| Column { cost: node.cost.div_euclid(unit) as f64, ..Column::default() });
        let classes =
            graph.classes().map(|class| Column { is_required: is_root[class as usize], ..Column::default() });
        let model = Model { columns: nodes.chain(classes).collect(), rows: Vec::new() };
        let mut program = Self { graph, model, size: 0 };
        let may_gain = graph.has_negative_cost();
        for class in graph.classes() {
            program.add_row(graph.members(class), Some(class), 0.0, 0.0);
            if is_root[class as usize] {
                continue;
            }
            for users in graph.user_groups(class) {
                program.add_row(users.iter().copied(), Some(class), f64::NEG_INFINITY, 0.0);
            }
            // Or else a class that nothing uses could be chosen for its gain.
            if may_gain {
                program.add_row(graph.users[class].iter().copied(), Some(class), 0.0, f64::INFINITY);
            }
        }
        program
    }

    /// Bounds the sum of `nodes`, less `class`.
    fn add_row(&mut self, nodes: impl Iterator<Item = u32>, class: Option<u32>, least: f64, most: f64) {
        let row = self.model.rows.len() as i32;
        self.model.rows.push((least, most));
        let minus = class.map(|class| (self.graph.nodes.len() + class as usize, -1.0));
        for (column, weight) in nodes.map(|node| (node as usize, 1.0)).chain(minus) {
            let weights = &mut self.model.columns[column].weights;
            // A node that uses a class twice counts once.
            if weights.last().is_none_or(|last| last.0 != row) {
                weights.push((row, weight));
            }
            self.size += 1;
        }
    }

    /// Returns the lower bound that they prove by themselves.
    fn add_landmarks(&mut self, budget: &mut Budget) -> i64 {
        let mut best = i64::MIN;
        let (mut random, mut known) = (Rng::with_seed(0), FxHashSet::default());
        let (mut bound, room) =
            (Bound::new(self.graph, &mut random), self.size + LANDMARK_ROOM * self.graph.size());
        for _ in 0..LANDMARK_ROUNDS {
            bound.raise(i64::MAX, budget, |landmark| {
                let mut nodes = landmark.to_vec();
                nodes.sort_unstable();
                if self.size < room && known.insert(nodes) {
                    self.add_row(landmark.iter().copied(), None, 1.0, f64::INFINITY);
                }
            });
            best = best.max(bound.value());
            bound.relax(2, &mut random);
        }
        best
    }

    /// If a class of a cycle is used, so is a node of the cycle's classes that has no child among them.
    /// Returns whether `is_chosen` has a cycle.
    fn forbid_cycles(&mut self, is_chosen: &[bool]) -> bool {
        let (graph, mut chosen, size) = (self.graph, Graph::default(), self.size);
        for class in graph.classes() {
            for node in graph.members(class).filter(|&node| is_chosen[node as usize]) {
                chosen.add_node(node, 0, graph.children[node].iter().copied());
            }
            chosen.end_class();
        }
        let components = Components::new(&chosen);
        for cycle in components.members.iter().filter(|members| members.len() > 1) {
            let leaves = |&node: &u32| !graph.children[node].iter().any(|&it| components.joins(it, cycle[0]));
            let exits = cycle.iter().flat_map(|&class| graph.members(class)).filter(leaves);
            self.add_row(exits, Some(cycle[0]), 0.0, f64::INFINITY);
        }
        self.size > size
    }
}
