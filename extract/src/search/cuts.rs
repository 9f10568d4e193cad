//! Finds landmarks: sets of nodes of which every choice uses one.
//!
//! Take any zone of classes that holds a root. The lowest used class of the zone has a node with no
//! child in it, so the nodes of that kind are a landmark. Zones are found as in the LM-cut heuristic of
//! Helmert and Domshlak: each takes in all that is free on the way down the dearest paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;

use super::graph::{Graph, NONE};
use crate::Budget;

pub(super) struct Cutter<'a> {
    graph: &'a Graph,
    /// What is left of each node's cost. None is negative.
    pub costs: Vec<i64>,
    /// For each class, the least cost that a term of it can have on its dearest path.
    pub heights: Vec<i64>,
    /// For each node, its highest child.
    supports: Vec<u32>,
    /// Ties go to the class that ranks higher.
    ranks: Vec<u32>,
    queue: BinaryHeap<Reverse<(i64, u32)>>,
    is_in_zone: Vec<bool>,
    zone: Vec<u32>,
    work: usize,
}

impl<'a> Cutter<'a> {
    pub fn new(graph: &'a Graph, costs: Vec<i64>, random: &mut Rng) -> Self {
        let mut cutter = Self {
            graph,
            costs,
            heights: vec![i64::MAX; graph.class_count()],
            supports: vec![NONE; graph.nodes.len()],
            ranks: graph.classes().map(|_| random.u32(..)).collect(),
            queue: BinaryHeap::new(),
            is_in_zone: vec![false; graph.class_count()],
            zone: Vec::new(),
            work: 2 * graph.size(),
        };
        let mut waiting_for = graph.arities();
        graph.all_nodes().filter(|&node| graph.children[node].is_empty()).for_each(|node| cutter.offer(node));
        while let Some(class) = cutter.next_lowered() {
            for &user in &graph.users[class] {
                waiting_for[user as usize] -= 1;
                if waiting_for[user as usize] == 0 {
                    cutter.offer(user);
                }
            }
        }
        cutter
    }

    /// Puts the next landmark in `cut`, takes its least cost off all its nodes, and returns that cost.
    /// `None` once the roots have terms that are free.
    pub fn next(&mut self, cut: &mut Vec<u32>, budget: &mut Budget) -> Option<i64> {
        let graph = self.graph;
        let root = self.highest(&graph.roots).filter(|&root| self.heights[root as usize] > 0)?;
        cut.clear();
        self.enter(root);
        let mut next = 0;
        while let Some(&class) = self.zone.get(next) {
            for node in graph.members(class) {
                if self.costs[node as usize] > 0 {
                    cut.push(node);
                } else if self.leaves_zone(node) {
                    self.enter(self.supports[node as usize]);
                }
            }
            self.work += graph.below(class).len();
            next += 1;
        }
        cut.retain(|&node| self.leaves_zone(node));
        self.zone.drain(..).for_each(|class| self.is_in_zone[class as usize] = false);
        let amount = cut.iter().map(|&node| self.costs[node as usize]).min()?;
        for &node in cut.iter() {
            self.costs[node as usize] -= amount;
            self.offer(node);
        }
        while let Some(class) = self.next_lowered() {
            self.work += graph.users[class].len();
            for &user in &graph.users[class] {
                if self.supports[user as usize] == class {
                    self.offer(user);
                }
            }
        }
        budget.spend(std::mem::take(&mut self.work) + graph.roots.len());
        Some(amount)
    }

    /// The least cost of a dearest path that starts at `node`.
    pub fn height(&self, node: u32) -> i64 {
        self.costs[node as usize] + self.heights.get(self.supports[node as usize] as usize).unwrap_or(&0)
    }

    fn highest(&self, classes: &[u32]) -> Option<u32> {
        classes
            .iter()
            .copied()
            .max_by_key(|&class| (self.heights[class as usize], self.ranks[class as usize]))
    }

    fn enter(&mut self, class: u32) {
        self.is_in_zone[class as usize] = true;
        self.zone.push(class);
    }

    fn leaves_zone(&self, node: u32) -> bool {
        !self.graph.children[node].iter().any(|&child| self.is_in_zone[child as usize])
    }

    fn offer(&mut self, node: u32) {
        self.work += 1 + self.graph.children[node].len();
        self.supports[node as usize] = self.highest(&self.graph.children[node]).unwrap_or(NONE);
        let (class, height) = (self.graph.class_of(node), self.height(node));
        if height < self.heights[class as usize] {
            self.heights[class as usize] = height;
            self.queue.push(Reverse((height, class)));
        }
    }

    fn next_lowered(&mut self) -> Option<u32> {
        std::iter::from_fn(|| self.queue.pop())
            .find(|&Reverse((height, class))| height == self.heights[class as usize])
            .map(|Reverse((_, class))| class)
    }
}
