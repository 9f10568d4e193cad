//! The whole of Egret's command line, with a part of each kind added. It uses the `egret` crate alone.

use std::process::ExitCode;

use egret::egraph::{Analysis, Choice, CostModel, CostQuery, Known, Scheduler, Turn};
use egret::extract::{Answer, Budget, Extractor, Problem};
use egret::ir::Source;
use egret::rules::{Body, InstKind, Library, ValueId};

fn main() -> ExitCode {
    egret::Extensions::new()
        .dialect(Source::new("bits.rules", include_str!("bits.rules")))
        .analysis(&Strides)
        .scheduler("no-products", "Apply no rule whose name starts with `times`", &NoProducts)
        .cost_model("no-multiplier", &NoMultiplier)
        .extractor("shallowest", "Pick the terms of least depth", &Shallowest)
        .main()
}

/// A counter that starts at a constant and steps by a constant keeps the low zeros that both have.
struct Strides;

impl Analysis for Strides {
    fn analyse(&self, body: &Body, library: &Library) -> Vec<(ValueId, Known)> {
        let add = library.op_named("add").map(InstKind::Op);
        let zeros = |phi: ValueId, incoming: ValueId| {
            let step = match body.operands(incoming).collect::<Vec<_>>()[..] {
                [counter, step] if counter == phi && Some(body[incoming].kind) == add => step,
                _ => incoming,
            };
            if let InstKind::Constant(bits) = body[step].kind { bits.trailing_zeros().min(127) } else { 0 }
        };
        let fact = |phi: ValueId| {
            let mut known = Known::default();
            known.zeros = (1 << body.operands(phi).map(|incoming| zeros(phi, incoming)).min()?) - 1;
            Some((phi, known))
        };
        body.listed().filter(|&value| body[value].kind == InstKind::Phi).filter_map(fact).collect()
    }
}

struct NoProducts;

impl Scheduler for NoProducts {
    fn choose(&self, turn: Turn, _saving: &dyn Fn() -> f64) -> Choice {
        if turn.rule.starts_with("times") { Choice::Skip } else { Choice::Add }
    }
}

/// A machine that multiplies in software.
struct NoMultiplier;

impl CostModel for NoMultiplier {
    fn cost(&self, query: CostQuery) -> f64 {
        if query.op.is_some_and(|op| op.name() == "mul") { 32.0 } else { 1.0 }
    }
}

struct Shallowest;

impl Extractor for Shallowest {
    fn extract(&self, problem: &Problem, _budget: &mut Budget) -> Answer {
        let mut choices = vec![None; problem.class_count()];
        // Each round settles the classes of the next depth, so no choice closes a cycle.
        loop {
            let is_settled = |class: &u32| choices[*class as usize].is_some();
            let is_ready = |&node: &u32| {
                !is_settled(&problem.class_of(node)) && problem.children(node).iter().all(is_settled)
            };
            let mut ready: Vec<u32> = (0..problem.node_count() as u32).filter(is_ready).collect();
            if ready.is_empty() {
                return Answer::new(choices);
            }
            ready.sort_by(|&a, &b| problem.cost(a).total_cmp(&problem.cost(b)));
            for node in ready {
                choices[problem.class_of(node) as usize].get_or_insert(node);
            }
        }
    }
}
