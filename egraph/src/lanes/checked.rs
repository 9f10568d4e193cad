//! Ops that give their result and whether it overflowed as a pair.
//!
//! Each field is refined by a defined op, so rules see through it. But while both are used, neither
//! pays for the pair, and replacing one gains nothing yet. So during the first pass of saturation
//! the flag takes its field through a toll, and costs what it would if it were alone. Once the
//! flag is gone, the result becomes a plain op.

use egret_rules::{Body, Check, Inst, InstKind, LaneOp, LaneVocabulary, OpId, Scalar, ValueId, mask, signed};
use rustc_hash::FxHashSet;

use super::draft::{Drafter, Term};

/// The check whose flag `op` is.
pub(super) fn tested_by(vocabulary: &LaneVocabulary, op: OpId) -> Option<Check> {
    vocabulary.checks.iter().copied().find(|check| check.fields[1] == op)
}

/// The pair that `value` is a field of, and which field.
fn field_of_pair(body: &Body, value: ValueId) -> Option<(ValueId, u32)> {
    let InstKind::Lanes(LaneOp::Field(path)) = body[value].kind else { return None };
    let pair = body.operands(value).next()?;
    matches!(body[pair].kind, InstKind::Lanes(LaneOp::Checked(_)))
        .then_some((pair, body.lane_tables[path][0]?))
}

pub(super) fn raise_tolls(body: &mut Body) {
    let results =
        body.listed().filter_map(|value| field_of_pair(body, value)).filter(|&(_, field)| field == 0);
    let shared: FxHashSet<ValueId> = results.map(|(pair, _)| pair).collect();
    if shared.is_empty() {
        return;
    }
    for block in 0..body.blocks.len() as u32 {
        for value in std::mem::take(&mut body.blocks[block as usize].insts) {
            if let Some((pair, 1)) = field_of_pair(body, value).filter(|(pair, _)| shared.contains(pair)) {
                let mut toll = Inst::new(InstKind::Lanes(LaneOp::Toll), body[pair].ty, [pair]);
                toll.origin = Some(body[value].origin.unwrap_or(value));
                body[value].operands[0] = body.append(block, toll);
            }
            body.blocks[block as usize].insts.push(value);
        }
    }
}

pub(super) fn lift_tolls(body: &mut Body) {
    let Body { blocks, insts, .. } = body;
    for block in blocks {
        block.insts.retain(|value| {
            let inst = &mut insts[value.index()];
            let is_toll = inst.kind == InstKind::Lanes(LaneOp::Toll);
            if is_toll {
                inst.replacement = Some(inst.operands[0]);
            }
            !is_toll
        });
    }
}

impl Drafter<'_> {
    /// Spells out a test for overflow that a rule has made, since it is no one instruction.
    pub fn expand_check(&mut self, root: ValueId) -> Option<(&'static str, Term)> {
        let InstKind::Op(op) = self.inst(root).kind else { return None };
        let (check, operands) =
            (tested_by(self.ops, op)?, self.parts::<2>(root, InstKind::Op(op))?.map(Term::Old));
        self.start(root);
        let pair = self.lane_op(LaneOp::Checked(check), self.ty(operands[0]).pair(), &operands);
        let flag = LaneOp::Field(self.tables.intern(&[Some(1)]));
        Some(("overflow-intrinsic", self.lane_op(flag, self.inst(root).ty, &[pair])))
    }

    /// Shows rules the op that `value` is, if it is a field of a pair, which may be a new one.
    pub fn refresh_field(&mut self, value: ValueId) {
        let InstKind::Lanes(LaneOp::Field(path)) = self.inst(value).kind else { return };
        let pair = self.operands(value)[0];
        let (InstKind::Lanes(LaneOp::Checked(check)), Some(field)) =
            (self.inst(pair).kind, self.tables[path][0])
        else {
            return;
        };
        let (kind, operands) = (InstKind::Op(check.fields[field as usize]), self.operands(pair));
        let shown = self.inst(value).promises.as_ref().and_then(|promises| promises.refined_by);
        if shown.is_none_or(|shown| self.inst(shown).kind != kind || self.operands(shown) != operands) {
            let op = self.program.create(Inst::new(kind, self.inst(value).ty, operands.clone()));
            self.program.remove(op);
            self.program.release(operands.to_vec());
            self.program.body[value].promise().refined_by = Some(op);
        }
    }

    /// A pair of constants, or one check for two offsets of which the first cannot overflow.
    pub fn fold_checked(&mut self, root: ValueId) -> Option<Term> {
        let InstKind::Lanes(LaneOp::Checked(check)) = self.inst(root).kind else { return None };
        if let Some(pair) = self.inst(root).promises.as_ref().and_then(|promises| promises.refined_by) {
            return Some(Term::Old(pair));
        }
        let (inner, second) = self.offset(root, check.fields[0], check.is_signed)?;
        let InstKind::Op(op) = self.inst(inner).kind else { return None };
        let is_exact = match op == self.ops.or {
            true => self.inst(inner).flags != 0,
            false => self.inst(inner).flags & self.ops.no_wrap[usize::from(check.is_signed)] != 0,
        };
        let op = if op == self.ops.or { self.ops.add } else { op };
        let (base, first) = self.offset(inner, op, check.is_signed).filter(|_| is_exact)?;
        let (ty, total) = (self.inst(base).ty, first.checked_add(second)?);
        let (op, amount) =
            if check.is_signed || total >= 0 { (self.ops.add, total) } else { (self.ops.sub, -total) };
        let bits = amount as u128 & mask(ty.scalar.width());
        let fits = amount == if check.is_signed { signed(bits, ty.scalar.width()) } else { bits as i128 };
        let check = *self
            .ops
            .checks
            .iter()
            .find(|it| it.fields[0] == op && it.is_signed == check.is_signed && fits)?;
        let operands = [Term::Old(base), self.literal(bits, ty)];
        Some(self.lane_op(LaneOp::Checked(check), self.inst(root).ty, &operands))
    }

    /// The operand of `value` that `op` moves by a constant, and how far in the integers.
    fn offset(&self, value: ValueId, op: OpId, is_signed: bool) -> Option<(ValueId, i128)> {
        let [base, constant] = self.operands(value)[..] else { return None };
        let Scalar::Int(width @ ..=126) = self.inst(base).ty.scalar else { return None };
        let bits = self.splat(constant)?;
        let amount = if is_signed { signed(bits, width.into()) } else { bits as i128 };
        (op == self.ops.add || op == self.ops.sub)
            .then_some((base, if op == self.ops.add { amount } else { -amount }))
    }
}
