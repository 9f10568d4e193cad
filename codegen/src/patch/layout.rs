//! The sizes of types and the offsets of fields, and what a `getelementptr` adds up by them.

use egret_rules::signed;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;
use inkwell::llvm_sys::target::*;
use inkwell::llvm_sys::{LLVMGEPFlagNUW, LLVMTypeKind};
use inkwell::module::Module;
use inkwell::targets::TargetData;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constants;
use crate::handle::Handle;
use crate::target::{has_layout, narrow_address_spaces};

/// Offsets below this cannot overflow, however they are scaled and summed on the way.
const MAX_OFFSET: i128 = 1 << 40;

/// Where 64-bit machines differ from LLVM's default layout.
const USUAL_LAYOUT: &str = "e-i64:64-i128:128-f80:128";

pub(super) struct Layout {
    data: LLVMTargetDataRef,
    /// A module without a layout gets one only when it is compiled. Until then, a size or an offset
    /// counts only if LLVM's default layout and this one agree on it.
    likely: Option<TargetData>,
    narrow_spaces: Vec<u32>,
    sizes: FxHashMap<LLVMTypeRef, Option<u64>>,
}

/// What a `getelementptr` adds to its base.
#[derive(Default)]
pub(super) struct Steps {
    constants: SmallVec<[i128; 4]>,
    /// Each index that is no small constant, with the bytes that it counts.
    pub variables: SmallVec<[(Handle, u64); 2]>,
    /// Whether an index that may not be zero moves by nothing. `inbounds` then still has a meaning.
    has_idle_index: bool,
    may_go_back: bool,
}

impl Steps {
    /// The sum of the constant ones.
    pub fn offset(&self) -> i64 {
        self.constants.iter().sum::<i128>() as i64
    }

    /// Whether one step by their sum is poison exactly when they are. That holds when they all go the same way.
    pub fn is_one_step(&self) -> bool {
        let all = |test: fn(&i128) -> bool| self.constants.iter().all(test);
        !self.has_idle_index
            && match self.variables.len() {
                0 => all(|&step| step >= 0) || self.may_go_back && all(|&step| step <= 0),
                count => count == 1 && all(|&step| step == 0),
            }
    }
}

impl Layout {
    pub fn new(module: &Module) -> Self {
        Self {
            data: unsafe { LLVMGetModuleDataLayout(module.as_mut_ptr()) },
            likely: (!has_layout(module)).then(|| TargetData::create(USUAL_LAYOUT)),
            narrow_spaces: narrow_address_spaces(module),
            sizes: FxHashMap::default(),
        }
    }

    pub fn is_big_endian(&self) -> bool {
        unsafe { LLVMByteOrder(self.data) == LLVMByteOrdering::LLVMBigEndian }
    }

    /// Whether offsets from a pointer of type `ty` have at least 32 bits.
    pub fn has_wide_offsets(&self, ty: LLVMTypeRef) -> bool {
        !self
            .narrow_spaces
            .iter()
            .any(|&space| space == 0 || space == unsafe { LLVMGetPointerAddressSpace(ty) })
    }

    fn agreed(&self, ask: impl Fn(LLVMTargetDataRef) -> u64) -> Option<u64> {
        Some(ask(self.data))
            .filter(|&own| self.likely.as_ref().is_none_or(|other| ask(other.as_mut_ptr()) == own))
    }

    /// From one value of `ty` to the next in an array.
    pub fn size(&mut self, ty: LLVMTypeRef) -> Option<u64> {
        use LLVMTypeKind::*;
        if let Some(&size) = self.sizes.get(&ty) {
            return size;
        }
        // Asking LLVM for a size that is not fixed is a fatal error.
        let is_fixed = unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind => false,
                _ if LLVMTypeIsSized(ty) == 0 => false,
                LLVMArrayTypeKind => self.size(LLVMGetElementType(ty)).is_some(),
                LLVMStructTypeKind => (0..LLVMCountStructElementTypes(ty))
                    .all(|field| self.size(LLVMStructGetTypeAtIndex(ty, field)).is_some()),
                _ => true,
            }
        };
        let size = is_fixed.then(|| self.agreed(|data| unsafe { LLVMABISizeOfType(data, ty) })).flatten();
        self.sizes.insert(ty, size);
        size
    }

    /// The bytes that a load or a store of `ty` touches.
    pub fn access_size(&mut self, ty: LLVMTypeRef) -> Option<u64> {
        self.size(ty).and_then(|_| self.agreed(|data| unsafe { LLVMStoreSizeOfType(data, ty) }))
    }

    pub fn field_offset(&mut self, ty: LLVMTypeRef, field: u32) -> Option<u64> {
        let offset = |layout: &Self| layout.agreed(|data| unsafe { LLVMOffsetOfElement(data, ty, field) });
        if field == 0 { Some(0) } else { self.size(ty).and_then(|_| offset(self)) }
    }

    /// `gep` is an instruction or a constant, and yields one pointer.
    pub fn steps(&mut self, gep: Handle) -> Option<Steps> {
        let may_go_back = unsafe { LLVMGEPGetNoWrapFlags(gep.0) } & LLVMGEPFlagNUW == 0;
        let mut steps = Steps { may_go_back, ..Steps::default() };
        let mut ty = unsafe { LLVMGetGEPSourceElementType(gep.0) };
        for (position, operand) in gep.operands().skip(1).enumerate() {
            let index = constants::integer(operand)
                .map(|bits| signed(bits, unsafe { LLVMGetIntTypeWidth(operand.ty()) }));
            match unsafe { LLVMGetTypeKind(ty) } {
                _ if position == 0 => {}
                LLVMTypeKind::LLVMStructTypeKind => {
                    let offset =
                        self.field_offset(ty, index? as u32).filter(|&it| i128::from(it) < MAX_OFFSET)?;
                    steps.constants.push(offset.into());
                    steps.has_idle_index |= offset == 0 && index != Some(0);
                    ty = unsafe { LLVMStructGetTypeAtIndex(ty, index? as u32) };
                    continue;
                }
                LLVMTypeKind::LLVMArrayTypeKind => ty = unsafe { LLVMGetElementType(ty) },
                _ if index == Some(0) => continue,
                _ => return None,
            }
            let size = if index == Some(0) { continue } else { self.size(ty)? };
            let step = index.and_then(|index| index.checked_mul(size.into()));
            match step.filter(|step| step.unsigned_abs() < MAX_OFFSET as u128) {
                _ if size == 0 => steps.has_idle_index = true,
                Some(step) => steps.constants.push(step),
                None => steps.variables.push((operand, size)),
            }
        }
        Some(steps)
    }
}
