//! Makes one LLVM instruction, at the builder's position.

use egret_rules::{Inst, Scalar};
use inkwell::llvm_sys::LLVMOpcode::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMModuleRef, LLVMTypeRef, LLVMValueRef};
use smallvec::SmallVec;

use super::constants;
use super::ops::{Entry, Form};
use super::types::Types;
use crate::handle::Handle;

pub(super) struct Maker<'a> {
    pub module: LLVMModuleRef,
    pub builder: LLVMBuilderRef,
    pub types: &'a Types,
}

impl Maker<'_> {
    /// A defined op. Of its flags it gets the fast-math ones, which can never be changed.
    pub fn op(&self, entry: &Entry, inst: &Inst, operands: &[Handle], swapped: bool) -> Handle {
        let mut raw: SmallVec<[_; 4]> = operands.iter().map(|operand| operand.0).collect();
        let (builder, result, name) = (self.builder, self.types.write(inst.ty), c"".as_ptr());
        let made = unsafe {
            match entry.form {
                Form::Compare(plain, mirrored) => {
                    LLVMBuildICmp(builder, if swapped { mirrored } else { plain }, raw[0], raw[1], name)
                }
                Form::FloatCompare(plain, mirrored) => {
                    LLVMBuildFCmp(builder, if swapped { mirrored } else { plain }, raw[0], raw[1], name)
                }
                Form::Instruction(LLVMFNeg) => LLVMBuildFNeg(builder, raw[0], name),
                Form::Instruction(cast) if entry.arity == 1 => {
                    LLVMBuildCast(builder, cast, raw[0], result, name)
                }
                Form::Instruction(LLVMSelect) => LLVMBuildSelect(builder, raw[0], raw[1], raw[2], name),
                Form::Instruction(LLVMGetElementPtr) => {
                    let byte = self.types.write(Scalar::Int(8).into());
                    LLVMBuildGEP2(builder, byte, raw[0], &mut raw[1], 1, name)
                }
                Form::Instruction(binary) => LLVMBuildBinOp(builder, binary, raw[0], raw[1], name),
                Form::Intrinsic(number) => {
                    let no = || constants::make(self.types, 0, Scalar::BOOL.into()).0;
                    raw.extend(entry.has_flag_argument().then(no));
                    let first = usize::from(!entry.resizes);
                    self.intrinsic(number, &mut [result, operands[0].ty()][first..], &mut raw)
                }
            }
        };
        if entry.is_fast_math {
            unsafe { LLVMSetFastMathFlags(made, entry.write_flags(inst.flags).into()) }
        }
        Handle(made)
    }

    pub fn intrinsic(
        &self,
        number: u32,
        overloads: &mut [LLVMTypeRef],
        arguments: &mut [LLVMValueRef],
    ) -> LLVMValueRef {
        unsafe {
            let callee =
                LLVMGetIntrinsicDeclaration(self.module, number, overloads.as_mut_ptr(), overloads.len());
            let (ty, count) = (LLVMGlobalGetValueType(callee), arguments.len() as u32);
            LLVMBuildCall2(self.builder, ty, callee, arguments.as_mut_ptr(), count, c"".as_ptr())
        }
    }
}
