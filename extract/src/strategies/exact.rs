//! The strategy `exact`.

use super::greedy::first_choices;
use crate::search::solve;
use crate::{Answer, Budget, Extractor, Problem};

/// Reduces the graph, then closes one part after another by branch and bound in integers. It needs no
/// solver. If the budget ends first, it answers with the best that it has.
#[derive(Clone, Copy, Debug)]
pub struct Exact;

impl Extractor for Exact {
    fn extract(&self, problem: &Problem, budget: &mut Budget) -> Answer {
        solve(problem, first_choices(problem, budget), budget, |parts, budget| {
            parts.iter_mut().for_each(|part| part.branch(budget));
        })
    }
}
