//! The names of `--scheduler` and `--refinements`.

use clap::ValueEnum;
use clap::builder::TypedValueParser;
use egret_egraph::{Backoff, Destructive, Refinements, Scheduler, Simple};

use super::choices::one_of;
use super::extensions::installed;

#[derive(Clone, Copy)]
pub struct NamedScheduler {
    pub name: &'static str,
    pub summary: &'static str,
    pub scheduler: &'static dyn Scheduler,
}

const SCHEDULERS: [NamedScheduler; 3] = [
    NamedScheduler { name: "simple", summary: "Apply every match in every round", scheduler: &Simple },
    NamedScheduler {
        name: "backoff",
        summary: "Put off a rule that has many matches",
        scheduler: &Backoff::DEFAULT,
    },
    NamedScheduler {
        name: "greedy",
        summary: "Take a rewrite only if it is cheaper, and forget the old term",
        scheduler: &Destructive,
    },
];

pub fn scheduler() -> impl TypedValueParser<Value = NamedScheduler> {
    one_of([&SCHEDULERS[..], &installed().schedulers].concat(), |it| (it.name, it.summary))
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum RefinementsName {
    /// Add a one-way edge
    Edges,
    /// Leave it: equalities alone
    Ignored,
    /// UNSOUND, for experiments: merge the two classes, which miscompiles
    UnsoundUnions,
}

impl From<RefinementsName> for Refinements {
    fn from(name: RefinementsName) -> Self {
        match name {
            RefinementsName::Edges => Self::Edges,
            RefinementsName::Ignored => Self::Ignored,
            RefinementsName::UnsoundUnions => Self::UnsoundUnions,
        }
    }
}
