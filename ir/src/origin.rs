//! What a module remembers of the source that it was read from.

use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::{Module, OpId, ValueId};

/// The place of a value's name in the source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WrittenName {
    /// 0 if it has none: a name starts with `%`, and this is what follows.
    pub after_sigil: u32,
    /// Its number plus one if it shares the name, else 0.
    pub member: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// By value.
    names: Vec<WrittenName>,
    /// Where the identities of this source start, in a numbering that all modules share; 0 without one.
    first_identity: usize,
    /// How many ops and values were read into this module.
    read: [usize; 2],
    /// The identities of the ops and values that came from a fork, or into one.
    inherited: [FxHashMap<usize, usize>; 2],
}

impl Origin {
    pub fn forked(&self) -> Self {
        Self { first_identity: self.first_identity, ..Self::default() }
    }

    fn identity(&self, kind: usize, index: usize) -> Option<usize> {
        let own = (index < self.read[kind]).then_some(self.first_identity + kind * self.read[0] + index);
        own.or_else(|| self.inherited[kind].get(&index).copied())
    }
}

impl Module {
    pub(crate) fn note_name(&mut self, value: ValueId, name: WrittenName) {
        let names = &mut self.origin.names;
        names.resize(names.len().max(value.index() + 1), WrittenName::default());
        names[value.index()] = name;
    }

    /// Gives an identity to all that there is now.
    pub(crate) fn end_reading(&mut self) {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        self.origin.read = [self.ops.len(), self.origin.names.len()];
        self.origin.first_identity = NEXT.fetch_add(self.origin.read.iter().sum(), Ordering::Relaxed);
    }

    pub(crate) fn written_name(&self, value: ValueId) -> Option<WrittenName> {
        self.origin.names.get(value.index()).copied().filter(|name| name.after_sigil != 0)
    }

    pub(crate) fn inherit_op(&mut self, copy: OpId, source: &Self, original: OpId) {
        if self.origin.first_identity == source.origin.first_identity {
            self.origin.inherited[0].extend(source.op_identity(original).map(|it| (copy.index(), it)));
        }
    }

    pub(crate) fn inherit_value(&mut self, copy: ValueId, source: &Self, original: ValueId) {
        self.argument_locations.extend(source.argument_locations.get(&original).map(|it| (copy, it.clone())));
        if self.origin.first_identity == source.origin.first_identity
            && let Some((name, identity)) = source.written_name(original).zip(source.value_identity(original))
        {
            self.note_name(copy, name);
            self.origin.inherited[1].insert(copy.index(), identity);
        }
    }

    /// For an op that was read from the source, a number above 0. Edits, clones and forks keep it, and
    /// nothing else has it, in any module.
    #[doc(hidden)]
    pub fn op_identity(&self, op: OpId) -> Option<usize> {
        self.origin.identity(0, op.index())
    }

    /// Likewise for a value that the source names.
    #[doc(hidden)]
    pub fn value_identity(&self, value: ValueId) -> Option<usize> {
        self.written_name(value).and_then(|_| self.origin.identity(1, value.index()))
    }
}
