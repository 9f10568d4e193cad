//! The strategy `ilp`.

use super::greedy::first_choices;
use crate::search::solve;
use crate::search::solver::Cbc;
use crate::{Answer, Budget, Extractor, Problem};

/// Reduces the graph, and gives each part to the integer programming solver CBC. It is exact on cyclic
/// graphs too. Where the costs are finer than the solver can tell apart, branch and bound ends the proof.
///
/// CBC runs one program at a time in a process. If it overruns a deadline, the answer does not wait,
/// and the solver's thread ends by itself later.
#[derive(Clone, Copy, Debug)]
pub struct Ilp;

impl Ilp {
    /// Loads CBC now and not on first use, or says why it cannot. Without CBC, the answer is the first
    /// one, and is not proved.
    pub fn load() -> Result<(), &'static str> {
        Cbc::get().map(drop)
    }
}

impl Extractor for Ilp {
    fn extract(&self, problem: &Problem, budget: &mut Budget) -> Answer {
        solve(problem, first_choices(problem, budget), budget, |parts, budget| {
            for part in parts {
                if part.ask_solver(budget) {
                    part.branch(budget);
                }
            }
        })
    }
}
