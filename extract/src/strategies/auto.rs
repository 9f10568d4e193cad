//! The strategy `auto`.

use super::greedy::first_choices;
use crate::search::{Part, solve};
use crate::{Answer, Budget, Extractor, Problem};

/// A part's first turn is worth this many passes over it.
const FIRST_PASSES: u64 = 512;

/// Each search for a cheaper choice gets this much less work than branching.
const HEURISTIC_DIVISOR: u64 = 4;

/// Reduces the graph, then gives all parts turns of branch and bound, annealing and large
/// neighbourhood search, which double in length. So the answer is good early, and a hard part does not
/// starve the others. It needs no solver.
#[derive(Clone, Copy, Debug)]
pub struct Auto;

impl Extractor for Auto {
    fn extract(&self, problem: &Problem, budget: &mut Budget) -> Answer {
        solve(problem, first_choices(problem, budget), budget, take_turns)
    }
}

fn take_turns(parts: &mut [Part], budget: &mut Budget) {
    let mut passes = FIRST_PASSES;
    while !budget.is_spent() && !parts.iter().all(Part::is_closed) {
        for part in parts.iter_mut().filter(|part| !part.is_closed()) {
            let work = passes.saturating_mul(part.size());
            budget.share(work, |budget| part.branch(budget));
            budget.share(work / HEURISTIC_DIVISOR, |budget| part.anneal(budget));
            budget.share(work / HEURISTIC_DIVISOR, |budget| part.revise(budget));
        }
        passes = passes.saturating_mul(2);
    }
}
