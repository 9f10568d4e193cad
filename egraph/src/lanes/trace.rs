//! Follows a lane back to where it comes from.
//!
//! Each step gives a lane that refines the last one.

use egret_rules::{InstKind, LaneOp, OpId, Scalar, Type, Value, ValueId, mask};
use smallvec::SmallVec;

use super::draft::Drafter;

/// Longer vectors are not taken apart.
pub(super) const MAX_LANES: u32 = 64;

/// How many ops deep a lane is evaluated.
const MAX_DEPTH: u32 = 3;

/// A run of bits. Whoever has it knows how many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// Any bits will do.
    Poison,
    Bits(u128),
    /// The bits of a value from this position on, counted in the order of its lanes. They are
    /// poison if any lane is that they touch.
    Of(ValueId, u32),
}

pub(super) type Lanes = SmallVec<[Lane; 8]>;

impl Lane {
    pub fn source(self) -> Option<ValueId> {
        if let Self::Of(value, _) = self { Some(value) } else { None }
    }

    pub fn bits(self) -> Option<u128> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }

    pub fn is_constant(self) -> bool {
        self.source().is_none()
    }
}

/// What a trace goes through.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// Instructions that stay alive anyway.
    pub shared: bool,
    /// Casts and shifts, which lead to lanes of another type.
    pub casts: bool,
}

impl Reach {
    pub const LANES: Self = Self { shared: true, casts: false };
    pub const BITS: Self = Self { shared: true, casts: true };
}

impl Drafter<'_> {
    /// The lanes of `value`, if it has few enough.
    pub fn lanes_of(&self, value: ValueId) -> Option<Lanes> {
        let ty = Some(self.inst(value).ty).filter(|ty| ty.shape <= MAX_LANES)?;
        Some((0..ty.lanes()).map(|index| Lane::Of(value, index * ty.scalar.width())).collect())
    }

    /// The lane at `index`. A scalar stands for every lane.
    pub fn lane_at(&self, value: ValueId, index: u32) -> Lane {
        let ty = self.inst(value).ty;
        Lane::Of(value, if ty.shape == 0 { 0 } else { index * ty.scalar.width() })
    }

    /// Turns the offset of `width` bits within `whole` into their distance from its lowest bit, and back.
    pub fn significance(&self, offset: u32, width: u32, whole: u32) -> u32 {
        if self.ops.is_big_endian { whole - offset - width } else { offset }
    }

    /// `width` of the `whole` bits of `lane`, from `offset` on.
    pub fn part(&self, lane: Lane, offset: u32, width: u32, whole: u32) -> Lane {
        match lane {
            Lane::Poison => lane,
            Lane::Bits(bits) => Lane::Bits(bits >> self.significance(offset, width, whole) & mask(width)),
            Lane::Of(value, position) => Lane::Of(value, position + offset),
        }
    }

    /// The one lane that has `parts` of `width` bits each, wherever they are not poison.
    pub fn join(&self, parts: &[Lane], width: u32) -> Option<Lane> {
        let whole = parts.len() as u32 * width;
        let at = |(&part, index): (&Lane, u32)| (part, index * width);
        parts.iter().zip(0..).map(at).try_fold(Lane::Poison, |joined, (part, offset)| match (joined, part) {
            (_, Lane::Poison) => Some(joined),
            (Lane::Poison | Lane::Bits(_), Lane::Bits(bits)) => {
                Some(Lane::Bits(joined.bits().unwrap_or(0) | bits << self.significance(offset, width, whole)))
            }
            (_, Lane::Of(value, position)) => Some(Lane::Of(value, position.checked_sub(offset)?))
                .filter(|&start| joined == Lane::Poison || joined == start),
            (Lane::Of(..), Lane::Bits(_)) => None,
        })
    }

    pub fn trace(&self, lane: Lane, width: u32, reach: Reach) -> Lane {
        self.trace_within(lane, width, reach, MAX_DEPTH)
    }

    pub fn trace_all(&self, lanes: &[Lane], width: u32, reach: Reach) -> Lanes {
        lanes.iter().map(|&lane| self.trace(lane, width, reach)).collect()
    }

    /// Follows `lane` through movements alone, which keep its poison, while an op's constant may hide it.
    pub fn trace_exactly(&self, lane: Lane, width: u32) -> Lane {
        self.trace_within(lane, width, Reach::LANES, 0)
    }

    fn trace_within(&self, mut lane: Lane, width: u32, reach: Reach, depth: u32) -> Lane {
        while let Lane::Of(value, position) = lane
            && let Some(next) = self.step(value, position, width, reach, depth).filter(|&next| next != lane)
        {
            lane = next;
        }
        lane
    }

    fn step(&self, value: ValueId, position: u32, width: u32, reach: Reach, depth: u32) -> Option<Lane> {
        let inst = self.inst(value);
        let whole = inst.ty.scalar.width();
        let (index, offset) = (position / whole, position % whole);
        let is_constant = inst.kind.is_literal() || inst.lanes().is_some();
        if !is_constant {
            let is_open = matches!(inst.kind, InstKind::Lanes(_) | InstKind::Op(_));
            (is_open && (reach.shared || self.dies(value))).then(|| self.burn(1))??;
        }
        if let Some(operand) = self.cast_operand(value) {
            return reach.casts.then_some(Lane::Of(operand, position));
        }
        if offset + width > whole {
            let depth = if is_constant { depth } else { depth.checked_sub(1)? };
            let count = (offset == 0 && width.is_multiple_of(whole)).then_some(width / whole)?;
            let part = |it| self.trace_within(Lane::Of(value, position + it * whole), whole, reach, depth);
            let parts: Lanes = (0..count).map(part).collect();
            return if parts.contains(&Lane::Poison) { Some(Lane::Poison) } else { self.join(&parts, whole) };
        }
        let operand = |position: usize| self.program.body.resolve(inst.operands[position]);
        let lane = match inst.kind {
            InstKind::Poison => Lane::Poison,
            InstKind::Constant(bits) => Lane::Bits(bits),
            InstKind::Lanes(LaneOp::Shuffle(mask)) => {
                let count = self.inst(operand(0)).ty.lanes();
                let pick = |from: u32| self.lane_at(operand((from / count) as usize), from % count);
                self.tables[mask][index as usize].map_or(Lane::Poison, pick)
            }
            InstKind::Lanes(LaneOp::Insert) => match self.index(operand(2), inst.ty)? {
                Some(at) => self.lane_at(operand((at == index).into()), index),
                None => Lane::Poison,
            },
            InstKind::Lanes(LaneOp::Extract) => {
                let at = self.index(operand(1), self.inst(operand(0)).ty)?;
                at.map_or(Lane::Poison, |at| self.lane_at(operand(0), at))
            }
            InstKind::Lanes(LaneOp::Reverse) if !inst.ty.is_scalable() => {
                self.lane_at(operand(0), inst.ty.shape - 1 - index)
            }
            InstKind::Lanes(LaneOp::Slice(start)) if !inst.ty.is_scalable() => {
                let is_there = start + index < self.inst(operand(0)).ty.lanes();
                is_there.then(|| self.lane_at(operand(0), start + index))?
            }
            InstKind::Lanes(LaneOp::SetSlice(start)) if !self.inst(operand(1)).ty.is_scalable() => {
                let within = index.checked_sub(start).filter(|&at| at < self.inst(operand(1)).ty.shape);
                within.map_or(self.lane_at(operand(0), index), |at| self.lane_at(operand(1), at))
            }
            InstKind::Lanes(LaneOp::Pick) => self.evaluate(value, self.ops.select, index, reach, depth)?,
            InstKind::Op(op) => {
                let moved = reach.casts.then(|| self.shifted(value, op, position, width, depth)).flatten();
                if moved.is_some() {
                    return moved;
                }
                self.evaluate(value, op, index, reach, depth)?
            }
            _ => inst.lanes()?[index as usize].map_or(Lane::Poison, Lane::Bits),
        };
        Some(self.part(lane, offset, width, whole))
    }

    /// A constant index into a vector of type `ty`, or `None` within if it is known to be none.
    pub fn index(&self, index: ValueId, ty: Type) -> Option<Option<u32>> {
        match self.inst(index).kind {
            InstKind::Constant(at) if at < ty.lanes().into() => Some(Some(at as u32)),
            InstKind::Constant(_) if !ty.is_scalable() => Some(None),
            InstKind::Poison => Some(None),
            _ => None,
        }
    }

    /// Where an op that only moves bits has taken these from.
    fn shifted(&self, value: ValueId, op: OpId, position: u32, width: u32, depth: u32) -> Option<Lane> {
        let (ops, operands, whole) = (self.ops, self.operands(value), self.inst(value).ty.scalar.width());
        let (index, low) = (position / whole, self.significance(position % whole, width, whole));
        let before = self.inst(*operands.first()?).ty.scalar.width();
        let from = |low: u32| {
            let offset = (low + width <= before).then(|| self.significance(low, width, before))?;
            Some(Lane::Of(operands[0], index * before + offset))
        };
        let trace = |operand: usize, position, width| {
            Some(self.trace_within(
                Lane::Of(operands[operand], position),
                width,
                Reach::BITS,
                depth.checked_sub(1)?,
            ))
        };
        let amount = || Some(trace(1, index * whole, whole)?.bits().filter(|&it| it < whole.into())? as u32);
        match op {
            _ if op == ops.zext && low >= before => Some(Lane::Bits(0)),
            _ if [ops.trunc, ops.zext, ops.sext].contains(&op) => from(low),
            _ if op == ops.lshr && low + amount()? >= whole => Some(Lane::Bits(0)),
            _ if op == ops.lshr || op == ops.ashr => from(low + amount()?),
            _ if op == ops.shl && low + width <= amount()? => Some(Lane::Bits(0)),
            _ if op == ops.shl => from(low.checked_sub(amount()?)?),
            _ if ops.is_bitwise(op) && width < whole => {
                let inputs = [trace(0, position, width)?, trace(1, position, width)?];
                self.by_laws(op, inputs, width, |side| Lane::Of(operands[side], position))
            }
            _ => None,
        }
    }

    /// A lane of an op, if constants among its operands settle it.
    fn evaluate(&self, value: ValueId, op: OpId, index: u32, reach: Reach, depth: u32) -> Option<Lane> {
        let (inst, definition, operands) = (self.inst(value), self.definition(op), self.operands(value));
        let depth = depth.checked_sub(1).filter(|_| !definition.has_choice())?;
        let scalars: SmallVec<[Scalar; 4]> = operands.iter().map(|&it| self.inst(it).ty.scalar).collect();
        let own = |side: usize| self.lane_at(operands[side], index);
        let trace = |side: usize| {
            self.trace_within(own(side), scalars[side].width(), Reach { shared: true, ..reach }, depth)
        };
        let inputs: Lanes = (0..operands.len()).map(trace).collect();
        if op == self.ops.select {
            return match inputs[..] {
                [Lane::Poison, ..] => Some(Lane::Poison),
                [Lane::Bits(0), ..] | [_, Lane::Poison, _] => Some(own(2)),
                [Lane::Bits(_), ..] | [_, _, Lane::Poison] => Some(own(1)),
                [_, yes, no] => (yes == no).then_some(yes),
                _ => None,
            };
        }
        if inputs.contains(&Lane::Poison) {
            return (!definition.is_lazy()).then_some(Lane::Poison);
        }
        let constant = |lane: &Lane| Some(Value::integer(lane.bits()?, 0));
        match (inputs.iter().map(constant).collect::<Option<SmallVec<[_; 3]>>>(), &inputs[..]) {
            _ if definition.is_float_op() => None,
            (Some(values), _) => {
                let outcome =
                    definition.fold(&definition.instantiate(&scalars, inst.ty.scalar)?, inst.flags, &values);
                let is_poison = outcome.undefined | outcome.value.poison != 0;
                Some(if is_poison { Lane::Poison } else { Lane::Bits(outcome.value.bits) })
            }
            (None, &[first, second]) => self.by_laws(op, [first, second], inst.ty.scalar.width(), own),
            _ => None,
        }
    }

    /// The result, if one of `inputs` is neutral or absorbing. `own` is an operand's lane before tracing.
    fn by_laws(&self, op: OpId, inputs: [Lane; 2], width: u32, own: impl Fn(usize) -> Lane) -> Option<Lane> {
        let laws = self.ops.laws(op).filter(|_| width > 1 || self.ops.is_bitwise(op))?;
        let sides: &[usize] = if self.definition(op).is_commutative() { &[1, 0] } else { &[1] };
        sides.iter().find_map(|&side| match inputs[side].bits()? {
            bits if bits == laws.neutral.at(width) => Some(own(1 - side)),
            bits => (bits == laws.absorbing?.at(width)).then_some(inputs[side]),
        })
    }
}
