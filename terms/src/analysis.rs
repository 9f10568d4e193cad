//! The trait of users' analyses.

use crate::term::Operator;

/// Keeps a fact about each class of equal terms, which guards can ask about.
///
/// A file declares `(fact even)`, and its rules then say `:when (even ?x)`. **An analysis is trusted:**
/// nothing checks its answers, and a step that asks it is reported as resting on an assumption. `()`
/// is the analysis that knows nothing. The built-in one runs beside any.
pub trait Analysis {
    /// What is known of a class.
    type Fact: Clone + PartialEq;

    /// What follows for `operator` on operands of which this is known.
    fn make(&self, operator: &Operator, operands: &[&Self::Fact]) -> Self::Fact;

    /// What is known of a class once both are. If a class's fact keeps changing, as around a cycle,
    /// its users stop hearing of it.
    fn merge(&self, a: &Self::Fact, b: &Self::Fact) -> Self::Fact;

    /// Whether it answers the guard of this name.
    fn answers(&self, guard: &str) -> bool;

    /// Whether the guard holds of classes with these facts.
    fn holds(&self, guard: &str, facts: &[&Self::Fact]) -> bool;
}

impl Analysis for () {
    type Fact = ();

    fn make(&self, _: &Operator, _: &[&()]) {}

    fn merge(&self, _: &(), _: &()) {}

    fn answers(&self, _: &str) -> bool {
        false
    }

    fn holds(&self, _: &str, _: &[&()]) -> bool {
        false
    }
}
