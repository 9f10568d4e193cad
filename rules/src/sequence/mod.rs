//! Sequences: rules whose sides are runs of steps with effects.

mod functions;
mod references;

pub use references::Reference;

use crate::rule::{Term, TermKind};

/// What a step of a sequence does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// Writes its first operand at its second.
    Store,
    /// Binds its first operand, a variable, to what is at its second.
    Load,
    /// Binds its first operand, a variable, to its second. Only a right side has it.
    Let,
    /// Undefined unless its operand is true.
    Assume,
    /// Leaves the function, with its operand if it has one. It comes last, on both sides or neither.
    Return,
}

impl StepKind {
    const ALL: [Self; 5] = [Self::Store, Self::Load, Self::Let, Self::Assume, Self::Return];

    pub(crate) fn name(self) -> &'static str {
        ["store", "load", "let", "assume", "ret"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl Term {
    /// The steps of a sequence, each with its operands. Any other term has none.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (StepKind, &[Term])> {
        self.operands().iter().filter_map(|step| match &step.kind {
            TermKind::Step(kind, operands) => Some((*kind, &operands[..])),
            _ => None,
        })
    }

    /// The variables that the steps of a sequence bind, in order.
    pub fn bound_variables(&self) -> impl Iterator<Item = usize> {
        self.steps().filter_map(|step| match step {
            (StepKind::Load | StepKind::Let, [name, _]) => name.variable(),
            _ => None,
        })
    }

    /// Its number, if it is a value variable.
    pub fn variable(&self) -> Option<usize> {
        if let TermKind::Variable(number) = self.kind { Some(number) } else { None }
    }
}
