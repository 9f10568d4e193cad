//! What a part of the hunt has counted and found.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// How the optimiser failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// The result behaves otherwise.
    Miscompile,
    /// It or the validator panicked, died or refused valid input.
    Crash,
    /// It ran out of time.
    Hang,
    /// The result has more instructions, under the cost model that counts them.
    Growth,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(["miscompile", "crash", "hang", "growth"][*self as usize])
    }
}

/// A case that went wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Find {
    /// How.
    pub fault: Fault,
    /// A name for its file, such as `f17.ll` or `p5.c`.
    pub name: String,
    /// The case by itself.
    #[serde(skip)]
    pub text: String,
    /// The counterexample, or the message.
    #[serde(skip)]
    pub detail: String,
}

/// Counts, which add up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// How many cases there were of each description.
    pub counts: BTreeMap<String, u64>,
    /// The rules that fired.
    pub rules: BTreeSet<String>,
    /// The changes that were made and are no rules.
    pub changes: BTreeSet<String>,
    /// In the order of their seeds.
    pub finds: Vec<Find>,
}

impl Tally {
    pub(crate) fn note(&mut self, what: &str) {
        self.note_many(what, 1);
    }

    pub(crate) fn note_many(&mut self, what: &str, count: u64) {
        *self.counts.entry(what.to_owned()).or_default() += count;
    }

    /// How many cases there were of a description.
    pub fn count(&self, what: &str) -> u64 {
        self.counts.get(what).copied().unwrap_or(0)
    }

    /// Adds all of `other`.
    pub fn add(&mut self, other: Self) {
        other.counts.iter().for_each(|(what, &count)| self.note_many(what, count));
        self.rules.extend(other.rules);
        self.changes.extend(other.changes);
        self.finds.extend(other.finds);
    }
}
