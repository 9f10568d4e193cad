//! Extraction from e-graphs that pays once for a shared subterm, and says when it is optimal.
//!
//! A [`Problem`] is built by hand, from any e-graph of egg ([`EggProblem`]), or from JSON in the
//! `egraph-serialize` format ([`Serialized`]). [`Problem::extract`] runs an [`Extractor`] on it within
//! a [`Budget`], and checks the answer. This crate needs no other part of Egret.
//!
//! ```
//! use egg::{EGraph, SymbolLang};
//! use egret_extract::{Auto, Budget, EggProblem};
//!
//! let mut egraph = EGraph::<SymbolLang, ()>::default();
//! let flat = egraph.add_expr(&"(* x (* x (* x x)))".parse()?);
//! let squared = egraph.add_expr(&"(* (* x x) (* x x))".parse()?);
//! egraph.union(flat, squared);
//! egraph.rebuild();
//!
//! let graph = EggProblem::new(&egraph, &[flat], |_, node| if node.op.as_str() == "*" { 3.0 } else { 0.0 });
//! let best = graph.problem().extract(&Auto, Budget::time(std::time::Duration::from_secs(60)))?;
//! assert_eq!((best.dag, best.tree, best.optimal), (6.0, 9.0, true));
//! assert_eq!(graph.terms(&best).0.to_string(), "(* (* x x) (* x x))");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `cbc`, which is on by default, loads the system's CBC for the strategy `ilp`.
//! `docs/extraction.md` describes the methods.

mod bottom_up;
mod budget;
mod check;
mod error;
mod from_egg;
mod json;
mod lists;
mod problem;
mod search;
mod strategies;
#[cfg(test)]
mod tests;

pub use budget::Budget;
pub use check::Extraction;
/// The version of egg whose graphs [`EggProblem`] takes.
pub use egg;
pub use error::Error;
pub use from_egg::EggProblem;
pub use json::{ReadError, Serialized};
pub use problem::Problem;
#[cfg(feature = "cbc")]
pub use strategies::Ilp;
pub use strategies::{Answer, Auto, Exact, Extractor, Greedy, Tree};
#[doc(hidden)]
pub use strategies::{STRATEGIES, Strategy};
