//! Makes general, proved rules of an example.
//!
//! `changes` finds where the two functions differ, and `cut` takes from each change what it does
//! not need. `ladder` then makes drafts of it, from the most general down. `search` completes a
//! draft on numbers, which is quick but may err, so a draft counts only once the prover has accepted
//! its text. Nothing here is trusted. Only the code that writes that text knows ops by name.

mod bank;
mod changes;
mod classes;
mod conjunction;
mod cut;
mod draft;
mod flags;
mod formula;
mod graph;
mod guard;
mod holes;
mod instance;
mod judge;
mod ladder;
mod lessons;
mod naming;
mod points;
mod search;
mod tape;
mod tester;
mod text;
mod tree;
mod wording;

use egret_rules::model::Function;
use egret_rules::{Library, Proof, ProofTable, Rule};

pub use changes::differ;
pub use instance::{Instance, Shape, instance, instance_at};

use crate::inquiry::Options;
use judge::Judge;
use ladder::Ladder;

/// A rule that is longer than this gets a line for each clause.
const LINE_LENGTH: usize = 110;

/// How far a rule goes beyond its example, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generality {
    /// No width is fixed but that of truth values, and no constant but 0, 1, -1 and what widths give.
    General,
    /// Its constants are general, but it is for some widths only.
    KeepsWidths,
    /// It has a constant of the example, or a guard that leaves one no room.
    KeepsConstants,
    /// It has the example's types and constants.
    Example,
}

/// A proved rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ported {
    /// A name after its ops. Another rule may have it already.
    pub name: String,
    /// The part of the example that it came from, in infix form.
    pub example: String,
    /// Its left side, its guard if it has one, and its right side.
    pub clauses: Vec<String>,
    /// What was proved of it.
    pub proof: Proof,
    /// How general it is.
    pub generality: Generality,
}

impl Ported {
    /// Its `(rule …)`.
    pub fn text(&self) -> String {
        let join =
            |separator: &str| format!("(rule {}{separator}{})", self.name, self.clauses.join(separator));
        Some(join(" ")).filter(|line| line.len() <= LINE_LENGTH).unwrap_or_else(|| join("\n  "))
    }
}

/// What an optimiser makes of a rule that is yet to be proved. The rule is of the given library.
pub trait Surroundings {
    /// Whether the rule fires on the example's source.
    fn applies(&self, library: &Library, rule: &Rule) -> bool;

    /// A function that the rule changes, and that must stay as it is.
    fn disturbed(&self, library: &Library, rule: &Rule) -> Option<&Function>;
}

/// A rule for each place where `target` differs from `source`, or why there is none.
///
/// `library` must have the built-in abbreviations. A rule with a proof in `stored` is not proved again.
pub fn port(
    library: &Library,
    [source, target]: [&Function; 2],
    surroundings: &dyn Surroundings,
    stored: &ProofTable,
    options: Options,
) -> Vec<Result<Ported, String>> {
    let mut judge = Judge::new(library, stored, options);
    let changes = changes::find(library, source, target, &mut judge);
    changes.into_iter().map(|change| Ladder::new(&mut judge, surroundings).climb(change?)).collect()
}
