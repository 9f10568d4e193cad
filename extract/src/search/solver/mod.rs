//! A part as an integer program.
//!
//! Each node and each class has a variable that says whether it is used. Landmarks tighten the
//! relaxation. Cycles are allowed at first: each that turns up in a solution is forbidden by one more
//! row, until a solution has none. So every round's optimum is a lower bound, and the last is the optimum.

mod cbc;

use coin_cbc::{Col, Model};
use fastrand::Rng;
use rustc_hash::FxHashSet;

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
    model: Model,
    nodes: Vec<Col>,
    classes: Vec<Col>,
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
        let run =
            (!budget.is_spent()).then(|| cbc::minimise(program.model.clone(), program.size, cutoff, budget));
        let Some(cbc::Outcome { values, least, .. }) = run.flatten() else { return false };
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
        let mut model = Model::default();
        let nodes: Vec<Col> = graph.all_nodes().map(|_| model.add_binary()).collect();
        let classes: Vec<Col> = graph.classes().map(|_| model.add_binary()).collect();
        for (node, &column) in graph.nodes.iter().zip(&nodes) {
            model.set_obj_coeff(column, node.cost.div_euclid(unit) as f64);
        }
        graph.roots.iter().for_each(|&root| model.set_col_lower(classes[root as usize], 1.0));
        let mut program = Self { graph, model, nodes, classes, size: 0 };
        let (is_root, may_gain) = (graph.root_marks(), graph.has_negative_cost());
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
        let row = self.model.add_row();
        self.model.set_row_lower(row, least);
        self.model.set_row_upper(row, most);
        let plus = nodes.map(|node| (self.nodes[node as usize], 1.0));
        for (column, weight) in plus.chain(class.map(|class| (self.classes[class as usize], -1.0))) {
            self.model.set_weight(row, column, weight);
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
