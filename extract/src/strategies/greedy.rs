//! The strategy `greedy`.

use crate::bottom_up::settle;
use crate::search::polish;
use crate::{Answer, Budget, Extractor, Problem};

/// Walking each candidate's term is quadratic on deep graphs. After this many passes' worth of steps,
/// and [`FREE_STEPS`], a candidate is priced as a tree.
const PASSES: usize = 64;
const FREE_STEPS: usize = 1 << 22;

/// Picks bottom up, paying for each subterm once however often it is used. It then swaps single
/// nodes while that pays and the budget lasts.
#[derive(Clone, Copy, Debug)]
pub struct Greedy;

impl Extractor for Greedy {
    fn extract(&self, problem: &Problem, budget: &mut Budget) -> Answer {
        let first = first_choices(problem, budget);
        Answer::new(if budget.is_spent() { first } else { polish(problem, first, budget) })
    }
}

pub(super) fn first_choices(problem: &Problem, budget: &mut Budget) -> Vec<Option<u32>> {
    let mut counted_for = vec![u32::MAX; problem.class_count()];
    let (mut pending, mut steps) = (Vec::new(), 0);
    let most_steps = FREE_STEPS + PASSES * problem.size();
    let settled = settle(problem, |node, settled| {
        let mut total = problem.cost(node);
        if steps > most_steps || steps > FREE_STEPS && budget.is_spent() {
            return total + settled.totals_of(problem.children(node)).sum::<f64>();
        }
        let steps_before = steps;
        pending.extend_from_slice(problem.children(node));
        while let Some(class) = pending.pop() {
            steps += 1;
            if std::mem::replace(&mut counted_for[class as usize], node) != node
                && let Some(chosen) = settled.choices[class as usize]
            {
                total += problem.cost(chosen);
                pending.extend_from_slice(problem.children(chosen));
            }
        }
        budget.spend(steps - steps_before);
        total
    });
    budget.spend(problem.size());
    settled.choices
}
