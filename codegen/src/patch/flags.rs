//! The poison flags of LLVM's instructions, as one set of bits.

use egret_rules::Flags;
use inkwell::llvm_sys::LLVMOpcode::{self, *};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBool, LLVMValueRef};

use crate::handle::Handle;

type Getter = unsafe extern "C" fn(LLVMValueRef) -> LLVMBool;
type Setter = unsafe extern "C" fn(LLVMValueRef, LLVMBool);

/// The names that definitions give the flags of `opcode`, lowest bit first. An opcode without any
/// here has fast-math flags in those bits, or none.
pub(crate) fn names(opcode: LLVMOpcode) -> &'static [&'static str] {
    match opcode {
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => &["nsw", "nuw"],
        LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr => &["exact"],
        LLVMOr => &["disjoint"],
        LLVMZExt | LLVMUIToFP => &["nneg"],
        LLVMICmp => &["samesign"],
        LLVMGetElementPtr => &["inbounds", "nusw", "nuw"],
        _ => &[],
    }
}

fn accessors(opcode: LLVMOpcode) -> &'static [(Getter, Setter)] {
    match opcode {
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => {
            &[(LLVMGetNSW, LLVMSetNSW), (LLVMGetNUW, LLVMSetNUW)]
        }
        LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr => &[(LLVMGetExact, LLVMSetExact)],
        LLVMOr => &[(LLVMGetIsDisjoint, LLVMSetIsDisjoint)],
        LLVMZExt | LLVMUIToFP => &[(LLVMGetNNeg, LLVMSetNNeg)],
        LLVMICmp => &[(LLVMGetICmpSameSign, LLVMSetICmpSameSign)],
        _ => &[],
    }
}

pub(crate) fn get(instruction: Handle) -> Flags {
    let (raw, opcode) = (instruction.0, instruction.opcode());
    unsafe {
        match opcode {
            LLVMGetElementPtr => LLVMGEPGetNoWrapFlags(raw) as Flags,
            _ if LLVMCanValueUseFastMathFlags(raw) != 0 => LLVMGetFastMathFlags(raw) as Flags,
            _ => accessors(opcode)
                .iter()
                .rev()
                .fold(0, |flags, (get, _)| flags << 1 | Flags::from(get(raw) != 0)),
        }
    }
}

/// LLVM's C interface can only add fast-math flags, so those must not change.
pub(super) fn set(instruction: Handle, flags: Flags) {
    let (raw, opcode) = (instruction.0, instruction.opcode());
    unsafe {
        match opcode {
            LLVMGetElementPtr => LLVMGEPSetNoWrapFlags(raw, flags.into()),
            _ => accessors(opcode)
                .iter()
                .zip(0..)
                .for_each(|((_, set), bit)| set(raw, (flags >> bit & 1).into())),
        }
    }
}

/// The fast-math flags of `instruction`. Since they cannot be cleared, instructions that differ in
/// them are never merged.
pub(super) fn fast_math(instruction: Handle) -> Flags {
    if names(instruction.opcode()).is_empty() { get(instruction) } else { 0 }
}
