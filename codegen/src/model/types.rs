//! LLVM's types as lanes, and where those lie in memory.

use egret_rules::{Format, Scalar};
use inkwell::llvm_sys::LLVMTypeKind::{self, *};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;
use inkwell::llvm_sys::target::*;
use inkwell::module::Module;

use super::{Result, unsupported};
use crate::handle::owned_text;

const MAX_LANES: usize = 1024;
const MAX_INTEGER: u32 = 4096;

/// How many members a type may have once its structs are written out. Each name can double them.
const MAX_MEMBERS: usize = 1 << 16;

pub(super) struct Layout {
    data: LLVMTargetDataRef,
    pub is_big_endian: bool,
    has_plain_pointers: bool,
}

pub(super) fn text(ty: LLVMTypeRef) -> String {
    owned_text(unsafe { LLVMPrintTypeToString(ty) })
}

/// The types of a struct's fields or an array's elements, as many as are asked for.
pub(super) fn members(ty: LLVMTypeRef) -> Option<impl Iterator<Item = LLVMTypeRef>> {
    let is_struct = unsafe { LLVMGetTypeKind(ty) } == LLVMStructTypeKind;
    let count = match unsafe { LLVMGetTypeKind(ty) } {
        LLVMStructTypeKind => unsafe { LLVMCountStructElementTypes(ty) }.into(),
        LLVMArrayTypeKind => unsafe { LLVMGetArrayLength2(ty) },
        _ => return None,
    };
    Some((0..count).map(move |at| unsafe {
        if is_struct { LLVMStructGetTypeAtIndex(ty, at as u32) } else { LLVMGetElementType(ty) }
    }))
}

pub(super) fn is_vector(ty: LLVMTypeRef) -> bool {
    unsafe { LLVMGetTypeKind(ty) == LLVMVectorTypeKind }
}

/// The kinds of a type and of all that it is written with; `None` if they are too many.
fn kinds(ty: LLVMTypeRef) -> Option<Vec<LLVMTypeKind>> {
    let (mut kinds, mut pending) = (Vec::new(), vec![ty]);
    while let Some(ty) = pending.pop() {
        let kind = unsafe { LLVMGetTypeKind(ty) };
        match kind {
            LLVMVectorTypeKind | LLVMArrayTypeKind => pending.push(unsafe { LLVMGetElementType(ty) }),
            _ => pending.extend(members(ty).into_iter().flatten()),
        }
        kinds.push(kind);
        if kinds.len() > MAX_MEMBERS {
            return None;
        }
    }
    Some(kinds)
}

/// Whether it may be, or have in it, a float whose arithmetic has no model.
pub(super) fn has_exotic_float(ty: LLVMTypeRef) -> bool {
    kinds(ty)
        .is_none_or(|all| all.iter().any(|kind| matches!(kind, LLVMX86_FP80TypeKind | LLVMPPC_FP128TypeKind)))
}

impl Layout {
    pub fn new(module: &Module) -> Self {
        let data = unsafe { LLVMGetModuleDataLayout(module.as_mut_ptr()) };
        let is_big_endian = unsafe { LLVMByteOrder(data) } == LLVMByteOrdering::LLVMBigEndian;
        Self { data, is_big_endian, has_plain_pointers: crate::target::has_plain_pointers(module) }
    }

    pub fn lanes(&self, ty: LLVMTypeRef) -> Result<Vec<Scalar>> {
        let mut lanes = Vec::new();
        self.add_lanes(ty, &mut lanes, &mut (4 * MAX_LANES))?;
        Ok(lanes)
    }

    fn add_lanes(&self, ty: LLVMTypeRef, lanes: &mut Vec<Scalar>, fuel: &mut usize) -> Result<()> {
        *fuel = fuel.saturating_sub(1);
        if lanes.len() >= MAX_LANES || *fuel == 0 {
            return unsupported(format!("a value of more than {MAX_LANES} lanes"));
        }
        if let Some(mut members) = members(ty) {
            return members.try_for_each(|member| self.add_lanes(member, lanes, fuel));
        }
        lanes.push(match unsafe { LLVMGetTypeKind(ty) } {
            LLVMVoidTypeKind => return Ok(()),
            LLVMVectorTypeKind => {
                return unsafe {
                    (0..LLVMGetVectorSize(ty))
                        .try_for_each(|_| self.add_lanes(LLVMGetElementType(ty), lanes, fuel))
                };
            }
            LLVMIntegerTypeKind if unsafe { LLVMGetIntTypeWidth(ty) } <= MAX_INTEGER => {
                Scalar::Int(unsafe { LLVMGetIntTypeWidth(ty) } as u16)
            }
            LLVMHalfTypeKind => Scalar::Float(Format::Half),
            LLVMBFloatTypeKind => Scalar::Float(Format::BFloat),
            LLVMFloatTypeKind => Scalar::Float(Format::Single),
            LLVMDoubleTypeKind => Scalar::Float(Format::Double),
            LLVMFP128TypeKind => Scalar::Float(Format::Quad),
            LLVMX86_FP80TypeKind => Scalar::Int(80),
            LLVMPPC_FP128TypeKind => Scalar::Int(128),
            LLVMPointerTypeKind if !self.has_plain_pointers => {
                return unsupported("a pointer that is not an address of 64 bits");
            }
            LLVMPointerTypeKind if unsafe { LLVMGetPointerAddressSpace(ty) } == 0 => Scalar::Pointer,
            _ => return unsupported(format!("the type `{}`", text(ty))),
        });
        Ok(())
    }

    /// The bytes from one to the next in an array.
    pub fn stride(&self, ty: LLVMTypeRef) -> Result<u64> {
        // Asking LLVM for a size that is not fixed is a fatal error.
        let is_fixed = |kind: &_| !matches!(kind, LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind);
        if unsafe { LLVMTypeIsSized(ty) } == 0 || !kinds(ty).is_some_and(|all| all.iter().all(is_fixed)) {
            return unsupported(format!("the type `{}`", text(ty)));
        }
        Ok(unsafe { LLVMABISizeOfType(self.data, ty) })
    }

    /// The bytes that a store writes.
    pub fn size(&self, ty: LLVMTypeRef) -> Result<u64> {
        self.stride(ty).map(|_| unsafe { LLVMStoreSizeOfType(self.data, ty) })
    }

    pub fn align(&self, ty: LLVMTypeRef) -> Result<u64> {
        self.stride(ty).map(|_| unsafe { LLVMABIAlignmentOfType(self.data, ty) }.into())
    }

    /// Where the member `position` of a struct or an array starts.
    pub fn offset(&self, ty: LLVMTypeRef, position: u64) -> Result<u64> {
        match unsafe { LLVMGetTypeKind(ty) } {
            LLVMStructTypeKind => {
                self.stride(ty).map(|_| unsafe { LLVMOffsetOfElement(self.data, ty, position as u32) })
            }
            _ => Ok(position * self.stride(unsafe { LLVMGetElementType(ty) })?),
        }
    }

    /// The scalars and vectors that a value is made of, with their offsets.
    pub fn leaves(&self, ty: LLVMTypeRef) -> Result<Vec<(u64, LLVMTypeRef)>> {
        let Some(members) = members(ty) else { return Ok(vec![(0, ty)]) };
        let mut leaves = Vec::new();
        for (member, position) in members.zip(0..) {
            let start = self.offset(ty, position)?;
            leaves.extend(self.leaves(member)?.into_iter().map(|(offset, leaf)| (start + offset, leaf)));
        }
        Ok(leaves)
    }

    /// A type with its structs written out, since their names mean nothing in another module.
    /// One that is too large for that goes by its address.
    pub fn spell(ty: LLVMTypeRef) -> String {
        if kinds(ty).is_some() { Self::spell_out(ty) } else { format!("{ty:p}") }
    }

    fn spell_out(ty: LLVMTypeRef) -> String {
        match unsafe { LLVMGetTypeKind(ty) } {
            LLVMStructTypeKind => format!(
                "{{{}}}",
                members(ty).into_iter().flatten().map(Self::spell_out).collect::<Vec<_>>().join(", ")
            ),
            LLVMArrayTypeKind => unsafe {
                format!("[{} x {}]", LLVMGetArrayLength2(ty), Self::spell_out(LLVMGetElementType(ty)))
            },
            _ => text(ty),
        }
    }

    /// A function type, with the attributes that say how its result and its parameters are passed.
    pub fn signature(
        &self,
        ty: LLVMTypeRef,
        convention: u32,
        result: &[String],
        parameters: &[Vec<String>],
    ) -> String {
        let mut types = vec![ty; unsafe { LLVMCountParamTypes(ty) } as usize];
        unsafe { LLVMGetParamTypes(ty, types.as_mut_ptr()) };
        let passed = |ty: Option<&LLVMTypeRef>, how: &[String]| {
            [&[ty.map_or("…".to_owned(), |&ty| Self::spell(ty))], how].concat().join(" ")
        };
        let mut all: Vec<String> =
            parameters.iter().enumerate().map(|(position, how)| passed(types.get(position), how)).collect();
        all.extend((unsafe { LLVMIsFunctionVarArg(ty) } != 0).then(|| "...".to_owned()));
        let convention = if convention == 0 { String::new() } else { format!("cc{convention} ") };
        format!(
            "{convention}{} ({})",
            passed(Some(&unsafe { LLVMGetReturnType(ty) }), result),
            all.join(", ")
        )
    }
}
