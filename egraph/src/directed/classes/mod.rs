//! Which of the ten classes a float may be in, unless it is poison.

#[cfg(test)]
mod tests;
mod transfer;

use egret_rules::{Format, InstKind, Scalar, ValueId};
use smallvec::SmallVec;

use super::scene::Scene;
use transfer::Operand;

/// A set of classes, as the bits of `llvm.is.fpclass`: two kinds of NaN, and then from -∞ up to +∞.
pub(super) type Classes = u16;

pub(super) const ALL: Classes = 0x3ff;
const SIGNALLING: Classes = 0x1;
const NAN: Classes = 0x3;
const NEGATIVE: Classes = 0x03c;
const POSITIVE: Classes = 0x3c0;
const INFINITE: Classes = 0x204;
const NORMAL: Classes = 0x108;
const SUBNORMAL: Classes = 0x090;
const ZERO: Classes = 0x060;

/// Classes come from at most this many levels of ops, and of phis with at most so many operands.
const DEPTH: usize = 4;
const MAX_INCOMING: usize = 4;

pub(super) fn class_of(format: Format, bits: u128) -> Classes {
    let (size, least_normal) = (bits & !format.sign(), 1 << format.fraction_bits());
    let either_sign = match size {
        _ if format.is_nan(bits) => return if size < format.nan() { SIGNALLING } else { NAN ^ SIGNALLING },
        0 => ZERO,
        _ if size < least_normal => SUBNORMAL,
        _ if size < format.infinity() => NORMAL,
        _ => INFINITE,
    };
    either_sign & if size == bits { POSITIVE } else { NEGATIVE }
}

/// The least and the greatest of each class, with either sign.
pub(super) fn ends(format: Format) -> impl Iterator<Item = u128> {
    let (normal, infinity) = (1 << format.fraction_bits(), format.infinity());
    let sizes = [0, 1, normal - 1, normal, infinity - 1, infinity, infinity + 1, format.nan()];
    sizes.into_iter().flat_map(move |size| [size, size | format.sign()])
}

impl Scene<'_> {
    /// With `is_here`, they hold only at the instruction last read.
    pub(super) fn classes(&self, value: ValueId, is_here: bool) -> Classes {
        self.classes_within(value, is_here, DEPTH)
    }

    fn classes_within(&self, value: ValueId, is_here: bool, depth: usize) -> Classes {
        let (body, inst) = (&self.program.body, self.program.meaning(value));
        let Scalar::Float(format) = inst.ty.scalar else { return ALL };
        let operands = || inst.operands.iter().map(|&operand| body.resolve(operand));
        let found = match (inst.kind, inst.lanes()) {
            (InstKind::Poison, _) => 0,
            (InstKind::Constant(bits), _) => class_of(format, bits),
            (_, Some(lanes)) => lanes.iter().flatten().fold(0, |all, &bits| all | class_of(format, bits)),
            // A condition that holds here may have failed in the round that a phi's operand is from.
            (InstKind::Phi, _) if depth > 0 && inst.operands.len() <= MAX_INCOMING => {
                operands().fold(0, |all, it| all | self.classes_within(it, false, depth - 1))
            }
            (InstKind::Op(op), _) if depth > 0 => {
                let operand = |it: ValueId| Operand {
                    classes: self.classes_within(it, is_here, depth - 1),
                    scalar: body[it].ty.scalar,
                    identity: it.0,
                };
                let operands: SmallVec<[Operand; 3]> = operands().map(operand).collect();
                transfer::of_op(self.library.op(op), inst.flags, &operands, format)
            }
            _ => ALL,
        };
        let excluded = body[value].promises.as_ref().map_or(0, |it| it.excluded_classes);
        found & !excluded & if is_here { self.conditions.classes(value) } else { ALL }
    }
}
