//! Does once, below a phi, what all its incoming values do: `phi(a + 1, b + 1)` is `phi(a, b) + 1`.
//! Likewise for the stores that end all predecessors of a block.

use egret_rules::{Home, Inst, InstKind, Role, Scalar, ValueId, mask};

use super::{Draft, Values, evaluate};

/// A phi with more predecessors is left alone.
const MAX_EDGES: usize = 64;

/// A load is moved past at most this many instructions.
const MAX_DISTANCE: usize = 32;

impl Draft<'_> {
    pub(super) fn sink(&mut self, phi: ValueId, block: u32) -> Option<()> {
        let edges = &self.predecessors[block as usize];
        let first = self.body.operands(phi).find(|&it| self.block_of(it).is_some())?;
        if edges.len() > MAX_EDGES || self.uses(first) as usize > edges.len() || !self.is_sinkable(first) {
            return None;
        }
        let (incoming, model) = (self.operands(phi), self.operands(first));
        let (mut sunk, mut differing) = (Values::new(), None);
        for (&value, &from) in incoming.iter().zip(edges).filter(|(it, _)| self.block_of(**it).is_some()) {
            let is_only_used_here =
                incoming.iter().filter(|&&it| it == value).count() == self.uses(value) as usize;
            let operands = self
                .aligned(value, first)
                .filter(|_| is_only_used_here && self.may_move_down(value, from, block))?;
            for position in (0..model.len()).filter(|&position| operands[position] != model[position]) {
                (*differing.get_or_insert(position) == position).then_some(())?;
            }
            sunk.extend((!sunk.contains(&value)).then_some(value));
        }
        let position = differing.unwrap_or(0);
        let is_shared = |(at, &operand): (usize, &ValueId)| at == position || self.is_above(operand, block);
        let saved =
            self.cost(phi) + sunk.iter().filter(|&&it| it != first).map(|&it| self.cost(it)).sum::<f64>();
        let ty = self.body[*model.get(position)?].ty;
        if sunk.len() < 2 || saved <= self.phi_cost(ty) || !model.iter().enumerate().all(is_shared) {
            return None;
        }
        let top = self.top(block)?;
        let sources = incoming.iter().map(|&value| match self.block_of(value) {
            Some(_) => Some(self.aligned(value, first)?[position]),
            None => self.preimage(value, first),
        });
        let sources: Values = sources.collect::<Option<_>>()?;
        (differing.is_none() || self.may_vary(first, position, &sources)).then_some(())?;
        let mut inst = self.merged(&sunk);
        if incoming.iter().any(|&it| self.block_of(it).is_none()) {
            inst.flags = 0;
        }
        inst.operands = model;
        inst.operands[position] = self.phi(block, sources, phi);
        let origin = if inst.is_copy { first } else { phi };
        let below = self.insert(inst, (block, top), origin);
        self.replace(phi, below, "op-sunk-below-phi");
        Some(())
    }

    /// Where every predecessor ends in a store to one address, `block` can begin with it instead.
    pub(super) fn sink_stores(&mut self, block: u32) -> Option<()> {
        let edges = &self.predecessors[block as usize];
        (2..=MAX_EDGES).contains(&edges.len()).then_some(())?;
        let stores: Values = edges.iter().map(|&from| self.final_store(from)).collect::<Option<_>>()?;
        let values: Values = stores.iter().map(|&store| self.operand(store, 0)).collect();
        let (address, ty) = (self.operand(stores[0], 1), self.body[values[0]].ty);
        let is_alike = |(&store, &value)| self.operand(store, 1) == address && self.body[value].ty == ty;
        let needs_phi = values.iter().any(|&value| value != values[0] || !self.is_above(value, block));
        let saved: f64 = stores[1..].iter().map(|&store| self.cost(store)).sum();
        let pays = !needs_phi || saved > self.phi_cost(ty);
        (pays && stores.iter().zip(&values).all(is_alike) && self.is_above(address, block)).then_some(())?;
        let (top, mut store) = (self.top(block)?, self.merged(&stores));
        store.operands.extend([self.phi(block, values, stores[0]), address]);
        self.insert(store, (block, top), stores[0]);
        stores.iter().for_each(|&store| self.erase(store, "stores-sunk-into-successor"));
        Some(())
    }

    /// The store after which `block` only computes, and goes on to its one successor.
    fn final_store(&self, block: u32) -> Option<ValueId> {
        let (&last, rest) = self.listed(block).split_last()?;
        (self.body[last].kind == InstKind::Branch && self.body[last].operands.is_empty()).then_some(())?;
        let computes = |it: &ValueId| matches!(self.body[*it].kind, InstKind::Op(_) | InstKind::Pure(_));
        let store = rest.iter().copied().rev().take(MAX_DISTANCE).find(|it| !computes(it))?;
        let is_live = self.block_of(store).is_some() && self.flow.dominators.is_reachable(block);
        (self.body[store].kind == InstKind::Store && is_live).then_some(store)
    }

    fn is_sinkable(&self, value: ValueId) -> bool {
        match self.body[value].kind {
            InstKind::Op(op) => !self.strategy.library.op(op).has_choice() && self.can_redo(value, op),
            InstKind::Pure(_) => {
                matches!(self.body[value].role, Role::Plain | Role::Step(_) | Role::FromNumber)
            }
            kind => matches!(kind, InstKind::Load | InstKind::Lanes(_)),
        }
    }

    /// The operands of `value`, if it does what `model` does, in the order that shares more with it.
    fn aligned(&self, value: ValueId, model: ValueId) -> Option<Values> {
        let (mut ours, theirs, kind) = (self.operands(value), self.operands(model), self.body[value].kind);
        let commutes = kind == self.body[model].kind
            && matches!(kind, InstKind::Op(op) if self.strategy.library.op(op).is_commutative());
        if commutes && ours[0] != theirs[0] && ours[1] != theirs[1] {
            ours.reverse();
        }
        let has_same_types =
            ours.iter().map(|&it| self.body[it].ty).eq(theirs.iter().map(|&it| self.body[it].ty));
        (kind == self.body[model].kind && has_same_types && self.is_sinkable(value)).then_some(ours)
    }

    /// Whether `value`, which reaches `block` by way of `from`, gives the same there and runs no more often.
    fn may_move_down(&self, value: ValueId, from: u32, block: u32) -> bool {
        let (inst, Some(own)) = (&self.body[value], self.block_of(value)) else { return false };
        let is_harmless = |it: &&ValueId| {
            let kind = self.body[**it].kind;
            kind.is_removable()
                || matches!(kind, InstKind::Branch | InstKind::Assume)
                || self.body[**it].role == Role::Switch
        };
        self.flow.dominators.is_reachable(from)
            && match inst.kind {
                InstKind::Load => self
                    .listed(from)
                    .iter()
                    .rev()
                    .take(MAX_DISTANCE)
                    .take_while(is_harmless)
                    .any(|&it| it == value),
                InstKind::Op(op) if !self.strategy.library.op(op).chooses(inst.flags) => {
                    own == from || !self.flow.is_deeper(block, own)
                }
                _ => own == from,
            }
    }

    /// A constant from which `cast`, an extension, makes `constant`.
    fn preimage(&mut self, constant: ValueId, cast: ValueId) -> Option<ValueId> {
        (self.is_op(cast, self.ops.zext) || self.is_op(cast, self.ops.sext)).then_some(())?;
        let (bits, ty) = (self.bits(constant)?, self.body[self.operand(cast, 0)].ty);
        let narrow = Inst::new(InstKind::Constant(bits & mask(ty.scalar.width())), ty, []);
        let plain = Inst::new(self.body[cast].kind, self.body[cast].ty, []);
        (evaluate(self, &plain, &[&narrow])?.kind == InstKind::Constant(bits)).then(|| self.outside(narrow))
    }

    /// Whether the operand at `position` may be a phi of `sources`. A constant there may be required,
    /// or be what makes the instruction fast, and a local object should stay in plain sight.
    fn may_vary(&self, model: ValueId, position: usize, sources: &[ValueId]) -> bool {
        let (inst, home) = (&self.body[model], |it: ValueId| self.object(it).map(|object| object.home));
        let is_variable = |&it: &ValueId| {
            self.block_of(it).is_some()
                || self.body[it].role == Role::Argument
                || home(it) == Some(Home::Exclusive)
        };
        let is_local = |&it: &ValueId| {
            let base = self.body.operands(it).next().filter(|_| self.body[it].kind != InstKind::Load);
            [it].into_iter().chain(base).any(|it| home(it) == Some(Home::Stack))
        };
        let is_uniform = self.body.operands(model).all(|it| self.body[it].ty == self.body[sources[0]].ty);
        let takes_constants = match inst.kind {
            InstKind::Op(op) => is_uniform && self.strategy.library.op(op).undefined().is_none(),
            _ => false,
        };
        let is_base = position == 0 && inst.kind != InstKind::Load;
        let is_global =
            |&it: &ValueId| home(it) == Some(Home::Global) || matches!(self.body[it].role, Role::Offset(..));
        let is_pointer = self.body[sources[0]].ty.scalar == Scalar::Pointer || inst.kind == InstKind::Load;
        !(is_pointer && sources.iter().any(is_local))
            && (takes_constants || sources.iter().all(|it| is_variable(it) || is_base && is_global(it)))
    }

    /// An instruction without operands that promises what all of `sunk` do.
    fn merged(&mut self, sunk: &[ValueId]) -> Inst {
        let template =
            |it: &Inst, own: ValueId| it.origin.map_or(Some(own), |origin| it.is_copy.then_some(origin));
        let first = &self.body[sunk[0]];
        let (mut inst, kept) = (Inst::new(first.kind, first.ty, []), template(first, sunk[0]));
        (inst.flags, inst.alignment) = (first.flags, first.alignment);
        inst.is_copy = kept.is_some() && !matches!(inst.kind, InstKind::Op(_));
        inst.role =
            if sunk.iter().all(|&it| self.body[it].role == first.role) { first.role } else { Role::Plain };
        for &other in &sunk[1..] {
            inst.flags &= self.body[other].flags;
            inst.alignment = inst.alignment.min(self.body[other].alignment);
            let gone = template(&self.body[other], other).unwrap_or(other);
            self.body.merges.extend(kept.filter(|_| inst.is_copy).map(|kept| (kept, gone)));
        }
        inst
    }
}
