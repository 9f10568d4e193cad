//! LLVM's types as the optimiser's, and back.

use egret_rules::{Format, Scalar, Type};
use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMTypeRef};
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
    has_plain_pointers: bool,
    known: FxHashMap<LLVMTypeRef, Type>,
    opaque: Vec<LLVMTypeRef>,
}

impl Types {
    pub fn new(module: &Module) -> Self {
        let has_plain_pointers = crate::target::has_plain_pointers(module);
        let context = unsafe { LLVMGetModuleContext(module.as_mut_ptr()) };
        Self {
            floats: Floats::Opaque,
            context,
            has_plain_pointers,
            known: FxHashMap::default(),
            opaque: Vec::new(),
        }
    }

    pub fn read(&mut self, ty: LLVMTypeRef) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let number = |ty| match unsafe { LLVMGetTypeKind(ty) } {
            LLVMTypeKind::LLVMIntegerTypeKind => Scalar::int(unsafe { LLVMGetIntTypeWidth(ty) }),
            _ if self.floats == Floats::Opaque => None,
            _ => Format::ALL.map(Scalar::Float).into_iter().find(|&float| self.write(float.into()) == ty),
        };
        let modelled = unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMTypeKind::LLVMVectorTypeKind => {
                    number(LLVMGetElementType(ty)).map(|scalar| Type { scalar, shape: LLVMGetVectorSize(ty) })
                }
                LLVMTypeKind::LLVMPointerTypeKind
                    if self.has_plain_pointers && LLVMGetPointerAddressSpace(ty) == 0 =>
                {
                    Some(Scalar::Pointer.into())
                }
                _ => number(ty).map(Type::from),
            }
        };
        let read = modelled.unwrap_or_else(|| {
            self.opaque.push(ty);
            Scalar::Opaque(self.opaque.len() as u32 - 1).into()
        });
        self.known.insert(ty, read);
        read
    }

    pub fn write(&self, ty: Type) -> LLVMTypeRef {
        unsafe {
            let lane = match ty.scalar {
                Scalar::Opaque(number) => self.opaque[number as usize],
                Scalar::Pointer => LLVMPointerTypeInContext(self.context, 0),
                Scalar::Float(Format::Half) => LLVMHalfTypeInContext(self.context),
                Scalar::Float(Format::BFloat) => LLVMBFloatTypeInContext(self.context),
                Scalar::Float(Format::Single) => LLVMFloatTypeInContext(self.context),
                Scalar::Float(Format::Double) => LLVMDoubleTypeInContext(self.context),
                Scalar::Float(Format::Quad) => LLVMFP128TypeInContext(self.context),
                integer => LLVMIntTypeInContext(self.context, integer.width()),
            };
            if ty.shape == 0 { lane } else { LLVMVectorType(lane, ty.shape) }
        }
    }
}
