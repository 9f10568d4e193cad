//! The names of `--scheduler`.

use clap::ValueEnum;
use egret_egraph::{Backoff, Destructive, Scheduler, Simple};

#[derive(Clone, Copy, ValueEnum)]
pub enum SchedulerName {
    /// Apply every match in every round
    Simple,
    /// Put off a rule that has many matches
    Backoff,
    /// Take a rewrite only if it is cheaper, and forget the old term
    Greedy,
}

impl SchedulerName {
    pub fn scheduler(self) -> &'static dyn Scheduler {
        match self {
            Self::Simple => &Simple,
            Self::Backoff => &Backoff::DEFAULT,
            Self::Greedy => &Destructive,
        }
    }
}
