//! What a function says about floats beyond the plain instructions.

mod library;

use egret_rules::{Flags, Inst, Scalar, Type, ValueId};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;
use inkwell::llvm_sys::{LLVMFastMathNoInfs, LLVMFastMathNoNaNs, LLVMOpcode, LLVMRealPredicate};

use super::reader::Reader;
use super::types::Floats;
use super::{constants, flags};
use crate::handle::Handle;

/// The classes that each flag rules out, as the bits of `llvm.is.fpclass`.
const EXCLUDED_BY_FLAGS: [(u32, u16); 2] = [(LLVMFastMathNoNaNs, 0x3), (LLVMFastMathNoInfs, 0x204)];

fn attribute_kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl Reader<'_> {
    /// The instructions that are an op, though their opcode or their predicate does not say so.
    pub(super) fn float_instruction(&mut self, instruction: Handle, ty: Type) -> Option<Inst> {
        match instruction.opcode() {
            _ if self.ops.floats == Floats::Opaque => None,
            LLVMOpcode::LLVMSelect if flags::fast_math(instruction) != 0 => {
                let operands = self.operands(instruction);
                self.fast_math_op("fselect", flags::fast_math(instruction), ty, &operands)
            }
            LLVMOpcode::LLVMFCmp => self.trivial_comparison(instruction, ty),
            LLVMOpcode::LLVMCall => self.library_call(instruction, ty),
            _ => None,
        }
    }

    fn trivial_comparison(&mut self, compare: Handle, ty: Type) -> Option<Inst> {
        let predicate = match unsafe { LLVMGetFCmpPredicate(compare.0) } {
            LLVMRealPredicate::LLVMRealPredicateFalse => 0,
            LLVMRealPredicate::LLVMRealPredicateTrue => 15,
            _ => return None,
        };
        let mut operands = self.operands(compare);
        operands.insert(0, self.splat(predicate, Scalar::Int(4), ty));
        let plain = self.body.typed_op(self.library, self.library.op_named("relates")?, 0, ty, &operands)?;
        // That op lacks the flags and cannot be written, so it only refines the instruction.
        let mut inst = Inst::new(self.pure_kind(compare), ty, self.operands(compare));
        inst.flags = flags::get(compare);
        inst.promise().refined_by = Some(self.add(plain, None));
        Some(inst)
    }

    /// `flags` are LLVM's.
    fn fast_math_op(&self, name: &str, flags: Flags, ty: Type, operands: &[ValueId]) -> Option<Inst> {
        let entry = self.ops.of_op(self.library.op_named(name)?)?;
        self.body.typed_op(self.library, entry.op, entry.read_flags(flags), ty, operands)
    }

    /// A constant with as many lanes as `like`.
    pub(super) fn splat(&mut self, bits: u128, scalar: Scalar, like: Type) -> ValueId {
        self.value(constants::make(&self.types, bits, Type { scalar, shape: like.shape }))
    }

    /// Takes in `nofpclass`, and the flags of calls and phis. Runs once all instructions are read.
    pub(super) fn promise_float_classes(&mut self, function: Handle) {
        let (parameters, mut kind) = (function.parameters().count(), None);
        let classes = |attribute: LLVMAttributeRef| match attribute.is_null() {
            true => 0,
            false => unsafe { LLVMGetEnumAttributeValue(attribute) as u16 },
        };
        for (position, (inst, handle)) in self.body.insts.iter_mut().zip(&self.handles).enumerate() {
            let (Some(handle), Scalar::Float(_)) = (*handle, inst.ty.scalar) else { continue };
            let kind = *kind.get_or_insert_with(|| attribute_kind("nofpclass"));
            let mut excluded = 0;
            if position < parameters {
                excluded =
                    classes(unsafe { LLVMGetEnumAttributeAtIndex(function.0, position as u32 + 1, kind) });
            } else if handle.is(LLVMIsACallInst) {
                excluded = classes(unsafe { LLVMGetCallSiteEnumAttribute(handle.0, 0, kind) });
            }
            if handle.is(LLVMIsACallInst) || handle.is(LLVMIsAPHINode) {
                let flags = u32::from(flags::fast_math(handle));
                excluded |=
                    EXCLUDED_BY_FLAGS.iter().filter(|it| flags & it.0 != 0).fold(0, |all, it| all | it.1);
            }
            if excluded != 0 {
                inst.promise().excluded_classes = excluded;
            }
        }
    }
}
