//! Does an op on phis once for each edge, where that leaves less to do: `phi(1, 2) + 3` is `phi(4, 5)`.

use egret_rules::{Inst, InstKind, OpId, Scalar, Value, ValueId};
use smallvec::SmallVec;

use super::{Draft, Values};
use crate::cost::Objective;

/// A phi with more predecessors is left alone.
const MAX_EDGES: usize = 64;

/// What an op comes to on one edge.
enum Outcome {
    Literal(Inst),
    Existing(ValueId),
    /// It must still be done, on these operands.
    Open(Values),
}

/// The constant that `inst`, an op, gives for constant `operands`. Undefined behaviour gives poison.
pub(crate) fn evaluate(draft: &Draft, inst: &Inst, operands: &[&Inst]) -> Option<Inst> {
    let InstKind::Op(op) = inst.kind else { return None };
    let op = draft.strategy.library.op(op);
    let is_constant = |it: &&Inst| it.kind.is_literal() || it.lanes().is_some();
    let is_number = matches!(inst.ty.scalar, Scalar::Int(_) | Scalar::Float(_));
    if !is_number || !operands.iter().all(is_constant) || op.is_float_op() && draft.body.has_float_modes {
        return None;
    }
    let scalars: SmallVec<[Scalar; 4]> = operands.iter().map(|it| it.ty.scalar).collect();
    // What `sin` and the like give is up to the machine's library.
    let types = op.instantiate(&scalars, inst.ty.scalar).filter(|_| !op.is_approximate())?;
    let lane = |lane: usize| {
        let read = |it: &&Inst| {
            let bits = if let InstKind::Constant(bits) = it.kind {
                Some(bits)
            } else {
                it.lanes().and_then(|it| it[lane])
            };
            Value::integer(bits.unwrap_or(0), bits.is_none().into())
        };
        let outcome = op.fold(&types, inst.flags, &operands.iter().map(read).collect::<SmallVec<[_; 3]>>());
        (outcome.undefined | outcome.value.poison == 0).then_some(outcome.value.bits)
    };
    let count = operands.iter().find_map(|it| it.lanes()).map_or(1, <[_]>::len);
    Some(Inst::of_lanes(inst.ty, &(0..count).map(lane).collect::<SmallVec<[_; 2]>>()))
}

impl Draft<'_> {
    pub(super) fn fold_into_phis(&mut self, value: ValueId, op: OpId, own_block: u32) -> Option<()> {
        let is_phi = |it: &ValueId| self.body[*it].kind == InstKind::Phi;
        let mut blocks = self.body.operands(value).filter(is_phi).filter_map(|phi| self.block_of(phi));
        let first = blocks.next()?;
        let block = blocks.fold(first, |a, b| if self.flow.dominators.dominates(a, b) { b } else { a });
        let (operands, edges) = (self.operands(value), &self.predecessors[block as usize]);
        let is_local = |it: &ValueId| is_phi(it) && self.block_of(*it) == Some(block);
        if edges.len() > MAX_EDGES || !operands.iter().all(|it| is_local(it) || self.is_above(*it, block)) {
            return None;
        }
        let on_edge = |edge| {
            operands.iter().map(|it| if is_local(it) { self.operand(*it, edge) } else { *it }).collect()
        };
        let mut outcomes = SmallVec::<[Outcome; 4]>::new();
        for outcome in (0..edges.len()).map(|edge| self.outcome(value, op, on_edge(edge))) {
            // Mostly the op would have to be done on two edges, with other operands.
            if let (Some(Outcome::Open(last)), Outcome::Open(next)) = (outcomes.last(), &outcome)
                && !next.iter().all(|operand| last.contains(operand))
            {
                return None;
            }
            outcomes.push(outcome);
        }
        let mut phis: Values = operands.iter().copied().filter(is_local).collect();
        phis.sort_unstable();
        let dying = phis.chunk_by(|a, b| a == b).filter(|uses| self.uses(uses[0]) as usize == uses.len());
        let saved: f64 = dying.map(|uses| self.cost(uses[0])).sum();
        let shared = self.shared_operands(op, &outcomes, block);
        if let Some(operands) = shared.filter(|_| saved > 0.0 && self.can_redo(value, op)) {
            self.rewrite(value, own_block, self.redone(value, operands), "op-on-swapped-phis");
            return Some(());
        }
        // On a machine, a phi that replaces no other needs one more register, and a move on each edge.
        if saved == 0.0 && self.strategy.objective != Objective::Count {
            return None;
        }
        let mut open = outcomes.iter().zip(edges).filter_map(|(outcome, &from)| match outcome {
            Outcome::Open(operands) => Some((operands, from)),
            _ => None,
        });
        let (open, None) = (open.next(), open.next()) else { return None };
        let phi_cost = self.phi_cost(self.body[value].ty);
        let gain = saved - phi_cost + if open.is_some() { 0.0 } else { self.cost(value) };
        // At equal cost, the op must come to meet another that only it uses, or the phi may repeat a test.
        let is_promising = match open {
            Some((operands, _)) => {
                operands.iter().any(|&it| !self.is_above(it, block) && self.may_combine(it))
            }
            None => self.body[value].ty == Scalar::BOOL.into(),
        };
        let pays = gain > 0.0 && (saved > 0.0 || is_promising)
            || gain == 0.0 && is_promising && !self.body[value].is_directed;
        let may_move = |(_, from)| block == own_block && self.may_move_up(value, op, block, from);
        if !pays || self.flow.is_deeper(block, own_block) && saved == 0.0 || !open.is_none_or(may_move) {
            return None;
        }
        let incoming = outcomes.into_iter().zip(edges).map(|(outcome, &from)| match outcome {
            Outcome::Literal(inst) => self.outside(inst),
            Outcome::Existing(value) => value,
            Outcome::Open(operands) => self.append(self.redone(value, operands), from, value),
        });
        let incoming = incoming.collect();
        let phi = self.phi(block, incoming, value);
        self.replace(value, phi, "op-folded-into-phi");
        Some(())
    }

    fn outcome(&self, value: ValueId, op: OpId, operands: Values) -> Outcome {
        let (ops, ty) = (self.ops, self.body[value].ty);
        let insts: SmallVec<[&Inst; 4]> = operands.iter().map(|&it| &self.body[it]).collect();
        if let Some(literal) = evaluate(self, &self.body[value], &insts) {
            return Outcome::Literal(literal);
        }
        let extended = |it: ValueId| {
            [ops.zext, ops.sext].iter().any(|&cast| self.is_op(it, cast)).then(|| self.operand(it, 0))
        };
        let is_zero = |it: ValueId| self.bits(it) == Some(0);
        let existing = match operands[..] {
            [test, yes, no] if op == ops.select => {
                self.bits(test).map(|bits| if bits == 1 { yes } else { no })
            }
            [a, b] if [ops.add, ops.sub, ops.xor, ops.ptradd].contains(&op) && is_zero(b) => Some(a),
            [a, b] if [ops.add, ops.xor].contains(&op) && is_zero(a) => Some(b),
            [a, b] if op == ops.ne && is_zero(b) => extended(a).filter(|&it| self.body[it].ty == ty),
            [a] if op == ops.trunc => extended(a).filter(|&it| self.body[it].ty == ty),
            _ => None,
        };
        existing.map_or(Outcome::Open(operands), Outcome::Existing)
    }

    /// The operands, if every edge has the same ones, in any order that the op allows.
    fn shared_operands(&self, op: OpId, outcomes: &[Outcome], block: u32) -> Option<Values> {
        let Outcome::Open(first) = outcomes.first()? else { return None };
        let commutes = self.strategy.library.op(op).is_commutative();
        let is_same = |other: &Values| other == first || commutes && other.iter().eq(first.iter().rev());
        let is_shared = outcomes.iter().all(|it| matches!(it, Outcome::Open(other) if is_same(other)));
        (is_shared && first.iter().all(|&it| self.is_above(it, block))).then(|| first.clone())
    }

    fn may_combine(&self, value: ValueId) -> bool {
        self.uses(value) == 1 && matches!(self.body[value].kind, InstKind::Op(_) | InstKind::Phi)
    }

    /// Whether the op `value` of `block` may run at the end of `from` instead.
    fn may_move_up(&self, value: ValueId, op: OpId, block: u32, from: u32) -> bool {
        let (definition, last) = (self.strategy.library.op(op), self.terminator(from));
        self.body[last].kind == InstKind::Branch
            && self.body[last].operands.is_empty()
            && self.flow.dominators.is_reachable(from)
            && !self.flow.dominators.dominates(block, from)
            && !definition.has_choice()
            && (definition.undefined().is_none() || self.top(block) == Some(value))
            && self.can_redo(value, op)
    }

    fn redone(&self, value: ValueId, operands: Values) -> Inst {
        let mut inst = Inst::new(self.body[value].kind, self.body[value].ty, operands);
        inst.flags = self.body[value].flags;
        inst
    }
}
