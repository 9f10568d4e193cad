//! Reads and makes the instructions that move lanes and fields about.

use egret_rules::{Body, Inst, LaneOp, Type};
use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;

use super::build::Maker;
use super::calls::Call;
use super::reader::Reader;
use crate::handle::Handle;

impl Reader<'_> {
    pub(super) fn lane_op(&mut self, _: Handle, _: Type) -> Option<Inst> {
        None
    }

    /// The op that a field of a `with.overflow` intrinsic's result is.
    pub(super) fn checked_field(&mut self, extract: Handle, ty: Type) -> Option<Inst> {
        let call = (extract.opcode() == LLVMOpcode::LLVMExtractValue).then(|| extract.operand(0))?;
        let fields =
            self.ops.checked_fields(call.is(LLVMIsACallInst).then(|| Call::new(call).intrinsic())?)?;
        let operands = [0, 1].map(|index| self.value(call.operand(index)));
        self.body.typed_op(self.library, fields[extract.indices()[0] as usize], 0, ty, &operands)
    }
}

impl Maker<'_> {
    pub fn lane_op(&self, _: LaneOp, _: &Body, _: &Inst, _: &[Handle]) -> Handle {
        unreachable!()
    }
}
