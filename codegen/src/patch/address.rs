//! Reads a `getelementptr` with constant indices as one offset in bytes.

use egret_rules::signed;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;
use inkwell::llvm_sys::target::{
    LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMOffsetOfElement, LLVMTargetDataRef,
};
use inkwell::llvm_sys::{LLVMGEPFlagNUW, LLVMTypeKind};
use inkwell::module::Module;
use rustc_hash::FxHashMap;

use super::constants;
use crate::handle::Handle;
use crate::target::has_layout;

/// Offsets below this cannot overflow, however they are scaled and summed on the way.
const MAX_OFFSET: i128 = 1 << 40;

pub(super) struct Layout {
    data: LLVMTargetDataRef,
    /// A module without a layout gets one only when it is compiled. Until then, only a byte has a size.
    is_known: bool,
    sizes: FxHashMap<LLVMTypeRef, Option<i128>>,
}

impl Layout {
    pub fn new(module: &Module) -> Self {
        let data = unsafe { LLVMGetModuleDataLayout(module.as_mut_ptr()) };
        Self { data, is_known: has_layout(module), sizes: FxHashMap::default() }
    }

    /// Whether `gep` has one index, which counts bytes.
    pub fn counts_bytes(&mut self, gep: Handle) -> bool {
        gep.operands().len() == 2 && self.size(unsafe { LLVMGetGEPSourceElementType(gep.0) }) == Some(1)
    }

    /// The offset, if one step by it is poison exactly when the steps of `gep` are. That holds
    /// when they all go the same way.
    pub fn constant_offset(&mut self, gep: Handle) -> Option<i64> {
        if gep.operands().skip(1).all(|index| constants::integer(index) == Some(0)) {
            return Some(0);
        }
        let mut ty = unsafe { LLVMGetGEPSourceElementType(gep.0) };
        let mut steps = smallvec::SmallVec::<[i128; 4]>::new();
        for (position, operand) in gep.operands().skip(1).enumerate() {
            let index = signed(constants::integer(operand)?, unsafe { LLVMGetIntTypeWidth(operand.ty()) });
            let size = self.size(ty)?;
            let step = match unsafe { LLVMGetTypeKind(ty) } {
                _ if position == 0 => index.checked_mul(size)?,
                LLVMTypeKind::LLVMStructTypeKind => unsafe {
                    let offset = LLVMOffsetOfElement(self.data, ty, index as u32);
                    ty = LLVMStructGetTypeAtIndex(ty, index as u32);
                    offset.into()
                },
                LLVMTypeKind::LLVMArrayTypeKind => {
                    ty = unsafe { LLVMGetElementType(ty) };
                    index.checked_mul(self.size(ty)?)?
                }
                _ => return None,
            };
            if step.unsigned_abs() >= MAX_OFFSET as u128 || (step == 0) != (index == 0) {
                return None;
            }
            steps.push(step);
        }
        let may_go_back = unsafe { LLVMGEPGetNoWrapFlags(gep.0) } & LLVMGEPFlagNUW == 0;
        let is_one_way =
            steps.iter().all(|&step| step >= 0) || may_go_back && steps.iter().all(|&step| step <= 0);
        is_one_way.then(|| steps.iter().sum::<i128>() as i64)
    }

    fn size(&mut self, ty: LLVMTypeRef) -> Option<i128> {
        use LLVMTypeKind::*;
        if let Some(&size) = self.sizes.get(&ty) {
            return size;
        }
        // Asking LLVM for a size that is not fixed is a fatal error.
        let is_fixed = unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMIntegerTypeKind if LLVMGetIntTypeWidth(ty) == 8 => true,
                _ if !self.is_known => false,
                LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind => false,
                _ if LLVMTypeIsSized(ty) == 0 => false,
                LLVMArrayTypeKind => self.size(LLVMGetElementType(ty)).is_some(),
                LLVMStructTypeKind => (0..LLVMCountStructElementTypes(ty))
                    .all(|field| self.size(LLVMStructGetTypeAtIndex(ty, field)).is_some()),
                _ => true,
            }
        };
        let size = is_fixed.then(|| unsafe { LLVMABISizeOfType(self.data, ty) }.into());
        self.sizes.insert(ty, size);
        size
    }
}
