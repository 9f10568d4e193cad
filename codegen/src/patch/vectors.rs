//! Reads the instructions that move lanes and fields about.

mod aggregates;
mod intrinsics;
mod make;
mod vocabulary;

use std::sync::Arc;

use egret_rules::{Inst, InstKind, LaneOp, Scalar, Type};
use inkwell::llvm_sys::LLVMOpcode::*;
use inkwell::llvm_sys::LLVMTypeKind::LLVMArrayTypeKind;
use inkwell::llvm_sys::core::*;

use super::constants::MAX_LANES;
use super::flags;
use super::reader::Reader;
use crate::handle::Handle;

impl Reader<'_> {
    /// Is asked first about every instruction.
    pub(super) fn lane_op(&mut self, instruction: Handle, ty: Type) -> Option<Inst> {
        if self.body.lane_tables.vocabulary.is_none() {
            let make = || vocabulary::of(self.library, self.types.is_big_endian).map(Arc::new);
            self.body.lane_tables.vocabulary = Some(self.types.vocabulary.get_or_init(make).clone()?);
        }
        let raw = instruction.0;
        let mut operand = |position| self.types.read(instruction.operand(position).ty());
        let is_number = |ty: Type| matches!(ty.scalar, Scalar::Int(_) | Scalar::Float(_));
        let op = match instruction.opcode() {
            LLVMExtractElement if operand(0).shape != 0 => LaneOp::Extract,
            LLVMInsertElement if ty.shape != 0 => LaneOp::Insert,
            LLVMShuffleVector if ty.shape != 0 && operand(0).shape != 0 && ty.lanes() <= MAX_LANES => {
                let index = |lane| u32::try_from(unsafe { LLVMGetMaskValue(raw, lane) }).ok();
                let mask: Vec<_> = (0..ty.lanes()).map(index).collect();
                LaneOp::Shuffle(self.body.lane_tables.intern(&mask))
            }
            LLVMBitCast if is_number(ty) && is_number(operand(0)) && operand(0).shape != ty.shape => {
                LaneOp::Bitcast
            }
            LLVMSelect if ty.shape != operand(0).shape && ty.shape != 0 && flags::get(instruction) == 0 => {
                LaneOp::Pick
            }
            LLVMGetElementPtr if ty.shape != 0 && indexes_only_arrays(instruction) => {
                let source = self.types.number_of(unsafe { LLVMGetGEPSourceElementType(raw) });
                LaneOp::Address(source, flags::get(instruction))
            }
            LLVMExtractValue | LLVMInsertValue => return Some(self.field_op(instruction, ty)),
            LLVMCall => return self.lane_intrinsic(instruction, ty),
            _ => return None,
        };
        Some(Inst::new(InstKind::Lanes(op), ty, self.operands(instruction)))
    }
}

/// An index into a struct must stay the constant that it is.
fn indexes_only_arrays(gep: Handle) -> bool {
    let step = |ty, _| unsafe { (LLVMGetTypeKind(ty) == LLVMArrayTypeKind).then(|| LLVMGetElementType(ty)) };
    gep.operands().skip(2).try_fold(unsafe { LLVMGetGEPSourceElementType(gep.0) }, step).is_some()
}
