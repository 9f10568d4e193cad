//! Large neighbourhood search: holds most of the best choice still, and solves a region of it afresh.

use fastrand::Rng;

use super::branch::Search;
use super::graph::{Graph, Picks};
use crate::Budget;

/// One region gets the work of this many passes over the whole graph.
const PASSES: u64 = 128;

/// Regions grow while they can be solved, and shrink when they cannot.
pub(super) struct Regions {
    /// How many used classes the next one has.
    size: usize,
}

impl Regions {
    pub fn new() -> Self {
        Self { size: 8 }
    }

    /// A choice of `graph` that is no dearer than `best`.
    pub fn improve(&mut self, graph: &Graph, best: Picks, random: &mut Rng, budget: &mut Budget) -> Picks {
        let is_picked = best.test();
        let is_picked = |node: u32| is_picked(graph.nodes[node as usize].origin);
        let mut is_held: Vec<bool> =
            graph.classes().map(|class| graph.members(class).any(is_picked)).collect();
        self.release(graph, &mut is_held, random);
        budget.spend(4 * graph.size());
        let Some(region) = graph.keeping(|node| !is_held[graph.class_of(node) as usize] || is_picked(node))
        else {
            return best;
        };
        let mut search = Search::new(region, best);
        budget.share(PASSES * graph.size() as u64, |budget| search.run(budget));
        let change = 1 + self.size / 8;
        self.size = if search.is_closed() { self.size + change } else { self.size - change };
        self.size = self.size.clamp(2, 2 + graph.class_count());
        search.best
    }

    /// Lets go of the held classes around a random one.
    fn release(&self, graph: &Graph, is_held: &mut [bool], random: &mut Rng) {
        let mut frontier = vec![random.u32(graph.classes())];
        let (mut is_seen, mut released) = (vec![false; graph.class_count()], 0);
        while released < self.size && !frontier.is_empty() {
            let class = frontier.swap_remove(random.u32(..frontier.len() as u32) as usize);
            if !std::mem::replace(&mut is_seen[class as usize], true) {
                released += usize::from(std::mem::take(&mut is_held[class as usize]));
                frontier.extend(graph.below(class));
                frontier.extend(graph.users[class].iter().map(|&user| graph.class_of(user)));
            }
        }
    }
}
