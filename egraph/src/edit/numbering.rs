//! Value numbering across blocks: an instruction that repeats a dominating one is merged into it.
//!
//! Loads take part under the version of memory that they see, and a store supplies the load that
//! would follow it.

use std::hash::{Hash, Hasher};

use egret_rules::{Flags, InstKind, Library, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::editor::{Editor, Place};
use super::flow::Version;

/// Which ops count as repeats.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merging {
    /// Those with the same flags. Before saturation, rules may still need them.
    SameFlags,
    /// All; the kept one loses the flags that the other lacks.
    AnyFlags,
}

#[derive(PartialEq, Eq)]
pub(super) struct Key {
    kind: InstKind,
    ty: Type,
    flags: Flags,
    /// For a load its memory, and for a phi its block.
    context: Option<Version>,
    operands: Operands,
}

type Operands = SmallVec<[ValueId; 4]>;

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let op = match self.kind {
            InstKind::Op(op) => op.index() as u32,
            InstKind::Pure(key) => key,
            _ => 0,
        };
        let context = self.context.map_or(0, |(Version::After(it) | Version::Entering(it))| it);
        state.write_u64(u64::from(op) << 32 | u64::from(context));
        self.operands.iter().for_each(|operand| state.write_u32(operand.0));
    }
}

pub(super) struct Numbering<'a> {
    library: &'a Library,
    merging: Merging,
    memory: Version,
    /// In a preorder walk, an entry that does not dominate the current place never will again.
    table: FxHashMap<Key, ValueId>,
}

/// Numbers the values of the whole function.
pub(crate) fn number_values(editor: &mut Editor, library: &Library) {
    let mut numbering = Numbering::new(library, Merging::SameFlags, editor.body.insts.len());
    numbering.walk(editor, |numbering, editor, value| numbering.number(editor, value));
}

impl<'a> Numbering<'a> {
    pub fn new(library: &'a Library, merging: Merging, capacity: usize) -> Self {
        let table = FxHashMap::with_capacity_and_hasher(capacity / 2, Default::default());
        Self { library, merging, memory: Version::Entering(0), table }
    }

    /// Calls `visit` on each reachable instruction that may be replaced, dominators first.
    pub fn walk(&mut self, editor: &mut Editor, mut visit: impl FnMut(&mut Self, &mut Editor, ValueId)) {
        let flow = editor.flow;
        for &block in flow.dominators.preorder() {
            self.memory = flow.memory_on_entry[block as usize];
            for position in 0..editor.body.blocks[block as usize].insts.len() {
                let value = editor.body.blocks[block as usize].insts[position];
                let kind = editor.body[value].kind;
                if kind.writes() {
                    self.memory = Version::After(value.0);
                }
                if kind == InstKind::Store {
                    let operands: SmallVec<[ValueId; 2]> = editor.body.operands(value).collect();
                    let load = self.key(
                        InstKind::Load,
                        editor.body[operands[0]].ty,
                        0,
                        Operands::from_slice(&operands[1..]),
                        block,
                    );
                    self.table.insert(load, value);
                } else if kind.is_removable() {
                    visit(self, editor, value);
                }
            }
        }
    }

    #[inline(always)]
    pub fn key(&self, kind: InstKind, ty: Type, flags: Flags, operands: Operands, block: u32) -> Key {
        let mut key = Key { kind, ty, flags: 0, context: None, operands };
        match kind {
            InstKind::Load => key.context = Some(self.memory),
            InstKind::Phi => key.context = Some(Version::Entering(block)),
            InstKind::Op(op) => {
                let op = self.library.op(op);
                // Not every host can clear a fast-math flag.
                key.flags = if self.merging == Merging::SameFlags || op.is_float_op() { flags } else { 0 };
                if op.is_commutative() {
                    key.operands.sort_unstable();
                }
            }
            _ => {}
        }
        key
    }

    #[inline(always)]
    pub fn key_of(&self, editor: &Editor, value: ValueId, block: u32) -> Key {
        let inst = &editor.body[value];
        let operands = crate::node::short_map(&inst.operands, ValueId(0), |it| editor.body.resolve(it));
        self.key(inst.kind, inst.ty, inst.flags, operands, block)
    }

    /// The instruction with this key that is available at `at`.
    pub fn find(&self, editor: &Editor, key: &Key, at: Place) -> Option<ValueId> {
        self.table.get(key).copied().filter(|&earlier| editor.is_available(earlier, at))
    }

    pub fn record(&mut self, editor: &Editor, value: ValueId) {
        if let Some(place) = editor.place(value) {
            self.record_as(self.key_of(editor, value, place.block), value);
        }
    }

    #[inline]
    pub fn record_as(&mut self, key: Key, value: ValueId) {
        if key.kind != InstKind::Unique {
            self.table.insert(key, value);
        }
    }

    fn number(&mut self, editor: &mut Editor, value: ValueId) {
        let Some(place) = editor.place(value) else { return };
        let key = self.key_of(editor, value, place.block);
        if !self.merge(editor, value, &key, place) {
            self.record_as(key, value);
        }
    }

    /// Replaces `value`, which has this key and place, if it repeats something. Says whether it did.
    pub fn merge(&mut self, editor: &mut Editor, value: ValueId, key: &Key, place: Place) -> bool {
        let known = if let Some(only) = only_incoming(editor, value, place) {
            only
        } else {
            let Some(earlier) = self.find(editor, key, place) else {
                return false;
            };
            if editor.body[earlier].kind == InstKind::Store {
                editor.body.resolve(editor.body[earlier].operands[0])
            } else {
                editor.keep_only_flags(earlier, editor.body[value].flags);
                editor.body.merge(earlier, value);
                earlier
            }
        };
        editor.replace(value, known);
        true
    }
}

/// The one value, beside itself, that a phi can take.
fn only_incoming(editor: &Editor, phi: ValueId, place: Place) -> Option<ValueId> {
    if editor.body[phi].kind != InstKind::Phi {
        return None;
    }
    let mut others = editor.body.operands(phi).filter(|&operand| operand != phi);
    let first = others.next()?;
    let is_above = editor.is_available(first, Place { order: 0, ..place });
    (is_above && others.all(|other| other == first)).then_some(first)
}
