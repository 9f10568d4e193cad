//! Checks what only a `lowering` must keep to.

use super::Result;
use super::sexp::Sexp;
use crate::rule::{Purpose, Rule, Term, TermKind};

/// A conversion looks at one op and runs no analysis. So nothing else can see the op's choices.
pub(super) fn check(rule: &Rule, left: &Sexp) -> Result<()> {
    let is_leaf = |term: &Term| matches!(term.kind, TermKind::Variable(_) | TermKind::Constant(_));
    if rule.purpose() != Purpose::Lowering {
        Ok(())
    } else if rule.is_sequence() || !rule.left().operands().iter().all(is_leaf) {
        Err(left.error("the left side of a lowering is one op, on variables and constants"))
    } else if !rule.facts().is_empty() {
        Err(left.error("a lowering can ask about constants, flags and widths, but not about other values"))
    } else {
        Ok(())
    }
}
