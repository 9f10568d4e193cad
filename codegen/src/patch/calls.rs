//! What attributes say about calls, functions and parameters.

use std::sync::LazyLock;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMTypeKind};

use super::ops::intrinsic_number;
use crate::handle::Handle;

/// The `memory` attribute has two bits for each kind of memory: may read, and may write.
const MAY_WRITE: u64 = 0xAAAA_AAAA_AAAA_AAAA;

/// Those for memory that the module cannot reach, so that no load sees it.
const INACCESSIBLE: u64 = 0b1100;

/// The numbers of the attributes that matter here.
struct Kinds {
    memory: u32,
    noundef: u32,
    optnone: u32,
    coroutine: u32,
    null_is_valid: u32,
    strictfp: u32,
    no_implicit_float: u32,
    noalias: u32,
    swifterror: u32,
    nonnull: u32,
    builtin: u32,
    nobuiltin: u32,
    align: u32,
    returns_twice: u32,
    /// Together they mean that a call comes back.
    returning: [u32; 2],
    /// Each ties a call to its place.
    pinning: [u32; 5],
    sanitizers: [u32; 4],
    lifetime_end: u32,
    assume: u32,
    /// It returns twice, without the attribute.
    setjmp: u32,
}

static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    let kind = |name: &str| unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    Kinds {
        memory: kind("memory"),
        noundef: kind("noundef"),
        optnone: kind("optnone"),
        coroutine: kind("presplitcoroutine"),
        null_is_valid: kind("null_pointer_is_valid"),
        strictfp: kind("strictfp"),
        no_implicit_float: kind("noimplicitfloat"),
        noalias: kind("noalias"),
        swifterror: kind("swifterror"),
        nonnull: kind("nonnull"),
        builtin: kind("builtin"),
        nobuiltin: kind("nobuiltin"),
        align: kind("align"),
        returns_twice: kind("returns_twice"),
        returning: ["nounwind", "willreturn"].map(kind),
        pinning: ["convergent", "noduplicate", "nomerge", "strictfp", "returns_twice"].map(kind),
        sanitizers: ["sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag"]
            .map(kind),
        lifetime_end: intrinsic_number("llvm.lifetime.end"),
        assume: intrinsic_number("llvm.assume"),
        setjmp: intrinsic_number("llvm.eh.sjlj.setjmp"),
    }
});

fn function_has(function: Handle, index: u32, kind: u32) -> bool {
    !unsafe { LLVMGetEnumAttributeAtIndex(function.0, index, kind) }.is_null()
}

pub(super) fn is_optnone(function: Handle) -> bool {
    function_has(function, LLVMAttributeFunctionIndex, KINDS.optnone)
}

/// Before it is split, a coroutine can change threads between two calls that touch no memory.
pub(super) fn is_unsplit_coroutine(function: Handle) -> bool {
    function_has(function, LLVMAttributeFunctionIndex, KINDS.coroutine)
}

pub(super) fn may_access_null(function: Handle) -> bool {
    function_has(function, LLVMAttributeFunctionIndex, KINDS.null_is_valid)
}

pub(super) fn has_second_returns(instructions: &[Handle]) -> bool {
    let mut calls = instructions
        .iter()
        .copied()
        .filter(|it| it.is(LLVMIsACallInst) || it.is(LLVMIsAInvokeInst))
        .map(Call::new);
    calls.any(|call| call.attribute(KINDS.returns_twice).next().is_some() || call.intrinsic() == KINDS.setjmp)
}

/// Whether it runs in another environment than the default one, flushes subnormals, or may get no new op
/// on floats, as the routines that emulate those must not.
pub(super) fn has_float_modes(function: Handle) -> bool {
    let flushes = |name: &str| unsafe {
        let index = LLVMAttributeFunctionIndex;
        let attribute =
            LLVMGetStringAttributeAtIndex(function.0, index, name.as_ptr().cast(), name.len() as u32);
        let mut length = 0;
        !attribute.is_null() && {
            let text = LLVMGetStringAttributeValue(attribute, &mut length);
            length == 0
                || !matches!(std::slice::from_raw_parts(text.cast(), length as usize), b"ieee" | b"ieee,ieee")
        }
    };
    let has = |kind| function_has(function, LLVMAttributeFunctionIndex, kind);
    has(KINDS.strictfp)
        || has(KINDS.no_implicit_float)
        || ["denormal-fp-math", "denormal-fp-math-f32"].into_iter().any(flushes)
        || implements_math_op(function)
}

fn implements_math_op(function: Handle) -> bool {
    let width = match unsafe { LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function.0))) } {
        LLVMTypeKind::LLVMFloatTypeKind => 32,
        LLVMTypeKind::LLVMDoubleTypeKind => 64,
        LLVMTypeKind::LLVMFP128TypeKind => 128,
        _ => return false,
    };
    egret_dialects::internals::implements_math_op(&String::from_utf8_lossy(&function.name()), width)
}

/// Whether a sanitizer will check its accesses against the lifetimes of its variables.
pub(super) fn checks_lifetimes(function: Handle) -> bool {
    KINDS.sanitizers.iter().any(|&kind| function_has(function, LLVMAttributeFunctionIndex, kind))
}

/// Whether `ret` may return nothing but the result of the call before it.
pub(super) fn ends_a_tail_call(ret: Handle) -> bool {
    let previous = Handle::new(unsafe { LLVMGetPreviousInstruction(ret.0) });
    previous
        .filter(|it| it.is(LLVMIsACallInst))
        .map(Call::new)
        .is_some_and(|call| call.is_musttail() || unsafe { LLVMGetNumOperandBundles(call.call.0) > 0 })
}

pub(super) fn is_noundef_parameter(function: Handle, position: u32) -> bool {
    function_has(function, position + 1, KINDS.noundef)
}

pub(super) fn is_nonnull_parameter(function: Handle, position: u32) -> bool {
    function_has(function, position + 1, KINDS.nonnull)
}

pub(super) fn is_noalias_parameter(function: Handle, position: u32) -> bool {
    function_has(function, position + 1, KINDS.noalias)
}

/// Such a pointer may only be loaded from, stored to and passed on.
pub(super) fn is_swifterror_parameter(function: Handle, position: u32) -> bool {
    function_has(function, position + 1, KINDS.swifterror)
}

/// How a call bears on its surroundings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effects {
    /// It returns, and touches no memory.
    None,
    /// It returns, and only reads.
    Reads,
    /// It must stay, but no load sees a difference.
    Invisible,
    Any,
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    call: Handle,
    pub callee: Option<Handle>,
}

impl Call {
    /// A callee of another type than the call's says nothing about it.
    pub fn new(call: Handle) -> Self {
        let callee = Handle(unsafe { LLVMGetCalledValue(call.0) });
        let fits = callee.is(LLVMIsAFunction)
            && unsafe { LLVMGlobalGetValueType(callee.0) == LLVMGetCalledFunctionType(call.0) };
        Self { call, callee: fits.then_some(callee) }
    }

    /// 0 if the callee is none.
    pub fn intrinsic(self) -> u32 {
        self.callee.map_or(0, |callee| unsafe { LLVMGetIntrinsicID(callee.0) })
    }

    /// The values of a function attribute on the call and on its callee.
    fn attribute(self, kind: u32) -> impl Iterator<Item = u64> {
        let on_call = unsafe { LLVMGetCallSiteEnumAttribute(self.call.0, LLVMAttributeFunctionIndex, kind) };
        let on_callee = self
            .callee
            .map(|it| unsafe { LLVMGetEnumAttributeAtIndex(it.0, LLVMAttributeFunctionIndex, kind) });
        on_callee
            .into_iter()
            .chain([on_call])
            .filter(|it| !it.is_null())
            .map(|it| unsafe { LLVMGetEnumAttributeValue(it) })
    }

    pub fn effects(self) -> Effects {
        // What a later load would see is dead, so an earlier value will do.
        if self.intrinsic() == KINDS.lifetime_end {
            return Effects::Invisible;
        }
        let has = |kind: &u32| self.attribute(*kind).next().is_some();
        let memory = self.attribute(KINDS.memory).fold(u64::MAX, |all, allowed| all & allowed);
        let is_special =
            || unsafe { LLVMGetNumOperandBundles(self.call.0) > 0 } || KINDS.pinning.iter().any(has);
        if memory & MAY_WRITE & !INACCESSIBLE != 0 || self.callee.is_none() || is_special() {
            Effects::Any
        } else if memory & MAY_WRITE != 0 || !KINDS.returning.iter().all(has) || self.is_musttail() {
            Effects::Invisible
        } else if memory != 0 {
            Effects::Reads
        } else {
            Effects::None
        }
    }

    /// Whether it assumes its argument, and nothing besides.
    pub fn is_assumption(self) -> bool {
        self.intrinsic() == KINDS.assume && unsafe { LLVMGetNumOperandBundles(self.call.0) == 0 }
    }

    /// Whether it may stand for the function of the C library that its callee is named after.
    pub fn may_be_builtin(self, name: &str) -> bool {
        let caller = unsafe { LLVMGetBasicBlockParent(self.call.block().0) };
        let caller_has = |name: &str| unsafe {
            let index = LLVMAttributeFunctionIndex;
            !LLVMGetStringAttributeAtIndex(caller, index, name.as_ptr().cast(), name.len() as u32).is_null()
        };
        let has_own_convention = self.callee.is_some_and(|callee| unsafe {
            LLVMGetFunctionCallConv(callee.0) == LLVMGetInstructionCallConv(self.call.0)
        });
        has_own_convention
            && (self.attribute(KINDS.nobuiltin).next().is_none()
                || self.attribute(KINDS.builtin).next().is_some())
            && !caller_has("no-builtins")
            && !caller_has(&format!("no-builtin-{name}"))
    }

    /// Whether a bundle or the return after it keeps it in its place.
    pub fn is_tied(self) -> bool {
        self.is_musttail() || unsafe { LLVMGetNumOperandBundles(self.call.0) > 0 }
    }

    /// How many low bits of its first argument are promised to be zero.
    pub fn first_alignment(self) -> u8 {
        let align = unsafe { LLVMGetCallSiteEnumAttribute(self.call.0, 1, KINDS.align) };
        if align.is_null() {
            0
        } else {
            unsafe { LLVMGetEnumAttributeValue(align) }.max(1).trailing_zeros() as u8
        }
    }

    fn is_musttail(self) -> bool {
        unsafe {
            LLVMGetTailCallKind(self.call.0) == inkwell::llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail
        }
    }

    /// Whether attributes or metadata promise more than the callee does, as `range` and `noundef` do.
    pub fn is_annotated(self) -> bool {
        let mut result_and_arguments = 0..=unsafe { LLVMGetNumArgOperands(self.call.0) };
        result_and_arguments.any(|index| unsafe { LLVMGetCallSiteAttributeCount(self.call.0, index) } > 0)
            || !self.call.metadata().is_empty()
    }

    pub fn returns_noundef(self) -> bool {
        self.result_has(KINDS.noundef)
    }

    pub fn returns_nonnull(self) -> bool {
        self.result_has(KINDS.nonnull)
    }

    pub fn returns_noalias(self) -> bool {
        self.result_has(KINDS.noalias)
    }

    fn result_has(self, kind: u32) -> bool {
        !unsafe { LLVMGetCallSiteEnumAttribute(self.call.0, 0, kind) }.is_null()
            || self.callee.is_some_and(|callee| function_has(callee, 0, kind))
    }
}
