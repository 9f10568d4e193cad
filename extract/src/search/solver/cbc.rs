//! Runs CBC on a program of 0-1 variables, and keeps it to a budget.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use coin_cbc::{Model, Sense};

use crate::Budget;

/// CBC is asked to stop at this share of the time left, since it looks at the clock seldom.
const TIME_SHARE: f64 = 0.9;

/// What a node of CBC's search tree and a pivot count as, in passes over the program.
const PASSES_PER_NODE: usize = 128;
const PIVOTS_PER_PASS: usize = 2;

/// CBC recurses on some programs.
const STACK_SIZE: usize = 64 << 20;

pub(super) struct Outcome {
    /// The last values of the variables. They need not be feasible.
    pub values: Vec<bool>,
    /// The least objective, if CBC proved it.
    pub least: Option<f64>,
    pivots: usize,
}

/// Minimises, knowing that some solution is below `cutoff`. `size` counts the coefficients.
pub(super) fn minimise(mut model: Model, size: usize, cutoff: f64, budget: &mut Budget) -> Option<Outcome> {
    model.set_obj_sense(Sense::Minimize);
    model.set_log_level(0);
    let node_work = size * PASSES_PER_NODE;
    let nodes = (budget.work_left() / 2 / node_work as u64).min(i32::MAX as u64);
    model.set_parameters([("log", "0"), ("slog", "0"), ("timeMode", "elapsed")]);
    // The program comes reduced, with its own cuts and a good cutoff. CBC's only take time.
    model.set_parameters([("preprocess", "off"), ("cuts", "off"), ("heuristics", "off")]);
    model.set_parameters([("cutoff", cutoff.to_string()), ("maxNodes", nodes.to_string())]);
    let outcome = match budget.time_left() {
        None => Some(run(&model, Duration::MAX)),
        Some(left) => {
            // It does not look at the clock at all in its first relaxation, so it may have to be left behind.
            let (limit, (sender, receiver)) = (left.mul_f64(TIME_SHARE), mpsc::channel());
            model.set_parameter("seconds", &limit.as_secs_f64().min(1e9).to_string());
            let solve = move || sender.send(run(&model, limit));
            std::thread::Builder::new().stack_size(STACK_SIZE).spawn(solve).ok()?;
            receiver.recv_timeout(left).ok()
        }
    };
    budget.spend(node_work + outcome.as_ref().map_or(0, |outcome| outcome.pivots * size / PIVOTS_PER_PASS));
    outcome
}

fn run(model: &Model, limit: Duration) -> Outcome {
    let start = Instant::now();
    let solution = model.solve();
    // A relaxation that was cut short can pass for an infeasible one, so a late proof is none.
    let is_proved = solution.raw().is_proven_optimal() && start.elapsed() < limit;
    let values = model.cols().map(|column| solution.col(column) > 0.5).collect();
    let pivots = solution.raw().iteration_count().try_into().unwrap_or(0);
    Outcome { values, least: is_proved.then(|| solution.raw().obj_value()), pivots }
}
