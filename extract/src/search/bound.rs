//! A lower bound from landmarks, and the nodes that it rules out.
//!
//! Each landmark is paid an amount out of the costs of all its nodes. A choice uses a node of each, so
//! it costs at least the sum of the amounts, plus what is left of its own nodes' costs. That stays true
//! when all amounts shrink by one factor, which frees costs for landmarks that use them better.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;

use super::cuts::Cutter;
use super::graph::Graph;
use super::scale::{BITS, common_divisor};
use crate::Budget;

/// Amounts are counted in fractions of a cost, of at most so many bits.
const FRACTION_BITS: i32 = 10;

pub(super) struct Bound<'a> {
    graph: &'a Graph,
    cutter: Cutter<'a>,
    /// The sum of the amounts.
    paid: i64,
    /// Costs are shifted left by this.
    shift: u32,
    floor: i64,
    /// Every choice costs a multiple of this.
    step: i64,
}

impl<'a> Bound<'a> {
    /// A bound without landmarks.
    pub fn new(graph: &'a Graph, random: &mut Rng) -> Self {
        let shift = (BITS - 1 - graph.magnitude().max(1).ilog2() as i32).clamp(0, FRACTION_BITS) as u32;
        let cutter =
            Cutter::new(graph, graph.nodes.iter().map(|it| it.cost.max(0) << shift).collect(), random);
        Self { graph, cutter, paid: 0, shift, floor: graph.floor(), step: common_divisor(graph).max(1) }
    }

    /// No choice costs less.
    pub fn value(&self) -> i64 {
        let step = self.step << self.shift;
        self.floor + (self.paid + step - 1) / step * self.step
    }

    /// The bound with its fraction, which shows progress that [`Self::value`] hides.
    pub fn unrounded(&self) -> f64 {
        self.floor as f64 + self.paid as f64 / f64::from(1 << self.shift)
    }

    /// Adds landmarks, and shows each to `watch`, until none is left or the bound reaches `goal`.
    pub fn raise(&mut self, goal: i64, budget: &mut Budget, mut watch: impl FnMut(&[u32])) {
        let mut cut = Vec::new();
        while self.value() < goal
            && !budget.is_spent()
            && let Some(amount) = self.cutter.next(&mut cut, budget)
        {
            self.paid += amount;
            watch(&cut);
        }
    }

    /// Takes back one part in `parts` of all amounts.
    pub fn relax(&mut self, parts: i64, random: &mut Rng) {
        let rest =
            |node| self.rest(node) + ((self.graph.cost(node).max(0) << self.shift) - self.rest(node)) / parts;
        self.cutter = Cutter::new(self.graph, self.graph.all_nodes().map(rest).collect(), random);
        self.paid -= (self.paid + parts - 1) / parts;
    }

    fn rest(&self, node: u32) -> i64 {
        self.cutter.costs[node as usize]
    }

    /// A cost for `node` that favours those which the landmarks have paid for.
    pub fn guide(&self, node: u32) -> i64 {
        self.rest(node) + (self.graph.cost(node).max(0) << self.shift) / 16
    }

    /// Unmarks the nodes that no choice cheaper than `goal` uses. One that uses a node also has a path
    /// from a root down to it, and one from it to a leaf.
    pub fn rule_out(&self, goal: i64, is_promising: &mut [bool], budget: &mut Budget) {
        let graph = self.graph;
        let most =
            ((goal - 1 - self.floor).div_euclid(self.step) * self.step).saturating_mul(1 << self.shift);
        let (mut is_kept, mut is_reached) =
            (vec![false; graph.nodes.len()], vec![false; graph.class_count()]);
        let mut queue: BinaryHeap<_> = graph.roots.iter().map(|&root| Reverse((self.paid, root))).collect();
        while let Some(Reverse((above, class))) = queue.pop() {
            if std::mem::replace(&mut is_reached[class as usize], true) {
                continue;
            }
            for node in graph.members(class) {
                if is_promising[node as usize] && above + self.cutter.height(node) <= most {
                    is_kept[node as usize] = true;
                    let new = graph.children[node].iter().filter(|&&child| !is_reached[child as usize]);
                    queue.extend(new.map(|&child| Reverse((above + self.rest(node), child))));
                }
            }
        }
        is_promising.copy_from_slice(&is_kept);
        budget.spend(graph.size());
    }
}
