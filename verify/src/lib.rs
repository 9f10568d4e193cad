//! Proofs of Egret's rules, and of whole functions.
//!
//! [`prove`] asks whether some input tells a rule's sides apart, at any of its types. [`validate`]
//! asks the same of two functions. Both are evaluated by the code that folds constants, run on
//! formulas instead of numbers. A counterexample counts only once it has been replayed on numbers,
//! and a question that runs out of time or meets something without a model is unknown.
//! [`port`] makes general rules of an example, and proves those.

mod cache;
mod counterexample;
mod function;
mod inquiry;
pub mod port;
mod rule;
mod solve;
mod term;

pub use cache::ProofCache;
pub use counterexample::{Counterexample, Line};
pub use function::{Loops, Refinement, validate};
pub use inquiry::{Finding, Options, Query, Verdict};
pub use rule::{covering_rule, prove, prove_into};
pub use solve::check_solver;
