//! Why there is no extraction.

use std::fmt;

/// A fault in a [`Problem`](crate::Problem), or in a strategy's answer to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// This node's cost is infinite or not a number.
    NonFiniteCost(u32),
    /// This root class has no finite term.
    NoTerm(u32),
    /// The chosen nodes cost more than an `f64` can hold.
    Overflow,
    /// The answer needs this class, and has no node of it.
    NoChoice(u32),
    /// The answer's term for this class contains itself.
    Cycle(u32),
    /// The answer's lower bound is above its own cost, or not a number.
    FalseBound,
}

impl Error {
    /// The message, with the given names for nodes and classes.
    pub(crate) fn describe(self, node: impl Fn(u32) -> String, class: impl Fn(u32) -> String) -> String {
        match self {
            Self::NonFiniteCost(it) => format!("the cost of node {} is not a finite number", node(it)),
            Self::NoTerm(it) => format!(
                "the root class {} has no finite term: each of its nodes is subsumed, or leads to a cycle \
                 or to a class with no node to choose",
                class(it)
            ),
            Self::Overflow => "the sum of the chosen costs overflows".to_owned(),
            Self::NoChoice(it) => format!("the extractor chose no node of class {}", class(it)),
            Self::Cycle(it) => format!("the extractor chose a cycle through class {}", class(it)),
            Self::FalseBound => "the extractor's lower bound is above the cost of its own answer".to_owned(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.describe(|node| node.to_string(), |class| class.to_string()))
    }
}

impl std::error::Error for Error {}
