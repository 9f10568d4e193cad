//! Egret's e-graph: saturation under refinement, extraction and placement.
//!
//! [`Engine::optimise`] takes one function at a time. It numbers the values, puts the defined ops
//! into an e-graph, applies proved rules until nothing changes or a limit is met, and then walks
//! the function, replacing each instruction by the cheapest term that is available at its place.
//! Sequences and rules on floats are applied in place, before and after that.
//! `docs/architecture.md` has the argument for why that is sound. This crate knows no dialect.

mod analysis;
mod apply;
mod control;
mod cost;
mod demand;
mod directed;
mod dump;
mod edit;
mod engine;
mod explain;
mod extract;
mod focus;
mod graph;
mod import;
mod islands;
mod lanes;
mod matcher;
#[doc(hidden)]
pub mod measure;
mod memo;
mod memory;
mod node;
mod program;
#[doc(hidden)]
pub mod recording;
mod refinements;
mod run;
mod saturate;
mod schedule;
mod search;
mod stats;

pub use analysis::{Analysis, Known};
pub use cost::{CostModel, CostOperand, CostQuery, Host, Objective, Size, Target};
pub use dump::Dump;
pub use egret_extract::{Answer, Budget, Extractor, Greedy, Problem, Tree};
pub use engine::Engine;
pub use explain::{Questions, Remark};
pub use refinements::Refinements;
pub use saturate::Limits;
#[doc(hidden)]
pub use schedule::Agenda;
pub use schedule::{Backoff, Choice, Destructive, Scheduler, Simple, Turn};
pub use stats::{Stats, Stop};
