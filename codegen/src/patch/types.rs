//! LLVM's types as the optimiser's, and back.

use std::cell::OnceCell;
use std::sync::Arc;

use egret_rules::{Format, LaneVocabulary, Scalar, Type};
use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMTypeRef};
use inkwell::llvm_sys::target::{LLVMByteOrder, LLVMByteOrdering, LLVMGetModuleDataLayout};
use inkwell::module::Module;
use rustc_hash::FxHashMap;

/// Whether floats are taken for what they are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Floats {
    Opaque,
    Read,
}

pub(super) struct Types {
    pub floats: Floats,
    pub context: LLVMContextRef,
    pub is_big_endian: bool,
    /// What all functions of the module share.
    pub vocabulary: OnceCell<Option<Arc<LaneVocabulary>>>,
    has_plain_pointers: bool,
    known: FxHashMap<LLVMTypeRef, Type>,
    opaque: Vec<LLVMTypeRef>,
    numbers: FxHashMap<LLVMTypeRef, u32>,
}

impl Types {
    pub fn new(module: &Module) -> Self {
        let has_plain_pointers = crate::target::has_plain_pointers(module);
        let context = unsafe { LLVMGetModuleContext(module.as_mut_ptr()) };
        let order = unsafe { LLVMByteOrder(LLVMGetModuleDataLayout(module.as_mut_ptr())) };
        Self {
            floats: Floats::Opaque,
            context,
            is_big_endian: order == LLVMByteOrdering::LLVMBigEndian,
            vocabulary: OnceCell::new(),
            has_plain_pointers,
            known: FxHashMap::default(),
            opaque: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    pub fn read(&mut self, ty: LLVMTypeRef) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let read = self.modelled(ty).unwrap_or_else(|| Scalar::Opaque(self.number_of(ty)).into());
        self.known.insert(ty, read);
        read
    }

    fn modelled(&mut self, ty: LLVMTypeRef) -> Option<Type> {
        use LLVMTypeKind::*;
        unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMIntegerTypeKind => Scalar::int(LLVMGetIntTypeWidth(ty)).map(Type::from),
                LLVMPointerTypeKind => (self.has_plain_pointers && LLVMGetPointerAddressSpace(ty) == 0)
                    .then_some(Scalar::Pointer.into()),
                kind @ (LLVMVectorTypeKind | LLVMScalableVectorTypeKind) => {
                    let lanes = Some(LLVMGetVectorSize(ty)).filter(|&lanes| lanes < Type::SCALABLE)?;
                    let shape = if kind == LLVMVectorTypeKind { lanes } else { lanes | Type::SCALABLE };
                    Some(Type { scalar: self.read(LLVMGetElementType(ty)).scalar, shape })
                }
                LLVMStructTypeKind if LLVMCountStructElementTypes(ty) == 2 => {
                    let first = Some(LLVMStructGetTypeAtIndex(ty, 0))
                        .filter(|&first| LLVMGetTypeKind(first) != LLVMStructTypeKind)?;
                    let first = Some(self.read(first)).filter(|it| matches!(it.scalar, Scalar::Int(_)))?;
                    Some(first.pair()).filter(|&pair| self.write(pair) == ty)
                }
                _ if self.floats == Floats::Opaque => None,
                _ => Format::ALL
                    .map(|it| Scalar::Float(it).into())
                    .into_iter()
                    .find(|&it| self.write(it) == ty),
            }
        }
    }

    /// A number for any type, which [`Self::numbered`] takes back.
    pub fn number_of(&mut self, ty: LLVMTypeRef) -> u32 {
        *self.numbers.entry(ty).or_insert_with(|| {
            self.opaque.push(ty);
            self.opaque.len() as u32 - 1
        })
    }

    pub fn numbered(&self, number: u32) -> LLVMTypeRef {
        self.opaque[number as usize]
    }

    pub fn write(&self, ty: Type) -> LLVMTypeRef {
        if let Some(first) = ty.first_of_pair() {
            let mut fields = [first, Type { scalar: Scalar::BOOL, ..first }].map(|field| self.write(field));
            return unsafe { LLVMStructTypeInContext(self.context, fields.as_mut_ptr(), 2, 0) };
        }
        unsafe {
            let lane = match ty.scalar {
                Scalar::Opaque(number) => self.numbered(number),
                Scalar::Pointer => LLVMPointerTypeInContext(self.context, 0),
                Scalar::Float(Format::Half) => LLVMHalfTypeInContext(self.context),
                Scalar::Float(Format::BFloat) => LLVMBFloatTypeInContext(self.context),
                Scalar::Float(Format::Single) => LLVMFloatTypeInContext(self.context),
                Scalar::Float(Format::Double) => LLVMDoubleTypeInContext(self.context),
                Scalar::Float(Format::Quad) => LLVMFP128TypeInContext(self.context),
                integer => LLVMIntTypeInContext(self.context, integer.width()),
            };
            match ty.shape {
                0 => lane,
                _ if ty.is_scalable() => LLVMScalableVectorType(lane, ty.lanes()),
                lanes => LLVMVectorType(lane, lanes),
            }
        }
    }
}
