//! Runs CBC on a program of 0-1 variables, and keeps it to a budget.

use std::sync::mpsc;
use std::time::Instant;

use super::library::{Cbc, Model, Solution};
use crate::Budget;

/// CBC is asked to stop at this share of the time left, since it looks at the clock seldom.
const TIME_SHARE: f64 = 0.9;

/// What a node of CBC's search tree and a pivot count as, in passes over the program.
const PASSES_PER_NODE: usize = 128;
const PIVOTS_PER_PASS: usize = 2;

/// CBC recurses on some programs.
const STACK_SIZE: usize = 64 << 20;

/// Minimises, knowing that some solution is below `cutoff`. `size` counts the coefficients. The last values of
/// the variables need not be feasible.
pub(super) fn minimise(model: &Model, size: usize, cutoff: f64, budget: &mut Budget) -> Option<Solution> {
    let (cbc, node_work) = (Cbc::get().ok()?, size * PASSES_PER_NODE);
    let nodes = (budget.work_left() / 2 / node_work as u64).min(i32::MAX as u64);
    let mut parameters = vec![("cutoff", cutoff.to_string()), ("maxNodes", nodes.to_string())];
    parameters
        .extend([("log", "0"), ("slog", "0"), ("timeMode", "elapsed")].map(|(key, it)| (key, it.into())));
    // The program comes reduced, with its own cuts and a good cutoff. CBC's only take time.
    parameters.extend(["preprocess", "cuts", "heuristics"].map(|key| (key, "off".into())));
    let solution = match budget.time_left() {
        None => Some(cbc.solve(model, &parameters)),
        Some(left) => {
            // It does not look at the clock at all in its first relaxation, so it may have to be left behind.
            let (limit, model, (sender, receiver)) =
                (left.mul_f64(TIME_SHARE), model.clone(), mpsc::channel());
            parameters.push(("seconds", limit.as_secs_f64().min(1e9).to_string()));
            let solve = move || {
                let (start, mut solution) = (Instant::now(), cbc.solve(&model, &parameters));
                // A relaxation that was cut short can pass for an infeasible one, so a late proof is none.
                solution.least.take_if(|_| start.elapsed() >= limit);
                sender.send(solution)
            };
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn(solve).ok()?;
            receiver.recv_timeout(left).ok()
        }
    };
    budget.spend(node_work + solution.as_ref().map_or(0, |it| it.pivots * size / PIVOTS_PER_PASS));
    solution
}
