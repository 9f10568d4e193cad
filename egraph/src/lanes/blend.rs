//! Finds a `select` that is written with masks, and with bitcasts between them that rules cannot cross.

use egret_rules::{InstKind, Scalar, Type, Value, ValueId, mask};
use smallvec::SmallVec;

use super::casts::bit_count;
use super::draft::{Drafter, Term};

/// The truth tables of a blend's mask and of the two values that it chooses between.
const TABLES: [u128; 3] = [0xF0, 0xCC, 0xAA];

/// How many bitwise ops and casts deep a blend may be.
const MAX_BLEND_DEPTH: u32 = 6;

/// The leaves of a tree of bitwise ops.
#[derive(Default)]
struct Blend {
    condition: Option<ValueId>,
    values: SmallVec<[ValueId; 2]>,
}

impl Drafter<'_> {
    /// Bitwise ops that choose between two values by a mask, which is a condition spread over lanes
    /// of another width.
    pub fn blend(&mut self, root: ValueId) -> Option<Term> {
        let (ty, mut blend) = (self.inst(root).ty, Blend::default());
        matches!(self.inst(root).kind, InstKind::Op(op) if self.ops.is_bitwise(op)).then_some(())?;
        let table = self.truth_table(root, &mut blend, MAX_BLEND_DEPTH, true)?;
        let (condition, [mask, first, second]) = (blend.condition?, TABLES);
        let arms = match blend.values[..] {
            [yes, no] if table == mask & first | !mask & second => [yes, no],
            [no, yes] if table == mask & second | !mask & first => [yes, no],
            _ => return None,
        };
        let shape = self.inst(condition).ty.shape;
        // In wider lanes, one lane's poison would spread to its neighbours.
        let count =
            Some(self.inst(condition).ty.lanes()).filter(|it| shape == 0 || it.is_multiple_of(ty.lanes()))?;
        let chosen =
            if shape == 0 { ty } else { Type { scalar: Scalar::int(bit_count(ty) / count)?, shape } };
        let [yes, no] = arms.map(|arm| self.cast(Term::Old(arm), chosen));
        let select = self.op(self.ops.select, 0, chosen, &[Term::Old(condition), yes?, no?])?;
        self.cast(select, ty)
    }

    /// `value` as a function of the leaves of `blend`. Below a cast, only the mask may be a leaf.
    fn truth_table(&self, value: ValueId, blend: &mut Blend, depth: u32, takes_values: bool) -> Option<u128> {
        let (inst, operands) = (self.inst(value), self.operands(value));
        self.burn(1)?;
        let below = depth.checked_sub(1);
        match (inst.kind, self.splat(value), below) {
            (_, Some(0), _) => return Some(0),
            (_, Some(bits), _) if bits == mask(inst.ty.scalar.width()) => return Some(mask(8)),
            (InstKind::Op(op), _, Some(depth))
                if self.ops.is_bitwise(op)
                    && (self.dies(value) || !takes_values || self.splat(operands[1]).is_some()) =>
            {
                let mut side = |it: usize| {
                    Some(Value::integer(self.truth_table(operands[it], blend, depth, takes_values)?, 0))
                };
                return Some(
                    self.definition(op).fold(&[Scalar::Int(8)], 0, &[side(0)?, side(1)?]).value.bits,
                );
            }
            (InstKind::Op(op), ..)
                if op == self.ops.sext && self.inst(operands[0]).ty.scalar == Scalar::BOOL =>
            {
                let negated = self
                    .parts(operands[0], InstKind::Op(self.ops.xor))
                    .filter(|[_, it]| self.splat(*it) == Some(1));
                let condition = negated.map_or(operands[0], |[condition, _]| condition);
                if *blend.condition.get_or_insert(condition) == condition {
                    return Some(if negated.is_some() { TABLES[0] ^ mask(8) } else { TABLES[0] });
                }
            }
            _ => {}
        }
        let known = blend.condition;
        let cast = self.cast_operand(value).zip(below);
        if let Some(table) = cast.and_then(|(operand, depth)| self.truth_table(operand, blend, depth, false))
        {
            return Some(table);
        }
        blend.condition = known;
        if takes_values && !blend.values.contains(&value) {
            blend.values.push(value);
        }
        let position = blend.values.iter().position(|&it| it == value).filter(|_| takes_values)?;
        TABLES.get(position + 1).copied()
    }
}
