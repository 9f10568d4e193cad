//! To come.

use egret_rules::Body;

use crate::edit::{Flow, Strategy};
use crate::stats::Stats;

/// Rewrites `body`, which has no dead instructions and is left with none. Says whether it changed.
pub(crate) fn simplify(_: &mut Body, _: &mut Flow, _: Strategy, _: &mut Stats) -> bool {
    false
}
