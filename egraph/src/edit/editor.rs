//! A function under edit: where each value is, and how many uses it has.
//!
//! An instruction that loses its last use keeps its place until [`Editor::finish`], and a later
//! edit may bring it back.

use egg::Id;
use egret_rules::{Body, Flags, Inst, InstKind, Type, ValueId};
use rustc_hash::FxHashMap;

use super::flow::Flow;
use crate::graph::Graph;
use crate::node::Head;

/// A constant vector is sought among this many of the latest. A repeat only hides a common subterm.
const MAX_VECTORS: usize = 256;

/// Original instructions have odd orders. A new one takes the even order before one of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub block: u32,
    pub order: u32,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    place: Option<Place>,
    uses: u32,
    /// The length of its longest chain of ops, up to a bound.
    depth: u8,
}

pub(crate) struct Editor<'a> {
    pub body: &'a mut Body,
    pub(super) flow: &'a Flow,
    slots: Vec<Slot>,
    /// This and the next are made when they are first needed.
    literals: Option<FxHashMap<(InstKind, Type), ValueId>>,
    /// The constants that are no splats.
    vectors: Option<Vec<ValueId>>,
    created: Vec<ValueId>,
    has_replaced: bool,
}

/// Drops the instructions that nothing which must stay depends on. Unreachable blocks stay whole.
pub(crate) fn remove_dead(body: &mut Body, flow: &Flow) {
    let mut live = vec![false; body.insts.len()];
    let (mut is_passed, mut pending) = (live.clone(), Vec::new());
    // Backwards, nearly all uses come before their value, so that memory is read in order.
    for (number, block) in body.blocks.iter().enumerate().rev() {
        let is_reachable = flow.dominators.is_reachable(number as u32);
        for &value in block.insts.iter().rev() {
            is_passed[value.index()] = true;
            live[value.index()] |= !is_reachable || !body[value].kind.is_removable();
            let mut next = live[value.index()].then_some(value);
            while let Some(user) = next {
                for operand in body.operands(user) {
                    if !std::mem::replace(&mut live[operand.index()], true) && is_passed[operand.index()] {
                        pending.push(operand);
                    }
                }
                next = pending.pop();
            }
        }
    }
    body.blocks.iter_mut().for_each(|block| block.insts.retain(|value| live[value.index()]));
}

/// The value of each constant, poison and null pointer.
pub(crate) fn literals(body: &Body) -> FxHashMap<(InstKind, Type), ValueId> {
    let values = body.insts.iter().zip(0..);
    let literals = values.filter(|(inst, _)| inst.kind.is_literal() || inst.kind == InstKind::Null);
    literals.map(|(inst, number)| ((inst.kind, inst.ty), ValueId(number))).collect()
}

impl<'a> Editor<'a> {
    /// `body` has no dead instructions.
    pub fn new(body: &'a mut Body, flow: &'a Flow) -> Self {
        let mut slots = vec![Slot::default(); body.insts.len()];
        for (block, number) in body.blocks.iter().zip(0..) {
            for (&value, position) in block.insts.iter().zip(0..) {
                slots[value.index()].place = Some(Place { block: number, order: 2 * position + 1 });
                body.operands(value).for_each(|operand| slots[operand.index()].uses += 1);
            }
        }
        Self { body, flow, slots, literals: None, vectors: None, created: Vec::new(), has_replaced: false }
    }

    /// Puts the new instructions into their blocks, and takes the dead ones out. Says whether anything changed.
    pub fn finish(self) -> bool {
        if !self.has_replaced {
            return false;
        }
        let place = |value: ValueId| self.slots[value.index()].place.map(|place| (place.block, place.order));
        let mut touched = Vec::new();
        for &value in &self.created {
            if let Some((block, _)) = place(value) {
                self.body.blocks[block as usize].insts.push(value);
                touched.push(block);
            }
        }
        touched.sort_unstable();
        touched.dedup();
        touched
            .iter()
            .for_each(|&block| self.body.blocks[block as usize].insts.sort_by_key(|&value| place(value)));
        remove_dead(self.body, self.flow);
        true
    }

    pub fn place(&self, value: ValueId) -> Option<Place> {
        self.slots[value.index()].place
    }

    pub(super) fn uses(&self, value: ValueId) -> u32 {
        self.slots[value.index()].uses
    }

    /// Whether the value's cost goes with its last use. A phi may be part of a cycle, so only
    /// [`remove_dead`] can tell.
    pub(super) fn is_counted(&self, value: ValueId) -> bool {
        let kind = self.body[value].kind;
        self.place(value).is_some() && kind.is_removable() && kind != InstKind::Phi
    }

    pub(super) fn depth(&self, value: ValueId) -> u8 {
        let is_literal = self.body[value].kind.is_literal() || self.body[value].lanes().is_some();
        self.slots[value.index()].depth.max((!is_literal).into())
    }

    pub(super) fn update_depth(&mut self, value: ValueId) {
        let deepest = self.body.operands(value).map(|operand| self.depth(operand)).max().unwrap_or(0);
        self.slots[value.index()].depth = deepest.saturating_add(1);
    }

    /// Whether an instruction at `at` may use `value`.
    pub(super) fn is_available(&self, value: ValueId, at: Place) -> bool {
        self.place(value).is_none_or(|place| self.precedes(place, at))
    }

    /// New instructions at one place keep the order they were made in.
    pub fn precedes(&self, first: Place, second: Place) -> bool {
        if first.block == second.block {
            first.order < second.order || first.order == second.order && first.order.is_multiple_of(2)
        } else {
            self.flow.dominators.dominates(first.block, second.block)
        }
    }

    /// The constant or poison that `class` is.
    pub(super) fn literal_of(&mut self, graph: &Graph, class: Id) -> ValueId {
        let (ty, Some(lanes)) = (graph.class(class).ty, graph.lanes(class)) else {
            let bits = graph.class(class).literal.and_then(Head::bits);
            return self.literal(bits.map_or(InstKind::Poison, InstKind::Constant), graph.class(class).ty);
        };
        let is_it = |&&known: &&ValueId| self.body[known].ty == ty && self.body[known].lanes() == Some(lanes);
        let vectors = self.vectors.get_or_insert_with(|| {
            (0..self.body.insts.len() as u32)
                .map(ValueId)
                .filter(|&it| self.body[it].lanes().is_some())
                .collect()
        });
        vectors.iter().rev().take(MAX_VECTORS).find(is_it).copied().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            vectors.push(self.body.add(Inst::of_lanes(ty, lanes)));
            vectors[vectors.len() - 1]
        })
    }

    pub fn literal(&mut self, kind: InstKind, ty: Type) -> ValueId {
        *self.literals.get_or_insert_with(|| literals(self.body)).entry((kind, ty)).or_insert_with(|| {
            self.slots.push(Slot::default());
            self.body.add(Inst::new(kind, ty, []))
        })
    }

    /// Adds an instruction that has no uses yet.
    pub fn create(&mut self, inst: Inst, place: Place) -> ValueId {
        let value = self.body.add(inst);
        self.slots.push(Slot { place: Some(place), ..Slot::default() });
        self.created.push(value);
        self.update_depth(value);
        value
    }

    pub fn keep_only_flags(&mut self, value: ValueId, flags: Flags) {
        self.body[value].flags &= flags;
    }

    /// Gives all uses of `old` to `new`.
    pub fn replace(&mut self, old: ValueId, new: ValueId) {
        let uses = std::mem::take(&mut self.slots[old.index()].uses);
        (self.body[old].replacement, self.has_replaced) = (Some(new), true);
        if uses == 0 {
            return;
        }
        let mut pending = vec![(new, uses)];
        while let Some((value, added)) = pending.pop() {
            if self.uses(value) == 0 && self.is_counted(value) {
                pending.extend(self.body.operands(value).map(|operand| (operand, 1)));
            }
            self.slots[value.index()].uses += added;
        }
        let mut released: Vec<ValueId> = self.body.operands(old).collect();
        while let Some(value) = released.pop() {
            self.slots[value.index()].uses -= 1;
            if self.uses(value) == 0 && self.is_counted(value) {
                released.extend(self.body.operands(value));
            }
        }
    }
}
