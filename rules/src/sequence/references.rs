//! Where the loads and stores of a sequence are, as far as its text shows.

use super::StepKind;
use crate::expr::{Expr, ExprKind};
use crate::library::Library;
use crate::op::Flags;
use crate::rule::{Rule, Term, TermKind};
use crate::types::Sort;

/// A load or a store of a sequence.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reference {
    /// Its position among the steps.
    pub step: usize,
    /// Whether it is a store.
    pub writes: bool,
    /// The type that it reads or writes.
    pub sort: Sort,
    /// References with the same number count their offsets from the same address.
    pub base: usize,
    /// In bytes. It wraps.
    pub offset: u64,
}

impl Rule {
    /// The loads and stores of the left side, and those of the right.
    #[doc(hidden)]
    pub fn references(&self, library: &Library) -> [Vec<Reference>; 2] {
        let mut bases: Vec<&Term> = Vec::new();
        [self.left(), self.right()].map(|side| {
            let mut references = Vec::new();
            for (step, (kind, operands)) in side.steps().enumerate() {
                let (StepKind::Load | StepKind::Store, [value, address]) = (kind, operands) else { continue };
                let (pointer, offset) = split_offset(library, address);
                let base =
                    bases.iter().position(|known| is_alike(library, known, pointer)).unwrap_or_else(|| {
                        bases.push(pointer);
                        bases.len() - 1
                    });
                let writes = kind == StepKind::Store;
                references.push(Reference { step, writes, sort: value.sort, base, offset });
            }
            references
        })
    }
}

fn split_offset<'a>(library: &Library, address: &'a Term) -> (&'a Term, u64) {
    if let TermKind::Op { op, operands, .. } = &address.kind
        && Some(*op) == library.op_named("ptradd")
        && let [pointer, offset] = &operands[..]
        && let TermKind::Constant(Expr { kind: ExprKind::Literal(bytes), .. }) = offset.kind
    {
        let (base, inner) = split_offset(library, pointer);
        return (base, inner.wrapping_add(bytes as u64));
    }
    (address, 0)
}

/// Whether the terms differ at most in their flags, and leave nothing to choice.
fn is_alike(library: &Library, a: &Term, b: &Term) -> bool {
    let same_head = match (&a.kind, &b.kind) {
        (TermKind::Variable(a), TermKind::Variable(b)) => a == b,
        (TermKind::Constant(a), TermKind::Constant(b)) => a == b,
        (TermKind::Op { op: a, .. }, TermKind::Op { op: b, .. }) => {
            a == b && !library.op(*a).chooses(Flags::MAX)
        }
        _ => false,
    };
    same_head
        && a.sort == b.sort
        && a.operands().iter().zip(b.operands()).all(|(a, b)| is_alike(library, a, b))
}
