//! Constants as the bytes that they are in memory.

use egret_rules::{Inst, InstKind, Scalar, Type};

use super::places::Place;
use crate::control::Draft;

/// A wider load is not made a constant.
pub(super) const MAX_BYTES: u64 = 256;

/// The bytes from `place` to the end of the constant that it is in.
pub(super) fn data<'a>(draft: &'a Draft, place: Place) -> Option<&'a [Option<u8>]> {
    draft.object(place.base)?.contents.as_ref()?.get(usize::try_from(place.offset).ok()?..)
}

/// The byte at `position` of a stored constant.
pub(super) fn byte_of(draft: &Draft, constant: &Inst, position: u64) -> Option<u8> {
    let size = u64::from(constant.ty.scalar.bytes()?);
    let bits = match constant.kind {
        InstKind::Constant(bits) => bits,
        _ => (*constant.lanes()?.get((position / size) as usize)?)?,
    };
    let within = if draft.body.storage.is_big_endian { size - 1 - position % size } else { position % size };
    Some((bits >> (8 * within)) as u8)
}

/// The constant that a load of `ty` finds, given each byte by its position.
pub(super) fn constant(draft: &Draft, ty: Type, byte: impl Fn(u64) -> Option<u8>) -> Option<Inst> {
    let (size, count) = (u64::from(ty.scalar.bytes()?), u64::from(ty.shape.max(1)));
    let lane = |lane: u64| {
        let from_the_top = |at| if draft.body.storage.is_big_endian { at } else { size - 1 - at };
        (0..size).try_fold(0, |bits, at| Some(bits << 8 | u128::from(byte(lane * size + from_the_top(at))?)))
    };
    if ty.scalar == Scalar::Pointer {
        // Only a single pointer has a null literal.
        return (ty.shape == 0 && lane(0)? == 0).then(|| Inst::new(InstKind::Null, ty, []));
    }
    let lanes = (size * count <= MAX_BYTES).then(|| (0..count).map(|at| lane(at).map(Some)))?;
    Some(Inst::of_lanes(ty, &lanes.collect::<Option<Vec<_>>>()?))
}
