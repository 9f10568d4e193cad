//! Simplifies phis, branches and code that never runs. The blocks and edges stay as they are.

mod branches;
mod dead;
mod draft;
mod fold;
mod phis;
mod sink;

use egret_rules::{Body, InstKind};

use crate::edit::{Flow, Strategy};
use crate::stats::Stats;
use branches::Comparisons;
pub(crate) use draft::{Draft, Values, sweep_until_stable};
pub(crate) use fold::evaluate;

/// A sweep sees what the last one made. This many take a load and its address through a phi.
const MAX_SWEEPS: usize = 4;

/// Rewrites `body`, which has no dead instructions and is left with none. Says whether it changed.
pub(crate) fn simplify(body: &mut Body, flow: &mut Flow, strategy: Strategy, stats: &mut Stats) -> bool {
    sweep_until_stable((body, flow, strategy, stats), MAX_SWEEPS, sweep)
}

fn sweep(draft: &mut Draft) {
    let is_live = draft.clear_dead_code();
    let has_undef = draft.body.insts.iter().any(|inst| inst.kind == InstKind::Undef);
    let (flow, mut comparisons) = (draft.flow, Comparisons::default());
    for &block in flow.dominators.preorder().iter().filter(|&&block| is_live[block as usize]) {
        draft.sink_stores(block);
        for position in 0..draft.listed(block).len() {
            let value = draft.listed(block)[position];
            match draft.body[value].kind {
                _ if draft.block_of(value).is_none() => {}
                InstKind::Phi => _ = draft.simplify_phi(value, block).or_else(|| draft.sink(value, block)),
                InstKind::Op(op) => {
                    comparisons.record(draft, value, op);
                    draft.fold_into_phis(value, op, block).or_else(|| draft.settle(value, op, has_undef));
                }
                _ => {}
            }
        }
        draft.simplify_terminator(block, &comparisons);
    }
}
