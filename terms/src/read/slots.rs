//! Unification of sorts.

use super::form::{Form, Result};
use crate::number::Sort;
use crate::primitive::Primitive;

/// A sort that may not be known yet.
pub(super) type Slot = usize;

struct Entry {
    parent: Slot,
    sort: Option<Sort>,
    /// Whether `and` or its like applies to it.
    is_logical: bool,
}

pub(super) struct Slots {
    entries: Vec<Entry>,
    default: Sort,
}

impl Slots {
    pub fn new(default: Sort) -> Self {
        Self { entries: Vec::new(), default }
    }

    pub fn open(&mut self) -> Slot {
        self.entries.push(Entry { parent: self.entries.len(), sort: None, is_logical: false });
        self.entries.len() - 1
    }

    pub fn of(&mut self, sort: Sort) -> Slot {
        let slot = self.open();
        self.entries[slot].sort = Some(sort);
        slot
    }

    fn find(&mut self, mut slot: Slot) -> Slot {
        while self.entries[slot].parent != slot {
            self.entries[slot].parent = self.entries[self.entries[slot].parent].parent;
            slot = self.entries[slot].parent;
        }
        slot
    }

    /// `form` is what has the sort `found`.
    pub fn unify(&mut self, found: Slot, expected: Slot, form: Form) -> Result<()> {
        let (found, expected) = (self.find(found), self.find(expected));
        let sort = match (&self.entries[found].sort, &self.entries[expected].sort) {
            (Some(a), Some(b)) if a != b => {
                return Err(form.error(format!("this has the sort {a}, and {b} is expected")));
            }
            (a, b) => a.as_ref().or(b.as_ref()).cloned(),
        };
        let is_logical = self.entries[found].is_logical || self.entries[expected].is_logical;
        self.entries[found].parent = expected;
        self.entries[expected] = Entry { parent: expected, sort, is_logical };
        Ok(())
    }

    pub fn require(&mut self, slot: Slot, sort: Sort, form: Form) -> Result<()> {
        let expected = self.of(sort);
        self.unify(slot, expected, form)
    }

    /// The slot of the result.
    pub fn apply(&mut self, primitive: Primitive, operands: &[(Slot, Form)]) -> Result<Slot> {
        use Primitive::*;
        let (first, form) = operands[0];
        let alike = &operands[usize::from(primitive == If)..];
        alike[1..].iter().try_for_each(|&(slot, form)| self.unify(slot, alike[0].0, form))?;
        match primitive {
            If => self.require(first, Sort::Bool, form).map(|()| alike[0].0),
            ToReal => self.require(first, Sort::Int, form).map(|()| self.of(Sort::Real)),
            Floor => self.require(first, Sort::Real, form).map(|()| self.of(Sort::Int)),
            Zext | Sext | Trunc => Ok(self.open()),
            And | Or | Xor | Not => {
                let slot = self.find(first);
                self.entries[slot].is_logical = true;
                Ok(slot)
            }
            _ => Ok(if primitive.is_comparison() { self.of(Sort::Bool) } else { first }),
        }
    }

    pub fn resolve(&mut self, slot: Slot) -> Sort {
        let slot = self.find(slot);
        match &self.entries[slot] {
            Entry { sort: Some(sort), .. } => sort.clone(),
            Entry { is_logical: true, .. } if !matches!(self.default, Sort::Bits(_)) => Sort::Bool,
            _ => self.default.clone(),
        }
    }
}
