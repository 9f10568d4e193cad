//! Settles classes cheapest first, as in Dijkstra's algorithm.
//!
//! A node becomes a candidate once all its children are settled, so no choice can form a cycle, and
//! every class that has a finite term gets one. The terms are only cheap if no cost is negative.
//! Ties go to the lower node.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::Problem;

pub(crate) struct Settled {
    pub choices: Vec<Option<u32>>,
    pub totals: Vec<f64>,
}

impl Settled {
    pub fn totals_of(&self, classes: &[u32]) -> impl Iterator<Item = f64> {
        classes.iter().map(|&class| self.totals[class as usize])
    }
}

/// Ordered so that a max-heap yields the cheapest.
#[derive(PartialEq)]
struct Candidate {
    total: f64,
    node: u32,
    /// If not, `total` is only a floor. Most candidates lose before they are priced.
    is_priced: bool,
}

impl Eq for Candidate {}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        other.total.total_cmp(&self.total).then(other.node.cmp(&self.node))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `price` gives the total of a node with several children.
pub(crate) fn settle(problem: &Problem, mut price: impl FnMut(u32, &Settled) -> f64) -> Settled {
    let (classes, users) = (problem.class_count(), problem.users());
    let mut settled = Settled { choices: vec![None; classes], totals: vec![0.0; classes] };
    let mut waiting_for: Vec<usize> = problem.nodes().map(|node| problem.children(node).len()).collect();
    let candidate = |node, settled: &Settled| {
        let children = problem.children(node);
        let below = settled.totals_of(children).reduce(f64::max).unwrap_or(0.0);
        Candidate { total: problem.cost(node) + below, node, is_priced: children.len() <= 1 }
    };
    let leaves = problem.nodes().filter(|&node| problem.children(node).is_empty());
    let mut candidates = BinaryHeap::with_capacity(problem.node_count());
    candidates.extend(leaves.map(|node| candidate(node, &settled)));
    while let Some(Candidate { total, node, is_priced }) = candidates.pop() {
        let class = problem.class_of(node);
        if settled.choices[class as usize].is_some() {
            continue;
        }
        if !is_priced {
            candidates.push(Candidate { total: price(node, &settled), node, is_priced: true });
            continue;
        }
        settled.choices[class as usize] = Some(node);
        settled.totals[class as usize] = total;
        for &user in &users[class] {
            waiting_for[user as usize] -= 1;
            if waiting_for[user as usize] == 0 && settled.choices[problem.class_of(user) as usize].is_none() {
                candidates.push(candidate(user, &settled));
            }
        }
    }
    settled
}
