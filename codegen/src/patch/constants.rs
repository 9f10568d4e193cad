//! Reads and makes LLVM's constants.

use egret_rules::{Inst, InstKind, Scalar, Type};
use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;

use super::types::Types;
use crate::handle::Handle;

/// The lanes of a longer vector are not looked at.
pub(super) const MAX_LANES: u32 = 1024;

/// A constant with more parts than this is assumed to hold `undef`.
const MAX_PARTS: usize = 4096;

/// What `value`, which is neither an instruction nor an argument, is. A splat with poison lanes
/// also gives the bits of the whole splat, which refines it.
pub(super) fn read(value: Handle, ty: Type) -> (Inst, Option<u128>) {
    if value.is(LLVMIsAPoisonValue) {
        return (Inst::new(InstKind::Poison, ty, []), None);
    }
    if may_hold_undef(value) {
        let mut inst = Inst::new(InstKind::Undef, ty, []);
        if !value.is(LLVMIsAUndefValue) {
            inst.promise().has_other_parts = true;
        }
        return (inst, None);
    }
    let is_null = ty.scalar == Scalar::Pointer && value.is(LLVMIsAConstantPointerNull);
    let mut inst = Inst::new(if is_null { InstKind::Null } else { InstKind::External }, ty, []);
    if value.is(LLVMIsAGlobalVariable) || value.is(LLVMIsAFunction) || value.is(LLVMIsAConstantPointerNull) {
        inst.promise().defined = true;
    }
    let Some(lanes) = number_lanes(value, ty) else { return (inst, None) };
    let mut present = lanes.iter().flatten();
    let splat = present.next().copied().filter(|first| present.all(|other| other == first));
    let inst = Inst::of_lanes(ty, &lanes);
    let whole_splat = splat.filter(|_| inst.lanes().is_some());
    (inst, whole_splat)
}

fn may_hold_undef(value: Handle) -> bool {
    let has_parts = |part: Handle| part.is(LLVMIsAConstant) && !part.is(LLVMIsAGlobalValue);
    let mut pending = smallvec::SmallVec::<[Handle; 4]>::from_slice(&[value]);
    for _ in 0..MAX_PARTS {
        let Some(part) = pending.pop() else { return false };
        if part.is(LLVMIsAUndefValue) && !part.is(LLVMIsAPoisonValue) {
            return true;
        }
        if has_parts(part) {
            pending.extend(part.operands());
        }
    }
    true
}

/// The lanes of a number or a vector of them, with `None` for poison.
fn number_lanes(value: Handle, ty: Type) -> Option<smallvec::SmallVec<[Option<u128>; 2]>> {
    if !matches!(ty.scalar, Scalar::Int(_) | Scalar::Float(_)) || ty.lanes() > MAX_LANES {
        return None;
    }
    let bits = |lane: Handle| match lane.is(LLVMIsAConstantFP) {
        true => integer(Handle(unsafe {
            LLVMConstBitCast(lane.0, LLVMIntTypeInContext(LLVMGetTypeContext(lane.ty()), ty.scalar.width()))
        })),
        false => integer(lane),
    };
    if ty.shape == 0 {
        return Some(smallvec::smallvec![Some(bits(value)?)]);
    }
    if ty.is_scalable() {
        return Some(smallvec::smallvec![Some(bits(scalable_splat(value)?)?)]);
    }
    let lane = |index| {
        let lane = Handle::new(unsafe { LLVMGetAggregateElement(value.0, index) })?;
        if lane.is(LLVMIsAPoisonValue) { Some(None) } else { bits(lane).map(Some) }
    };
    (0..ty.shape).map(lane).collect()
}

/// What each lane of a scalable constant is. LLVM keeps most as a shuffle of an insertion.
fn scalable_splat(value: Handle) -> Option<Handle> {
    let is = |it: Handle, opcode| it.is(LLVMIsAConstantExpr) && unsafe { LLVMGetConstOpcode(it.0) } == opcode;
    if !is(value, LLVMOpcode::LLVMShuffleVector) {
        return Handle::new(unsafe { LLVMGetAggregateElement(value.0, 0) });
    }
    let insertion = Some(value.operand(0)).filter(|&it| is(it, LLVMOpcode::LLVMInsertElement))?;
    (integer(insertion.operand(2)) == Some(0)).then(|| insertion.operand(1))
}

/// The bits of a scalar integer constant of at most 128 bits.
pub(crate) fn integer(value: Handle) -> Option<u128> {
    use inkwell::llvm_sys::LLVMTypeKind::LLVMIntegerTypeKind;
    if !value.is(LLVMIsAConstantInt) || unsafe { LLVMGetTypeKind(value.ty()) } != LLVMIntegerTypeKind {
        return None;
    }
    let width = Scalar::int(unsafe { LLVMGetIntTypeWidth(value.ty()) })?.width();
    if width <= 64 {
        return Some(unsafe { LLVMConstIntGetZExtValue(value.0) }.into());
    }
    // The C interface gives wider constants only as text, such as `i128 -5`.
    Some(value.text().rsplit(' ').next()?.parse::<i128>().ok()? as u128 & egret_rules::mask(width))
}

pub(super) fn make(types: &Types, bits: u128, ty: Type) -> Handle {
    let words = [bits as u64, (bits >> 64) as u64];
    let lane = match (types.write(ty.scalar.into()), ty.scalar) {
        (float, Scalar::Float(_)) => unsafe { LLVMConstFPFromBits(float, words.as_ptr()) },
        (integer, _) => unsafe { LLVMConstIntOfArbitraryPrecision(integer, 2, words.as_ptr()) },
    };
    if ty.shape == 0 {
        return Handle(lane);
    }
    if ty.is_scalable() {
        let indices = Type { scalar: Scalar::Int(32), ..ty };
        let [first, all_first] =
            [Scalar::Int(64).into(), indices].map(|it| unsafe { LLVMConstNull(types.write(it)) });
        let poison = unsafe { LLVMGetPoison(types.write(ty)) };
        let inserted = unsafe { LLVMConstInsertElement(poison, lane, first) };
        return Handle(unsafe { LLVMConstShuffleVector(inserted, poison, all_first) });
    }
    let mut lanes = vec![lane; ty.shape as usize];
    Handle(unsafe { LLVMConstVector(lanes.as_mut_ptr(), ty.shape) })
}

/// A vector with these lanes, where `None` is poison.
pub(super) fn make_lanes(types: &Types, lanes: &[Option<u128>], ty: Type) -> Handle {
    let lane = |bits: &Option<u128>| match *bits {
        Some(bits) => make(types, bits, ty.scalar.into()).0,
        None => unsafe { LLVMGetPoison(types.write(ty.scalar.into())) },
    };
    let mut lanes: Vec<_> = lanes.iter().map(lane).collect();
    Handle(unsafe { LLVMConstVector(lanes.as_mut_ptr(), ty.shape) })
}
