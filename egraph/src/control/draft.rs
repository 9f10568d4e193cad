//! A function during one sweep of changes that span blocks.
//!
//! The blocks keep listing what they did when the sweep began. What has gone is skipped, and what
//! is new gets its place at the end, so only the next sweep reads it.

use egret_rules::{Block, Body, Inst, InstKind, Object, OpId, Role, Scalar, Type, ValueId, Vocabulary, mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::{Flow, Strategy, literals, remove_dead};
use crate::stats::Stats;

pub(crate) type Values = SmallVec<[ValueId; 4]>;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// `None` outside the blocks, and once it has gone.
    block: Option<u32>,
    uses: u32,
}

pub(crate) struct Draft<'a> {
    pub body: &'a mut Body,
    pub flow: &'a Flow,
    pub strategy: Strategy<'a>,
    pub ops: &'a Vocabulary,
    pub predecessors: &'a [SmallVec<[u32; 2]>],
    stats: &'a mut Stats,
    slots: Vec<Slot>,
    tops: Vec<Option<ValueId>>,
    literals: FxHashMap<(InstKind, Type), ValueId>,
    /// The new instructions that go before each old one.
    inserted: FxHashMap<ValueId, Values>,
    /// Those that go after these and before a block's last instruction, since they may use them.
    appended: FxHashMap<ValueId, Values>,
    new_phis: Vec<ValueId>,
    has_changed: bool,
}

/// Runs `sweep` until it changes nothing, at most `limit` times. Says whether it changed anything.
pub(crate) fn sweep_until_stable(
    (body, flow, strategy, stats): (&mut Body, &mut Flow, Strategy, &mut Stats),
    limit: usize,
    sweep: impl Fn(&mut Draft),
) -> bool {
    let Some(ops) = body.vocabulary.clone() else { return false };
    let mut sweeps = 0;
    while sweeps < limit {
        let mut slots = vec![Slot::default(); body.insts.len()];
        for (block, number) in body.blocks.iter().zip(0..) {
            for &value in &block.insts {
                slots[value.index()].block = Some(number);
                body.operands(value).for_each(|operand| slots[operand.index()].uses += 1);
            }
        }
        let tops = body.blocks.iter().map(|block| top_of(body, block)).collect();
        let (literals, inserted, appended, new_phis, has_changed) = Default::default();
        let (ops, predecessors) = (&*ops, &flow.predecessors[..]);
        let mut draft = Draft {
            body,
            flow,
            strategy,
            ops,
            predecessors,
            stats,
            slots,
            tops,
            literals,
            inserted,
            appended,
            new_phis,
            has_changed,
        };
        sweep(&mut draft);
        if !draft.has_changed {
            break;
        }
        draft.finish();
        flow.refresh_memory(body);
        sweeps += 1;
    }
    sweeps > 0
}

fn top_of(body: &Body, block: &Block) -> Option<ValueId> {
    let is_head = |it: &&ValueId| body[**it].kind == InstKind::Phi || body[**it].role == Role::Head;
    let (heads, rest) = block.insts.split_at(block.insts.iter().take_while(is_head).count());
    // What replaced such a phi would come after the pad that uses it.
    let pad_uses_phi = heads.iter().any(|&head| {
        body[head].kind == InstKind::Effect && body.operands(head).any(|it| body[it].kind == InstKind::Phi)
    });
    rest.first().copied().filter(|_| !pad_uses_phi)
}

impl Draft<'_> {
    fn finish(mut self) {
        for block in &mut self.body.blocks {
            if !self.inserted.is_empty() || !self.appended.is_empty() {
                let with_new = |old: ValueId| {
                    let new = [self.inserted.remove(&old), self.appended.remove(&old)];
                    new.into_iter().flatten().flatten().chain([old])
                };
                block.insts = block.insts.drain(..).flat_map(with_new).collect();
            }
            block.insts.retain(|value| self.slots[value.index()].block.is_some());
        }
        self.new_phis.retain(|phi| self.slots[phi.index()].block.is_some());
        let block_of = |phi: &ValueId| self.slots[phi.index()].block.unwrap_or(0) as usize;
        self.new_phis.sort_by_key(block_of);
        for phis in self.new_phis.chunk_by(|a, b| block_of(a) == block_of(b)) {
            self.body.blocks[block_of(&phis[0])].insts.splice(0..0, phis.iter().copied());
        }
        remove_dead(self.body, self.flow);
    }

    /// What `block` listed when the sweep began.
    pub fn listed(&self, block: u32) -> &[ValueId] {
        &self.body.blocks[block as usize].insts
    }

    pub fn terminator(&self, block: u32) -> ValueId {
        self.listed(block)[self.listed(block).len() - 1]
    }

    /// The first instruction of `block` that others than phis may go before.
    pub fn top(&self, block: u32) -> Option<ValueId> {
        self.tops[block as usize]
    }

    /// `None` for a value from outside, and for an instruction that has gone.
    pub fn block_of(&self, value: ValueId) -> Option<u32> {
        self.slots[value.index()].block
    }

    pub fn has_gone(&self, value: ValueId) -> bool {
        let kind = self.body[value].kind;
        let is_outside =
            kind.is_literal() || matches!(kind, InstKind::External | InstKind::Null | InstKind::Undef);
        !is_outside && self.block_of(value).is_none()
    }

    pub fn uses(&self, value: ValueId) -> u32 {
        self.slots[value.index()].uses
    }

    /// Whether `value` is defined before `block` is entered. One that ends a block may be so on some edges only.
    pub fn is_above(&self, value: ValueId, block: u32) -> bool {
        self.block_of(value).is_none_or(|own| {
            own != block && self.flow.dominators.dominates(own, block) && self.terminator(own) != value
        })
    }

    pub fn operand(&self, value: ValueId, position: usize) -> ValueId {
        self.body.resolve(self.body[value].operands[position])
    }

    pub fn operands(&self, value: ValueId) -> Values {
        self.body.operands(value).collect()
    }

    pub fn bits(&self, value: ValueId) -> Option<u128> {
        if let InstKind::Constant(bits) = self.body[value].kind { Some(bits) } else { None }
    }

    pub fn is_op(&self, value: ValueId, op: OpId) -> bool {
        self.body[value].kind == InstKind::Op(op)
    }

    pub fn object(&self, value: ValueId) -> Option<&Object> {
        let Role::Object(number) = self.body[value].role else { return None };
        self.body.storage.objects.get(number as usize)
    }

    pub fn cost(&self, value: ValueId) -> f64 {
        let is_own = |operand| self.uses(operand) == 1 && self.block_of(operand) == self.block_of(value);
        self.strategy.cost_among(self.body, value, is_own)
    }

    pub fn phi_cost(&self, ty: Type) -> f64 {
        self.strategy.cost_of(self.body, &Inst::new(InstKind::Phi, ty, []))
    }

    /// Whether the host can make `value`, which is of `op`, anew. It reads some ops that it cannot write.
    pub fn can_redo(&self, value: ValueId, op: OpId) -> bool {
        let scalars: SmallVec<[Scalar; 4]> =
            self.body.operands(value).map(|it| self.body[it].ty.scalar).collect();
        self.strategy.host.supported_flags(op, &scalars, self.body[value].ty).is_some()
    }

    /// Adds a value that is in no block.
    pub fn outside(&mut self, inst: Inst) -> ValueId {
        let key =
            (inst.kind != InstKind::External && inst.operands.is_empty()).then_some((inst.kind, inst.ty));
        if key.is_some() && self.literals.is_empty() {
            // Value numbering tells constants apart by their position, so each must have one.
            self.literals = literals(self.body);
        }
        key.and_then(|key| self.literals.get(&key).copied()).unwrap_or_else(|| {
            self.slots.push(Slot::default());
            let value = self.body.add(inst);
            self.literals.extend(key.map(|key| (key, value)));
            value
        })
    }

    pub fn literal(&mut self, kind: InstKind, ty: Type) -> ValueId {
        self.outside(Inst::new(kind, ty, []))
    }

    pub fn number(&mut self, bits: u128, ty: Type) -> ValueId {
        self.literal(InstKind::Constant(bits & mask(ty.scalar.width())), ty)
    }

    pub fn truth(&mut self, truth: bool) -> ValueId {
        self.number(truth.into(), Scalar::BOOL.into())
    }

    fn create(&mut self, mut inst: Inst, block: u32, origin: ValueId) -> ValueId {
        inst.operands.iter_mut().for_each(|operand| *operand = self.body.resolve(*operand));
        inst.operands.iter().for_each(|operand| self.slots[operand.index()].uses += 1);
        inst.origin = Some(self.body[origin].origin.unwrap_or(origin));
        self.slots.push(Slot { block: Some(block), uses: 0 });
        self.body.add(inst)
    }

    /// Puts `inst` before `anchor`, which `block` listed when the sweep began.
    pub fn insert(&mut self, inst: Inst, (block, anchor): (u32, ValueId), origin: ValueId) -> ValueId {
        let value = self.create(inst, block, origin);
        self.inserted.entry(anchor).or_default().push(value);
        value
    }

    /// Puts `inst` at the end of `block`, after all that is or will be inserted there.
    pub fn append(&mut self, inst: Inst, block: u32, origin: ValueId) -> ValueId {
        let (value, last) = (self.create(inst, block, origin), self.terminator(block));
        self.appended.entry(last).or_default().push(value);
        value
    }

    /// The value that is `incoming` from each predecessor of `block`: a new phi, if they differ.
    pub fn phi(&mut self, block: u32, incoming: Values, origin: ValueId) -> ValueId {
        if incoming.iter().all(|&value| value == incoming[0]) && self.is_above(incoming[0], block) {
            return incoming[0];
        }
        let phi = self.create(Inst::new(InstKind::Phi, self.body[incoming[0]].ty, incoming), block, origin);
        self.new_phis.push(phi);
        phi
    }

    pub fn note(&mut self, value: ValueId, name: &'static str) {
        self.stats.note(value, name);
        self.has_changed = true;
    }

    /// Gives all uses of `old` to `new`, and takes `old` out.
    pub fn replace(&mut self, old: ValueId, new: ValueId, name: &'static str) {
        self.slots[new.index()].uses += std::mem::take(&mut self.slots[old.index()].uses);
        self.body[old].replacement = Some(new);
        self.erase(old, name);
    }

    /// Replaces `old`, which `block` listed when the sweep began, by a new instruction at its place.
    pub fn rewrite(&mut self, old: ValueId, block: u32, inst: Inst, name: &'static str) -> ValueId {
        let new = self.insert(inst, (block, old), old);
        self.replace(old, new, name);
        new
    }

    /// Takes out an instruction that has no uses, or only such as go too.
    pub fn erase(&mut self, value: ValueId, name: &'static str) {
        if self.slots[value.index()].block.take().is_some() {
            self.note(value, name);
            self.release(self.body.operands(value).collect());
        }
    }

    /// Only a phi, a load, a store and a block's last instruction may be changed so.
    pub fn set_operand(&mut self, user: ValueId, position: usize, value: ValueId, name: &'static str) {
        let old = self.operand(user, position);
        if old != value {
            self.body[user].operands[position] = value;
            self.slots[value.index()].uses += 1;
            self.note(user, name);
            self.release(vec![old]);
        }
    }

    fn release(&mut self, mut values: Vec<ValueId>) {
        while let Some(value) = values.pop() {
            let slot = &mut self.slots[value.index()];
            slot.uses -= 1;
            if slot.uses == 0 && self.body[value].kind.is_removable() && slot.block.take().is_some() {
                values.extend(self.body.operands(value));
            }
        }
    }
}
