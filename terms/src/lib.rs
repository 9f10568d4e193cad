//! Equality saturation on S-expressions, for languages that are no IR.
//!
//! A [`Theory`] reads rules in egg's pattern syntax, with optional sorts, costs and meanings.
//! [`Rule::prove`] asks Z3 about a rule that has a meaning. An [`Engine`] saturates a [`Term`] under a
//! [`Scheduler`] and an [`Analysis`], and its [`Saturation`] gives the cheapest term and the steps to it.
//!
//! ```
//! use std::time::Duration;
//! use egret_extract::{Budget, Tree};
//! use egret_ir::Source;
//! use egret_terms::{Engine, Theory};
//!
//! let rules = "(default-sort int)
//!              (rule mul-one (* ?a 1) => ?a)";
//! let theory = Theory::read(&[Source::new("ring.rules", rules)])?;
//! let [term] = theory.terms([&Source::new("term", "(* x (- 3 2))")])?;
//!
//! let admitted = theory.rules().iter().filter_map(|rule| rule.prove(Duration::from_secs(60)).admitted());
//! let saturation = Engine::new(&theory, admitted).saturate(&term)?;
//! assert_eq!(saturation.extract(&Tree, Budget::unlimited())?.term.to_string(), "x");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/terms.md` has the language, and the argument for why it is sound.

mod analysis;
mod engine;
mod graph;
mod known;
mod matcher;
mod number;
mod primitive;
mod prove;
mod read;
mod saturation;
mod steps;
mod term;
mod theory;

pub use analysis::Analysis;
pub use egret_egraph::{Backoff, Choice, Destructive, Scheduler, Simple, Turn};
pub use engine::{Engine, Error};
pub use prove::{Admitted, Counterexample, Judgement, Verdict};
pub use saturation::{Best, Saturation, Stats, Stop};
pub use steps::{Reason, Step};
pub use term::{Operator, Term};
pub use theory::{Rule, Theory};
