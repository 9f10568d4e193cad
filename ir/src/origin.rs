//! What a module remembers of the source that it was read from.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Module, OpId, ValueId};

/// The place of a value's name in the source, and its number if it shares that name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenName {
    pub start: u32,
    pub end: u32,
    pub member: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// By value.
    names: Vec<Option<WrittenName>>,
    /// The ops that were read and then the values, in a numbering that all modules share.
    first_identity: usize,
    ops: usize,
}

impl Module {
    pub(crate) fn note_name(&mut self, value: ValueId, name: WrittenName) {
        let names = &mut self.origin.names;
        names.resize(names.len().max(value.index() + 1), None);
        names[value.index()] = Some(name);
    }

    /// Gives an identity to all that there is now.
    pub(crate) fn end_reading(&mut self) {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        self.origin.ops = self.ops.len();
        self.origin.first_identity =
            NEXT.fetch_add(self.ops.len() + self.origin.names.len(), Ordering::Relaxed);
    }

    pub(crate) fn written_name(&self, value: ValueId) -> Option<WrittenName> {
        *self.origin.names.get(value.index())?
    }

    /// For an op that was read from the source, a number above 0. Edits and clones keep it, and
    /// nothing else has it, in any module.
    pub fn op_identity(&self, op: OpId) -> Option<usize> {
        (op.index() < self.origin.ops).then_some(self.origin.first_identity + op.index())
    }

    /// Likewise for a value that the source names.
    pub fn value_identity(&self, value: ValueId) -> Option<usize> {
        self.written_name(value).map(|_| self.origin.first_identity + self.origin.ops + value.index())
    }
}
