//! Large arrays of numbers reach LLVM as bytes. As text they would take a hundred times the memory.

use egret_dialects::LlvmType;
use egret_ir::{Attribute, AttributeKind, FloatFormat, Type};
use inkwell::llvm_sys::LLVMTypeKind::LLVMArrayTypeKind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use inkwell::module::Module;
use inkwell::values::AsValueRef;

/// A smaller array is written as text.
const LEAST_ELEMENTS: u64 = 1024;

/// The first value of a global, which is given to it once LLVM has read the text.
pub struct Bulk {
    name: String,
    /// A dense attribute.
    value: Attribute,
    pub count: u64,
    /// The bytes of an element.
    stride: usize,
}

impl Bulk {
    /// `None` unless `value` gives many plain numbers, not all zero, to the nested arrays of `ty`.
    pub fn of(name: &str, value: &Attribute, ty: &Type) -> Option<Self> {
        use FloatFormat::{BF16, F16, F32, F64};
        let AttributeKind::Dense(_, given) = value.kind() else { return None };
        let (mut count, mut scalar) = (1u64, ty.clone());
        while let Some(LlvmType::Array(length, element)) = LlvmType::of(&scalar).as_deref() {
            (count, scalar) = (count.checked_mul(*length)?, element.clone());
        }
        let is_plain =
            matches!(scalar, Type::Integer(8 | 16 | 32 | 64, _) | Type::Float(F16 | BF16 | F32 | F64));
        let fits = *given.element() == scalar && given.shaped()?.count() == Some(count);
        let is_named = !name.is_empty() && !name.contains('\0');
        let stride = scalar.width()? as usize / 8;
        (is_plain && fits && is_named && count >= LEAST_ELEMENTS && value.as_bits() != Some(0))
            .then(|| Self { name: name.to_owned(), value: value.clone(), count, stride })
    }

    pub fn give_to(&self, module: &Module) {
        let AttributeKind::Dense(elements, _) = self.value.kind() else { unreachable!("it was checked") };
        let mut bytes = Vec::with_capacity(elements.iter().len() * self.stride);
        let skipped = if cfg!(target_endian = "big") { 16 - self.stride } else { 0 };
        elements
            .iter()
            .for_each(|bits| bytes.extend_from_slice(&bits.to_ne_bytes()[skipped..][..self.stride]));
        let global = module.get_global(&self.name).expect("the text defines it").as_value_ref();
        // SAFETY: the global is live, and its type is nested arrays of as many such elements.
        unsafe { LLVMSetInitializer(global, self.array(LLVMGlobalGetValueType(global), &bytes)) }
    }

    /// `bytes` are those of all its elements, or of the one that is everywhere.
    unsafe fn array(&self, ty: LLVMTypeRef, bytes: &[u8]) -> LLVMValueRef {
        unsafe {
            let (element, length) = (LLVMGetElementType(ty), LLVMGetArrayLength2(ty) as usize);
            let is_splat = bytes.len() == self.stride;
            if LLVMGetTypeKind(element) != LLVMArrayTypeKind {
                let row = bytes.repeat(if is_splat { length } else { 1 });
                return LLVMConstDataArray(element, row.as_ptr().cast(), row.len());
            }
            let mut rows = match is_splat {
                true => vec![self.array(element, bytes); length],
                false => bytes.chunks(bytes.len() / length).map(|row| self.array(element, row)).collect(),
            };
            LLVMConstArray2(element, rows.as_mut_ptr(), length as u64)
        }
    }
}
