//! The strategy `tree`.

use crate::bottom_up::settle;
use crate::{Answer, Budget, Extractor, Problem};

/// Picks the cheapest tree, if no cost is negative: a shared subterm is paid for at each use.
#[derive(Clone, Copy, Debug)]
pub struct Tree;

impl Extractor for Tree {
    fn extract(&self, problem: &Problem, _: &mut Budget) -> Answer {
        let settled = settle(problem, |node, settled| {
            problem.cost(node) + settled.totals_of(problem.children(node)).sum::<f64>()
        });
        Answer::new(settled.choices)
    }
}
