//! Reads calls of the C library as the ops that they are.
//!
//! Such a call is an instruction without effects that its op refines, so it stays as it is unless a
//! rule improves on it. One that could set `errno` is left a call like any other.

use egret_dialects::internals::math_op;
use egret_rules::{Flags, Format, Inst, InstKind, Scalar, Type};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMCallConv, LLVMFastMathNoSignedZeros, LLVMOpcode, LLVMTailCallKind,
};

use super::attribute_kind;
use crate::handle::Handle;
use crate::patch::calls::{Call, Effects};
use crate::patch::reader::{Operands, Reader};
use crate::patch::{constants, flags};

/// What a function on integers gives for a constant.
fn integer_function(name: &str, argument: u128) -> Option<u128> {
    Some(match name {
        "toascii" => argument & 0x7f,
        "isascii" => (argument < 0x80).into(),
        "isdigit" => u8::try_from(argument).is_ok_and(|it| it.is_ascii_digit()).into(),
        "ffs" | "ffsl" | "ffsll" if argument == 0 => 0,
        "ffs" | "ffsl" | "ffsll" => (argument.trailing_zeros() + 1).into(),
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn library_call(&mut self, call: Handle, ty: Type) -> Option<Inst> {
        let (callee, count) = unsafe { (Handle(LLVMGetCalledValue(call.0)), LLVMGetNumArgOperands(call.0)) };
        let is_number = matches!(ty.scalar, Scalar::Float(_) | Scalar::Int(_)) && ty.shape == 0;
        (is_number && (1..=2).contains(&count) && callee.is(LLVMIsAFunction)).then_some(())?;
        let name = String::from_utf8(callee.name()).ok()?;
        let meaning = if ty.scalar.format().is_some() {
            let (op, sets_errno) = math_op(&name).filter(|_| self.is_the_librarys(call, callee, &name))?;
            let operands: Operands = call.operands().take(count as usize).map(|it| self.value(it)).collect();
            let is_quiet = !sets_errno
                || matches!(Call::new(call).effects(), Effects::None | Effects::Reads)
                || self.cannot_fail(op, call, &operands);
            // C leaves the order of the two zeros open.
            let open = if op.ends_with("num") { LLVMFastMathNoSignedZeros as Flags } else { 0 };
            let op =
                self.fast_math_op(op, flags::fast_math(call) | open, ty, &operands).filter(|_| is_quiet)?;
            self.add(op, None)
        } else {
            let result = integer_function(&name, constants::integer(call.operand(0))?)?;
            self.is_the_librarys(call, callee, &name).then(|| self.splat(result, ty.scalar, ty))?
        };
        let mut inst = Inst::new(InstKind::Unique, ty, self.operands(call));
        inst.promise().refined_by = Some(meaning);
        Some(inst)
    }

    /// Whether the call means what the C standard says. In a function of that library it may not,
    /// since what replaces it could come to call that very function.
    fn is_the_librarys(&self, call: Handle, callee: Handle, name: &str) -> bool {
        let (caller, index) =
            (Handle(unsafe { LLVMGetBasicBlockParent(call.block().0) }), LLVMAttributeFunctionIndex);
        let is_marked = |attribute: &str| unsafe {
            let kind = attribute_kind(attribute);
            !LLVMGetCallSiteEnumAttribute(call.0, index, kind).is_null()
                || !LLVMGetEnumAttributeAtIndex(callee.0, index, kind).is_null()
        };
        let caller_has = |key: &str| unsafe {
            !LLVMGetStringAttributeAtIndex(caller.0, index, key.as_ptr().cast(), key.len() as u32).is_null()
        };
        let is_plain = unsafe {
            LLVMGlobalGetValueType(callee.0) == LLVMGetCalledFunctionType(call.0)
                && [LLVMGetInstructionCallConv(call.0), LLVMGetFunctionCallConv(callee.0)]
                    == [LLVMCallConv::LLVMCCallConv as u32; 2]
                && LLVMGetNumOperandBundles(call.0) == 0
                && LLVMGetTailCallKind(call.0) != LLVMTailCallKind::LLVMTailCallKindMustTail
        };
        is_plain
            && !self.body.has_float_modes
            && !["nobuiltin", "strictfp"].into_iter().any(is_marked)
            && !["no-builtins", &format!("no-builtin-{name}")].into_iter().any(caller_has)
            && math_op(&String::from_utf8_lossy(&caller.name())).is_none()
            && self
                .ops
                .library_functions
                .get_or_init(|| caller.library_declarations())
                .contains(name.as_bytes())
    }

    /// Whether its operands show that the result is exact, or the root of a square.
    fn cannot_fail(&self, op: &str, call: Handle, operands: &[egret_rules::ValueId]) -> bool {
        let is = |position: usize, numbers: &[f64]| {
            let inst = operands.get(position).map(|&it| &self.body[it]);
            let equals = |format: Format, kind| {
                numbers.iter().any(|&it| kind == InstKind::Constant(format.encode(it)))
            };
            inst.is_some_and(|inst| inst.ty.scalar.format().is_some_and(|format| equals(format, inst.kind)))
        };
        let first = call.operand(0);
        match op {
            "pow" => is(0, &[1.0]) || is(1, &[0.0, -0.0, 1.0]),
            "sqrt" => {
                first.is(LLVMIsAInstruction)
                    && first.opcode() == LLVMOpcode::LLVMFMul
                    && first.operand(0) == first.operand(1)
            }
            _ => false,
        }
    }
}
