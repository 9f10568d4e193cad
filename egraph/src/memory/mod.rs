//! Simplifies loads, stores, and the objects that they reach.
//!
//! [`places`] says where each pointer points, and what becomes of each object's address. With
//! that, [`objects`] drops the objects that are not needed, and one walk over the function carries
//! what memory is known to hold ([`cells`]) to the loads and stores that it makes needless ([`accesses`]).

mod accesses;
mod addresses;
mod bytes;
mod calls;
mod cells;
mod objects;
mod places;
mod tables;

use egret_rules::Body;

use crate::control::{Draft, sweep_until_stable};
use crate::edit::{Flow, Strategy};
use crate::stats::Stats;
use accesses::Walk;
use places::Places;

/// A sweep forwards an object's stores, the next drops the object, and so frees those it pointed to.
const MAX_SWEEPS: usize = 4;

/// Rewrites `body`, which has no dead instructions and is left with none. Says whether it changed.
pub(crate) fn simplify(body: &mut Body, flow: &mut Flow, strategy: Strategy, stats: &mut Stats) -> bool {
    sweep_until_stable((body, flow, strategy, stats), MAX_SWEEPS, sweep)
}

fn sweep(draft: &mut Draft) {
    let places = Places::new(draft);
    // An object that becomes another makes the places out of date.
    if !objects::simplify(draft, &places) {
        Walk::new(draft, &places).run();
    }
}
