//! Known bits and ranges, seen through the lane ops that are leaves to the e-graph.

use egret_rules::{InstKind, LaneOp, Scalar, ValueId, mask};
use smallvec::SmallVec;

use super::draft::{Drafter, Term};
use super::trace::MAX_LANES;
use crate::analysis::{Facts, OpAnalysis};

/// How many instructions deep facts are gathered.
const MAX_DEPTH: u32 = 5;

impl Drafter<'_> {
    pub fn known_constant(&mut self, root: ValueId) -> Option<Term> {
        let ty = Some(self.inst(root).ty).filter(|ty| matches!(ty.scalar, Scalar::Int(_)))?;
        let bits = self.facts(root, MAX_DEPTH).constant()?;
        Some(self.literal(bits, ty))
    }

    /// Whether the operands of an `or` have no bit in common, unless it is poison.
    pub fn is_disjoint(&self, or: ValueId) -> bool {
        let zeros = self.operands(or).into_iter().map(|operand| self.facts(operand, MAX_DEPTH).zeros);
        self.inst(or).flags != 0
            || zeros.fold(0, |all, zeros| all | zeros) == mask(self.inst(or).ty.scalar.width())
    }

    fn facts(&self, value: ValueId, depth: u32) -> Facts {
        let (inst, operands) = (self.inst(value), self.operands(value));
        let (scalar, width) = (inst.ty.scalar, inst.ty.scalar.width());
        let of = |position: usize| self.facts(operands[position], depth - 1);
        let facts = match (inst.kind, inst.lanes()) {
            _ if !matches!(scalar, Scalar::Int(_)) || self.program.maybe_undef(value) => {
                Facts::unknown(width)
            }
            (InstKind::Constant(bits), _) => Facts::exactly(bits, width),
            (InstKind::Poison, _) => Facts::poison(width),
            (_, Some(lanes)) => lanes
                .iter()
                .flatten()
                .fold(Facts::poison(width), |all, &it| all.join(&Facts::exactly(it, width))),
            _ if depth == 0 || self.burn(4).is_none() => Facts::promised(inst),
            (InstKind::Lanes(LaneOp::Extract | LaneOp::Reverse), _) => of(0),
            (InstKind::Lanes(LaneOp::Insert | LaneOp::Shuffle(_)), _) => of(0).join(&of(1)),
            (InstKind::Lanes(LaneOp::Pick), _) => of(1).join(&of(2)),
            (InstKind::Lanes(LaneOp::Reduce(op, _)), _) => {
                let (lane, shape) = (of(0), self.inst(operands[0]).ty.shape);
                let analysis = OpAnalysis::new(self.definition(op));
                let combine = |all, _| analysis.facts(0, &[all, lane], &[scalar; 2], scalar);
                match self.ops.laws(op).is_some_and(|laws| laws.is_idempotent) && !self.ops.is_bitwise(op) {
                    // The least or the greatest is one of the lanes.
                    true => lane,
                    false if shape <= MAX_LANES => (1..shape).fold(lane, combine),
                    false => Facts::unknown(width),
                }
            }
            (InstKind::Op(op), _)
                if !self.definition(op).is_float_op() && !self.definition(op).has_choice() =>
            {
                let facts: SmallVec<[Facts; 3]> = (0..operands.len()).map(of).collect();
                let scalars: SmallVec<[Scalar; 3]> =
                    operands.iter().map(|&it| self.inst(it).ty.scalar).collect();
                OpAnalysis::new(self.definition(op)).facts(inst.flags, &facts, &scalars, scalar)
            }
            _ => Facts::promised(inst),
        };
        Facts { never_poison: false, ..facts }
    }
}
