//! Where in a module a remark belongs.

use egret_egraph::Remark;
use inkwell::llvm_sys::core::LLVMIsAInstruction;
use inkwell::llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use inkwell::llvm_sys::prelude::{LLVMMetadataRef, LLVMValueRef};

use crate::handle::Handle;

/// Both parts outlive the instruction.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The function.
    pub function: LLVMValueRef,
    /// The instruction's debug location, or null.
    pub location: LLVMMetadataRef,
}

impl Site {
    /// The function must not have been written back yet.
    pub(super) fn of(remark: &Remark, function: Handle, handles: &[Option<Handle>]) -> Self {
        let handle = remark.value.and_then(|value| *handles.get(value.index())?);
        let instruction = handle.filter(|it| it.is(LLVMIsAInstruction));
        let location = instruction.map(|it| unsafe { LLVMInstructionGetDebugLoc(it.0) });
        Self { function: function.0, location: location.unwrap_or_default() }
    }
}
