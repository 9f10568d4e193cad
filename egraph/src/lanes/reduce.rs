//! Reductions, to which the order of lanes does not matter.

use egret_rules::{InstKind, LaneOp, OpId, Scalar, Value, ValueId, mask};
use smallvec::smallvec;

use super::draft::{Draft, Drafter, Term};
use super::gather::MAX_DEPTH;
use super::trace::{Lane, Lanes, Reach};

impl Drafter<'_> {
    pub fn simplify_reduction(&mut self, root: ValueId) -> Option<Term> {
        let kind @ InstKind::Lanes(LaneOp::Reduce(op, _)) = self.inst(root).kind else { return None };
        let (ty, operands) = (self.inst(root).ty, self.operands(root));
        let vector = *operands.last()?;
        let is_integer = matches!(ty.scalar, Scalar::Int(_));
        let known = is_integer.then(|| self.reduced(op, vector)).flatten();
        let unshuffled = self.unshuffled(op, vector).map(|source| {
            let operands =
                operands[..operands.len() - 1].iter().copied().chain([source]).map(Term::Old).collect();
            let choices = self.chooses(root).then_some((root, None)).into_iter().collect();
            self.add(Draft { kind, ty, flags: 0, operands, choices })
        });
        let arms = self.parts(vector, InstKind::Lanes(LaneOp::Pick)).filter(|_| is_integer);
        let selected = arms.and_then(|[condition, yes, no]| {
            let operands = [Term::Old(condition), self.reduced(op, yes)?, self.reduced(op, no)?];
            self.op(self.ops.select, 0, ty, &operands)
        });
        self.cheapest([known, unshuffled, selected])
    }

    /// The lanes of `vector` that bear on its reduction by `op`.
    fn reduced_lanes(&self, op: OpId, vector: ValueId) -> Option<Lanes> {
        let width = self.inst(vector).ty.scalar.width();
        let mut lanes = self.trace_all(&self.lanes_of(vector)?, width, Reach::LANES);
        if let Some(laws) = self.ops.laws(op) {
            lanes.retain(|lane| *lane != Lane::Bits(laws.neutral.at(width)));
            if laws.is_idempotent {
                let all = std::mem::take(&mut lanes);
                lanes.extend((0..all.len()).filter(|&it| !all[..it].contains(&all[it])).map(|it| all[it]));
            }
        }
        Some(lanes)
    }

    /// Another vector with the same lanes.
    fn unshuffled(&self, op: OpId, vector: ValueId) -> Option<ValueId> {
        if let Some([reversed]) = self.parts(vector, InstKind::Lanes(LaneOp::Reverse)) {
            return Some(reversed);
        }
        let lanes = self.reduced_lanes(op, vector)?;
        let source = lanes.first()?.source().filter(|&source| self.inst(source).ty.shape != 0)?;
        let own = self.lanes_of(source)?;
        (own.len() == lanes.len() && own.iter().all(|lane| lanes.contains(lane))).then_some(source)
    }

    /// The reduction of integers that are constants or all alike, without a reduction.
    fn reduced(&mut self, op: OpId, vector: ValueId) -> Option<Term> {
        let (scalar, laws) = (self.inst(vector).ty.scalar, *self.ops.laws(op)?);
        let (ty, width) = (scalar.into(), scalar.width());
        let lanes = self.reduced_lanes(op, vector);
        let lanes =
            lanes.or_else(|| Some(smallvec![self.splat_lane(vector).filter(|_| laws.is_idempotent)?]))?;
        if lanes.contains(&Lane::Poison) {
            return Some(self.poison(ty));
        }
        let combine = |all: u128, lane: &Lane| {
            let operands = [all, lane.bits()?].map(|bits| Value::integer(bits, 0));
            Some(self.definition(op).fold(&[scalar], 0, &operands).value.bits)
        };
        let absorbing = laws.absorbing.map(|it| it.at(width)).filter(|&it| lanes.contains(&Lane::Bits(it)));
        if let Some(bits) = absorbing.or_else(|| lanes.iter().try_fold(laws.neutral.at(width), combine)) {
            return Some(self.literal(bits, ty));
        }
        let lane = self.uniform(&lanes, width)?;
        let (one, count) = (self.gather(smallvec![lane], ty, MAX_DEPTH)?, lanes.len() as u128);
        match op {
            _ if count == 1 || op == self.ops.xor && count % 2 == 1 => Some(one),
            _ if op == self.ops.xor => Some(self.literal(0, ty)),
            _ if op == self.ops.add => {
                let count = self.literal(count & mask(width), ty);
                self.op(self.ops.mul, 0, ty, &[one, count])
            }
            _ => None,
        }
    }

    /// An op on two reductions by it is one reduction, and so is a difference of sums.
    pub fn reduce_once(&mut self, root: ValueId) -> Option<Term> {
        let InstKind::Op(op) = self.inst(root).kind else { return None };
        let reduce = LaneOp::Reduce(if op == self.ops.sub { self.ops.add } else { op }, 0);
        let sides: [ValueId; 2] =
            self.parts(root, InstKind::Op(op)).filter(|_| self.ops.laws(op).is_some())?;
        let [first, second] = sides.map(|side| self.parts::<1>(side, InstKind::Lanes(reduce)));
        let vectors = [first?[0], second?[0]].map(Term::Old);
        let combined = self.op(op, 0, self.ty(vectors[0]), &vectors)?;
        Some(self.lane_op(reduce, self.inst(root).ty, &[combined]))
    }
}
