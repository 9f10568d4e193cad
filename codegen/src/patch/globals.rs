//! What is known of a global: its size, its address, and for a constant its bytes.

use std::sync::Arc;

use egret_rules::{Home, Object};
use inkwell::llvm_sys::LLVMLinkage::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMTypeKind, LLVMUnnamedAddr};

use super::constants;
use super::reader::Reader;
use crate::handle::Handle;

/// The bytes of a larger constant are not looked at.
const MAX_CONTENTS: u64 = 1 << 14;

impl Reader<'_> {
    /// `None` for one that has an address for each thread.
    pub(super) fn global(&mut self, global: Handle) -> Option<Object> {
        if !self.knowledge.globals.contains_key(&global) {
            let object = self.describe(global);
            self.knowledge.globals.insert(global, object);
        }
        self.knowledge.globals[&global].clone()
    }

    fn describe(&mut self, global: Handle) -> Option<Object> {
        let (mut object, raw) = (Object::new(Home::Global), global.0);
        let linkage = unsafe { LLVMGetLinkage(raw) };
        let is_absolute = unsafe {
            let mut count = 0;
            let entries = LLVMGlobalCopyAllMetadata(raw, &mut count);
            let found = (0..count as u32)
                .any(|it| LLVMValueMetadataEntriesGetKind(entries, it) == self.knowledge.absolute_symbol);
            LLVMDisposeValueMetadataEntries(entries);
            found
        };
        object.is_never_null = linkage != LLVMExternalWeakLinkage
            && !is_absolute
            && unsafe { LLVMGetPointerAddressSpace(global.ty()) } == 0;
        if global.is(LLVMIsAFunction) {
            return Some(object);
        }
        (unsafe { LLVMIsThreadLocal(raw) } == 0).then_some(())?;
        object.is_constant = unsafe { LLVMIsGlobalConstant(raw) } != 0;
        // The linker may take another definition, unless all must be alike.
        let is_final = match linkage {
            LLVMInternalLinkage | LLVMPrivateLinkage => true,
            LLVMExternalLinkage
            | LLVMAvailableExternallyLinkage
            | LLVMLinkOnceODRLinkage
            | LLVMWeakODRLinkage => !self.knowledge.allows_interposition,
            _ => false,
        };
        let Some(initial) = Handle::new(unsafe { LLVMGetInitializer(raw) }).filter(|_| is_final) else {
            return Some(object);
        };
        object.size = self.layout.size(initial.ty());
        object.alignment = unsafe { LLVMGetAlignment(raw) }.max(1).trailing_zeros() as u8;
        object.has_own_address = unsafe { LLVMGetUnnamedAddress(raw) } == LLVMUnnamedAddr::LLVMNoUnnamedAddr;
        let is_fixed = object.is_constant && unsafe { LLVMIsExternallyInitialized(raw) } == 0;
        object.contents = object
            .size
            .filter(|&size| is_fixed && size <= MAX_CONTENTS)
            .map(|size| self.contents(initial, size));
        Some(object)
    }

    fn contents(&mut self, initial: Handle, size: u64) -> Arc<[Option<u8>]> {
        let (mut bytes, mut pending) = (vec![None; size as usize], vec![(initial, 0)]);
        while let Some((part, start)) = pending.pop() {
            if let Some(size) = self.layout.size(part.ty()).filter(|&size| size > 0) {
                self.write_part(part, &mut bytes[start..start + size as usize], |inner, offset| {
                    pending.push((inner, start + offset as usize))
                });
            }
        }
        bytes.into()
    }

    /// Padding stays unknown, and so does a number that fills no whole bytes.
    fn write_part(
        &mut self,
        part: Handle,
        bytes: &mut [Option<u8>],
        mut defer: impl FnMut(Handle, u64),
    ) -> Option<()> {
        use LLVMTypeKind::*;
        let ty = part.ty();
        let element = |index: u64| Handle::new(unsafe { LLVMGetAggregateElement(part.0, index as u32) });
        let kind = unsafe { LLVMGetTypeKind(ty) };
        match kind {
            LLVMStructTypeKind => {
                for field in 0..unsafe { LLVMCountStructElementTypes(ty) } {
                    defer(element(field.into())?, self.layout.field_offset(ty, field)?);
                }
            }
            LLVMArrayTypeKind | LLVMVectorTypeKind => {
                let lane = unsafe { LLVMGetElementType(ty) };
                let stride = self.layout.size(lane)?;
                let count = match kind {
                    LLVMArrayTypeKind => unsafe { LLVMGetArrayLength2(ty) },
                    // The lanes of a vector have no room between them.
                    _ => (self.number_width(element(0)?)? == 8 * stride)
                        .then(|| unsafe { LLVMGetVectorSize(ty) })?
                        .into(),
                };
                (0..count).try_for_each(|index| element(index).map(|it| defer(it, index * stride)))?;
            }
            LLVMPointerTypeKind
                if part.is(LLVMIsAConstantPointerNull) && unsafe { LLVMGetPointerAddressSpace(ty) } == 0 =>
            {
                bytes.fill(Some(0))
            }
            _ => {
                let width = self.number_width(part).filter(|width| width % 8 == 0)?;
                let bits = constants::integer(Handle(unsafe {
                    LLVMConstBitCast(part.0, LLVMIntTypeInContext(self.types.context, width as u32))
                }))?;
                let own = &mut bytes[..width as usize / 8];
                own.iter_mut().zip(bits.to_le_bytes()).for_each(|(slot, byte)| *slot = Some(byte));
                self.layout.is_big_endian().then(|| own.reverse());
            }
        }
        Some(())
    }

    fn number_width(&self, number: Handle) -> Option<u64> {
        use LLVMTypeKind::*;
        match unsafe { LLVMGetTypeKind(number.ty()) } {
            LLVMIntegerTypeKind => Some(unsafe { LLVMGetIntTypeWidth(number.ty()) }.into()),
            LLVMHalfTypeKind | LLVMBFloatTypeKind => Some(16),
            LLVMFloatTypeKind => Some(32),
            LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }
}
