//! A function that is rewritten in place: the block being read, and how many uses each value has.

use egret_rules::{Body, Inst, InstKind, Type, ValueId};
use rustc_hash::FxHashMap;

use crate::edit::{Strategy, literals};
use crate::import::maybe_undef;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// `None` outside the blocks, and once it has gone.
    block: Option<u32>,
    uses: u32,
    maybe_undef: bool,
}

pub(crate) struct Program<'a> {
    pub body: &'a mut Body,
    block: u32,
    /// What is still to be read of the block, last first. The block itself lists the rest.
    unread: Vec<ValueId>,
    slots: Vec<Slot>,
    /// Made when it is first needed.
    literals: Option<FxHashMap<(InstKind, Type), ValueId>>,
}

impl<'a> Program<'a> {
    pub fn new(body: &'a mut Body) -> Self {
        let slot = |maybe_undef| Slot { maybe_undef, ..Slot::default() };
        let mut slots: Vec<Slot> = maybe_undef(body).into_iter().map(slot).collect();
        for (block, number) in body.blocks.iter().zip(0..) {
            for &value in &block.insts {
                slots[value.index()].block = Some(number);
                body.operands(value).for_each(|operand| slots[operand.index()].uses += 1);
            }
        }
        Self { body, block: 0, unread: Vec::new(), slots, literals: None }
    }

    /// Starts on `block`, once the last one has been read to its end.
    pub fn enter(&mut self, block: u32) {
        self.block = block;
        self.unread.extend(self.body.blocks[block as usize].insts.drain(..).rev());
    }

    pub fn advance(&mut self) -> Option<ValueId> {
        let value =
            std::iter::from_fn(|| self.unread.pop()).find(|it| self.slots[it.index()].block.is_some())?;
        self.body.blocks[self.block as usize].insts.push(value);
        Some(value)
    }

    /// What has been read of the block. Some of it may have gone since.
    pub fn read(&self) -> &[ValueId] {
        &self.body.blocks[self.block as usize].insts
    }

    /// Takes back all from `start` on, and puts each of `new` before the position that it comes with.
    pub fn reread(&mut self, start: usize, mut new: Vec<(usize, ValueId)>) {
        let read = &mut self.body.blocks[self.block as usize].insts;
        for (offset, value) in read.drain(start..).enumerate().rev() {
            self.unread.push(value);
            while let Some((_, value)) = new.pop_if(|(position, _)| *position == start + offset) {
                self.unread.push(value);
            }
        }
    }

    /// Whether it is an instruction of the block being read, and has not gone.
    pub fn is_here(&self, value: ValueId) -> bool {
        self.slots[value.index()].block == Some(self.block)
    }

    pub fn uses(&self, value: ValueId) -> u32 {
        self.slots[value.index()].uses
    }

    /// What an instruction costs where it stands.
    pub fn cost(&self, strategy: Strategy, value: ValueId) -> f64 {
        let block = |it: ValueId| self.slots[it.index()].block;
        strategy
            .cost_among(self.body, value, |operand| self.uses(operand) == 1 && block(operand) == block(value))
    }

    pub fn maybe_undef(&self, value: ValueId) -> bool {
        self.slots[value.index()].maybe_undef
    }

    /// Whether it goes with its last use.
    pub fn is_mortal(&self, value: ValueId) -> bool {
        let kind = self.body[value].kind;
        self.slots[value.index()].block.is_some() && kind.is_removable() && kind != InstKind::Phi
    }

    pub fn meaning(&self, value: ValueId) -> &Inst {
        self.body.meaning(value)
    }

    pub fn literal(&mut self, kind: InstKind, ty: Type) -> ValueId {
        *self.literals.get_or_insert_with(|| literals(self.body)).entry((kind, ty)).or_insert_with(|| {
            self.slots.push(Slot::default());
            self.body.add(Inst::new(kind, ty, []))
        })
    }

    /// Adds an instruction, which [`Self::reread`] must then put into the block.
    pub fn create(&mut self, inst: Inst) -> ValueId {
        inst.operands.iter().for_each(|&operand| self.hold(operand));
        self.slots.push(Slot { block: Some(self.block), ..Slot::default() });
        self.body.add(inst)
    }

    /// Gives all uses of `old` to `new`.
    pub fn replace(&mut self, old: ValueId, new: ValueId) {
        self.slots[new.index()].uses += std::mem::take(&mut self.slots[old.index()].uses);
        self.body[old].replacement = Some(new);
    }

    /// Takes an instruction out. The caller releases its operands.
    pub fn remove(&mut self, value: ValueId) {
        self.slots[value.index()].block = None;
    }

    pub fn hold(&mut self, value: ValueId) {
        self.slots[value.index()].uses += 1;
    }

    /// Takes one use from each of `values`, and removes what is then unused.
    pub fn release(&mut self, mut values: Vec<ValueId>) {
        while let Some(value) = values.pop().map(|value| self.body.resolve(value)) {
            self.slots[value.index()].uses -= 1;
            if self.uses(value) == 0 && self.is_mortal(value) {
                self.remove(value);
                values.extend(self.body.operands(value));
            }
        }
    }
}
