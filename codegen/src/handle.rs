//! A thin layer over LLVM's C interface, for what inkwell lacks or does slowly.
//!
//! A [`Handle`] is a value of a module. It is valid until the patcher's writer erases that
//! value, which is the last thing done with a function. Callers check the opcode before they ask
//! for something that only some instructions have.

use std::iter::successors;

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMMetadataRef, LLVMTypeRef, LLVMUseRef, LLVMValueRef};
use inkwell::module::Module;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Handle(pub LLVMValueRef);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockHandle(pub LLVMBasicBlockRef);

/// Takes over a string that LLVM has made for the caller.
pub(crate) fn owned_text(raw: *mut std::ffi::c_char) -> String {
    let text = unsafe { std::ffi::CStr::from_ptr(raw) }.to_string_lossy().into_owned();
    unsafe { LLVMDisposeMessage(raw) };
    text
}

impl BlockHandle {
    pub fn instructions(self) -> impl Iterator<Item = Handle> {
        let first = Handle::new(unsafe { LLVMGetFirstInstruction(self.0) });
        successors(first, |instruction| Handle::new(unsafe { LLVMGetNextInstruction(instruction.0) }))
    }
}

impl Handle {
    pub fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn functions(module: &Module) -> impl Iterator<Item = Self> {
        let first = Self::new(unsafe { LLVMGetFirstFunction(module.as_mut_ptr()) });
        successors(first, |function| Self::new(unsafe { LLVMGetNextFunction(function.0) }))
    }

    /// The functions that have a body.
    pub fn definitions(module: &Module) -> impl Iterator<Item = Self> {
        Self::functions(module).filter(|function| function.blocks().next().is_some())
    }

    /// As LLVM prints it. For an instruction that takes as long as for its function.
    pub fn text(self) -> String {
        owned_text(unsafe { LLVMPrintValueToString(self.0) })
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> {
        (0..unsafe { LLVMCountParams(self.0) }).map(move |index| Self(unsafe { LLVMGetParam(self.0, index) }))
    }

    pub fn blocks(self) -> impl Iterator<Item = BlockHandle> {
        let some = |raw: LLVMBasicBlockRef| (!raw.is_null()).then_some(BlockHandle(raw));
        successors(some(unsafe { LLVMGetFirstBasicBlock(self.0) }), move |block| {
            some(unsafe { LLVMGetNextBasicBlock(block.0) })
        })
    }

    /// Applies one of the `LLVMIsA…` tests.
    pub fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !unsafe { test(self.0) }.is_null()
    }

    pub fn ty(self) -> LLVMTypeRef {
        unsafe { LLVMTypeOf(self.0) }
    }

    pub fn name(self) -> Vec<u8> {
        let mut length = 0;
        let start = unsafe { LLVMGetValueName2(self.0, &mut length) };
        if length == 0 {
            Vec::new()
        } else {
            unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec()
        }
    }

    pub fn set_name(self, name: &[u8]) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn opcode(self) -> LLVMOpcode {
        unsafe { LLVMGetInstructionOpcode(self.0) }
    }

    pub fn block(self) -> BlockHandle {
        BlockHandle(unsafe { LLVMGetInstructionParent(self.0) })
    }

    pub fn operand(self, index: u32) -> Self {
        Self(unsafe { LLVMGetOperand(self.0, index) })
    }

    pub fn operands(self) -> impl ExactSizeIterator<Item = Self> {
        (0..unsafe { LLVMGetNumOperands(self.0) } as u32).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: u32, value: Self) {
        unsafe { LLVMSetOperand(self.0, index, value.0) }
    }

    pub fn successors(self) -> impl Iterator<Item = BlockHandle> {
        (0..unsafe { LLVMGetNumSuccessors(self.0) })
            .map(move |index| BlockHandle(unsafe { LLVMGetSuccessor(self.0, index) }))
    }

    pub fn incoming(self) -> impl Iterator<Item = (BlockHandle, Self)> {
        let pair =
            move |index| (BlockHandle(unsafe { LLVMGetIncomingBlock(self.0, index) }), self.operand(index));
        (0..unsafe { LLVMCountIncoming(self.0) }).map(pair)
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }
            .to_vec()
    }

    /// All metadata but the debug location, by kind.
    pub fn metadata(self) -> Vec<(u32, LLVMMetadataRef)> {
        let mut count = 0;
        unsafe {
            let entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(self.0, &mut count);
            let entry = |index| {
                (
                    LLVMValueMetadataEntriesGetKind(entries, index),
                    LLVMValueMetadataEntriesGetMetadata(entries, index),
                )
            };
            let all = (0..count as u32).map(entry).collect();
            LLVMDisposeValueMetadataEntries(entries);
            all
        }
    }

    /// It must be no constant.
    pub fn users(self) -> impl Iterator<Item = Self> {
        let some = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        let uses = successors(some(unsafe { LLVMGetFirstUse(self.0) }), move |&it| {
            some(unsafe { LLVMGetNextUse(it) })
        });
        uses.map(|it| Self(unsafe { LLVMGetUser(it) }))
    }

    pub fn replace_uses_with(self, new: Self) {
        unsafe { LLVMReplaceAllUsesWith(self.0, new.0) }
    }
}
