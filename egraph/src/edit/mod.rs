//! Edits a function in place: value numbering, and replacing instructions by extracted terms.
//!
//! Blocks are visited dominators first. Every edit replaces all uses of one value by another that
//! refines it and dominates it, so the function is valid after each.

mod editor;
mod flow;
mod ledger;
mod loops;
mod numbering;
mod outlay;
mod placement;
mod plan;
mod weigh;
mod window;
mod witness;

pub(crate) use editor::{Editor, Place, literals, remove_dead};
pub(crate) use flow::Flow;
pub(crate) use ledger::function_cost;
pub(crate) use numbering::number_values;
pub(crate) use placement::{Saturated, Strategy, place};
