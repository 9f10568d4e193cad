//! Recognises the instructions that are defined ops.

use egret_rules::{Flags, Inst, Scalar, Type};
use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;

use super::calls::Call;
use super::ops::Form;
use super::reader::{Operands, Reader};
use super::{constants, flags};
use crate::handle::Handle;

impl Reader<'_> {
    pub(super) fn defined_op(&mut self, instruction: Handle, ty: Type) -> Option<Inst> {
        let (entry, swapped) = match instruction.opcode() {
            LLVMOpcode::LLVMFCmp => {
                self.ops.of_float_predicate(unsafe { LLVMGetFCmpPredicate(instruction.0) })?
            }
            LLVMOpcode::LLVMICmp => self.ops.of_predicate(unsafe { LLVMGetICmpPredicate(instruction.0) })?,
            opcode => (self.ops.of_form(Form::Instruction(opcode))?, false),
        };
        let says_more = match entry.is_fast_math {
            true => !unsafe { LLVMGetMetadata(instruction.0, self.accuracy_metadata) }.is_null(),
            false => flags::fast_math(instruction) != 0,
        };
        let mut operands = match instruction.opcode() {
            _ if says_more => return None,
            LLVMOpcode::LLVMGetElementPtr if ty.scalar != Scalar::Pointer => return None,
            LLVMOpcode::LLVMGetElementPtr => self.base_and_offset(instruction)?,
            _ => self.operands(instruction),
        };
        if swapped {
            operands.reverse();
        }
        self.body.typed_op(self.library, entry.op, entry.read_flags(flags::get(instruction)), ty, &operands)
    }

    pub(super) fn intrinsic_op(&mut self, instruction: Handle, call: Call, ty: Type) -> Option<Inst> {
        let entry = self.ops.of_form(Form::Intrinsic(call.intrinsic()))?;
        let flag = match entry.has_flag_argument() {
            true => constants::integer(instruction.operand(entry.arity as u32))? as Flags,
            false => flags::fast_math(instruction),
        };
        let mut operands: Operands =
            instruction.operands().take(entry.arity).map(|operand| self.value(operand)).collect();
        if entry.has_immediate {
            let last = operands.pop()?;
            let bits = constants::integer(self.handles[last.index()]?)?;
            operands.push(self.splat(bits, self.body[last].ty.scalar, ty));
        }
        self.body.typed_op(self.library, entry.op, entry.read_flags(flag), ty, &operands)
    }
}
