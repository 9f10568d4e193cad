//! Finds the islands of a function.

use egret_rules::{Body, Inst, InstKind, OpId, Scalar, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Island, Part};
use crate::analysis::{Facts, facts_near};
use crate::edit::Flow;
use crate::engine::Engine;
use crate::import::maybe_undef;

/// A larger island seldom comes twice, and more often needs to know where its values are.
const MAX_OPS: usize = 32;

const NONE: u32 = u32::MAX;

/// Ops are named by their positions in [`Chart::ops`].
#[derive(Clone, Copy)]
struct Slot {
    /// For an op, an earlier one of its island, or itself. They lead to the first.
    link: u32,
    /// For an op, the next of its island.
    next: u32,
    /// The first op of the last island that it was a part of, and which part.
    part: (u32, u16),
    /// Whether something uses it that is no op of the graph.
    is_used_outside: bool,
}

pub(super) struct Chart<'a> {
    body: &'a Body,
    engine: &'a Engine<'a>,
    /// By value.
    slots: Vec<Slot>,
    /// Dominators first.
    ops: Vec<ValueId>,
    /// The phis of which something is known.
    phis: FxHashMap<ValueId, Facts>,
}

impl<'a> Chart<'a> {
    pub fn new(body: &'a Body, flow: &Flow, engine: &'a Engine<'a>) -> Self {
        let slot = Slot { link: NONE, next: NONE, part: (NONE, 0), is_used_outside: false };
        let (slots, maybe_undef) = (vec![slot; body.insts.len()], maybe_undef(body));
        let mut chart = Self { body, engine, slots, ops: Vec::new(), phis: FxHashMap::default() };
        for &value in flow.dominators.preorder().iter().flat_map(|&it| &body.blocks[it as usize].insts) {
            if let Some((_, op)) = chart.op_of(value).filter(|_| !maybe_undef[value.index()]) {
                chart.add(value, op);
            } else {
                body.operands(value).for_each(|it| chart.slots[it.index()].is_used_outside = true);
                chart.note_phi(value);
            }
        }
        for position in (0..chart.ops.len() as u32).rev() {
            let first = chart.first(position);
            if first != position {
                chart.slot(position).next = std::mem::replace(&mut chart.slot(first).next, position);
            }
        }
        chart
    }

    /// Visits those that can be tried.
    pub fn for_each_island(mut self, mut visit: impl FnMut(&Island)) {
        let mut island = Island::default();
        for first in 0..self.ops.len() as u32 {
            if self.slot(first).link == first && self.describe(first, &mut island).is_some() {
                visit(&island);
            }
        }
    }

    /// The op that the graph would have for `value`.
    fn op_of(&self, value: ValueId) -> Option<(OpId, &'a Inst)> {
        let inst = self.body.meaning(value);
        let InstKind::Op(op) = inst.kind else { return None };
        (!self.engine.library.op(op).is_float_op()).then_some((op, inst))
    }

    fn add(&mut self, value: ValueId, op: &Inst) {
        let (body, mut first) = (self.body, self.ops.len() as u32);
        self.slots[value.index()].link = first;
        self.ops.push(value);
        for operand in op.operands.iter().map(|&it| body.resolve(it)) {
            let link = self.slots[operand.index()].link;
            if link != NONE {
                let other = self.first(link);
                self.slot(first.max(other)).link = first.min(other);
                first = first.min(other);
            }
        }
    }

    fn slot(&mut self, position: u32) -> &mut Slot {
        &mut self.slots[self.ops[position as usize].index()]
    }

    fn first(&mut self, mut position: u32) -> u32 {
        while let link = self.slot(position).link
            && link != position
        {
            let above = self.slot(link).link;
            self.slot(position).link = above;
            position = above;
        }
        position
    }

    /// Like the graph, it knows nothing of a value that is still to come.
    fn note_phi(&mut self, phi: ValueId) -> Option<()> {
        let (body, scalar) = (self.body, self.body[phi].ty.scalar);
        (body[phi].kind == InstKind::Phi && matches!(scalar, Scalar::Int(_))).then_some(())?;
        let is_seen = |it: ValueId| body[it].kind.is_literal() || self.slots[it.index()].link != NONE;
        body.operands(phi).all(|it| is_seen(it) || self.phis.contains_key(&it)).then_some(())?;
        let mut facts = Facts { never_poison: true, ..Facts::poison(scalar.width()) };
        for operand in body.operands(phi) {
            let near = || facts_near(body, self.engine.library, &self.engine.analyses, operand);
            facts = facts.join(&self.phis.get(&operand).copied().unwrap_or_else(near));
            (facts != Facts::unknown(scalar.width())).then_some(())?;
        }
        self.phis.insert(phi, facts);
        Some(())
    }

    /// Fills in the island that starts at the op `first`, if it can be tried.
    fn describe(&mut self, first: u32, Island { parts, values }: &mut Island) -> Option<()> {
        parts.clear();
        values.clear();
        let (body, mut position) = (self.body, first);
        for _ in 0..MAX_OPS {
            let value = self.ops[position as usize];
            let (op, inst) = self.op_of(value).filter(|(_, inst)| inst.ty.shape == 0)?;
            let mut operands = SmallVec::new();
            for operand in inst.operands.iter().map(|&it| body.resolve(it)) {
                if self.slots[operand.index()].part.0 != first {
                    self.slots[operand.index()].part = (first, parts.len() as u16);
                    parts.push(self.leaf(operand)?);
                    values.push(operand);
                }
                operands.push(self.slots[operand.index()].part.1);
            }
            let is_itself = std::ptr::eq(inst, &body[value]);
            // A trial would not see what else goes with the instruction, such as the call behind a field.
            let is_shown = |it: ValueId| body[it].kind.is_literal() || values.contains(&it);
            (is_itself || body[value].kind.is_removable() && body.operands(value).all(is_shown))
                .then_some(())?;
            let Slot { next, is_used_outside, .. } = self.slots[value.index()];
            let (scalar, flags, is_directed) = (inst.ty.scalar, inst.flags, inst.is_directed);
            self.slots[value.index()].part = (first, parts.len() as u16);
            parts.push(Part::Op { op, scalar, flags, operands, is_itself, is_directed, is_used_outside });
            values.push(value);
            if next == NONE {
                return Some(());
            }
            position = next;
        }
        None
    }

    fn leaf(&self, value: ValueId) -> Option<Part> {
        let inst = &self.body[value];
        let (scalar, promises) = (inst.ty.scalar, inst.promises.as_deref());
        (inst.ty.shape == 0 && promises.is_none_or(|it| it.refined_by.is_none())).then_some(())?;
        let facts = match inst.kind {
            kind if kind.is_literal() => return Some(Part::Literal(kind, scalar)),
            InstKind::Phi => self.phis.get(&value).copied(),
            _ => promises.and_then(|it| it.range).map(|_| Facts::promised(inst)),
        };
        Some(Part::Leaf(scalar, promises.is_some_and(|it| it.defined), facts.map(Box::new)))
    }
}
