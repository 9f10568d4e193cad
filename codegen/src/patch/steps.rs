//! Makes the instructions that are no defined ops.

use egret_rules::{Inst, InstKind};
use inkwell::llvm_sys::core::*;

use super::build::Maker;
use super::ops::intrinsic_number;
use crate::handle::Handle;

impl Maker<'_> {
    /// A load, a store or an assumption.
    pub fn step(&self, inst: &Inst, operands: &[Handle]) -> Handle {
        let (builder, first) = (self.builder, operands[0].0);
        let access = match inst.kind {
            InstKind::Load => unsafe {
                LLVMBuildLoad2(builder, self.types.write(inst.ty), first, c"".as_ptr())
            },
            InstKind::Store => unsafe { LLVMBuildStore(builder, first, operands[1].0) },
            _ => return Handle(self.intrinsic(intrinsic_number("llvm.assume"), &mut [], &mut [first])),
        };
        unsafe { LLVMSetAlignment(access, 1 << inst.alignment) };
        Handle(access)
    }
}
