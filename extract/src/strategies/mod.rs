//! The trait of strategies, and the table of those that have a name.
//!
//! A new strategy is one file here and one row of [`STRATEGIES`]. The command, the benchmark and the
//! property tests all read that table.

mod auto;
mod exact;
mod greedy;
#[cfg(feature = "cbc")]
mod ilp;
mod tree;

pub use auto::Auto;
pub use exact::Exact;
pub use greedy::Greedy;
#[cfg(feature = "cbc")]
pub use ilp::Ilp;
pub use tree::Tree;

use crate::{Budget, Problem};

/// A way to extract. [`Problem::extract`] runs one and checks its answer.
pub trait Extractor: Sync {
    /// Chooses a node for each class that a root needs.
    fn extract(&self, problem: &Problem, budget: &mut Budget) -> Answer;
}

/// What a strategy claims. The cost in question is that of the DAG: each used node is paid once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// A node for each class. Those of classes that no root needs are ignored.
    pub choices: Vec<Option<u32>>,
    /// No choice costs less.
    pub lower_bound: f64,
    /// Whether it is proved that no choice costs less than this one.
    pub optimal: bool,
}

impl Answer {
    /// An answer that proves nothing.
    pub fn new(choices: Vec<Option<u32>>) -> Self {
        Self { choices, lower_bound: f64::NEG_INFINITY, optimal: false }
    }
}

/// A row of [`STRATEGIES`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Strategy {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line of help.
    pub summary: &'static str,
    /// The strategy itself.
    pub extractor: &'static dyn Extractor,
}

/// Every strategy that has a name.
pub const STRATEGIES: &[Strategy] = &[
    Strategy { name: "tree", summary: "Pay for a subterm at each use", extractor: &Tree },
    Strategy {
        name: "greedy",
        summary: "Pay once for a shared subterm, without a proof",
        extractor: &Greedy,
    },
    #[cfg(feature = "cbc")]
    Strategy { name: "ilp", summary: "Reduce, then ask the integer programming solver CBC", extractor: &Ilp },
    Strategy { name: "exact", summary: "Reduce, then branch and bound in integers", extractor: &Exact },
    Strategy { name: "auto", summary: "The best answer and bound that the budget allows", extractor: &Auto },
];

impl Strategy {
    /// A row for a table of one's own.
    pub fn new(name: &'static str, summary: &'static str, extractor: &'static dyn Extractor) -> Self {
        Self { name, summary, extractor }
    }
}
