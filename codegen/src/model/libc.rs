//! The functions of the C library, which LLVM rewrites by what the standard says of them.

use egret_rules::Scalar;
use egret_rules::model::{Lane, Reach};
use inkwell::llvm_sys::LLVMAttributeFunctionIndex;
use inkwell::llvm_sys::LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::LLVMConsumeError;
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::module::Module;
use rustc_hash::FxHashSet;

use super::calls::CallSite;
use super::instructions::fast_math;
use super::intrinsics::TRANSCENDENTAL;
use super::{Reader, Result};
use crate::handle::Handle;

/// The functions of `module` that LLVM takes for the library's. Its C interface does not say, but
/// they are the ones to which it adds attributes when they are declared in a module of their own.
pub(super) fn known_functions(module: &Module) -> FxHashSet<Handle> {
    let is_plain = |function: &Handle| unsafe {
        !matches!(LLVMGetLinkage(function.0), LLVMInternalLinkage | LLVMPrivateLinkage)
            && LLVMGetIntrinsicID(function.0) == 0
            && !LLVMGetFirstUse(function.0).is_null()
    };
    let (functions, scratch): (Vec<Handle>, _) =
        (Handle::functions(module).filter(is_plain).collect(), module.get_context().create_module(""));
    if functions.is_empty() {
        return FxHashSet::default();
    }
    scratch.set_triple(&module.get_triple());
    let declare = |function: &Handle| unsafe {
        let copy =
            Handle(LLVMAddFunction(scratch.as_mut_ptr(), c"".as_ptr(), LLVMGlobalGetValueType(function.0)));
        copy.set_name(&function.name());
        copy
    };
    let copies: Vec<Handle> = functions.iter().map(declare).collect();
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        let error =
            LLVMRunPasses(scratch.as_mut_ptr(), c"inferattrs".as_ptr(), std::ptr::null_mut(), options);
        LLVMDisposePassBuilderOptions(options);
        if !error.is_null() {
            LLVMConsumeError(error);
        }
    }
    let is_known =
        |copy: &Handle| unsafe { LLVMGetAttributeCountAtIndex(copy.0, LLVMAttributeFunctionIndex) } > 0;
    functions
        .into_iter()
        .zip(copies)
        .filter(|(_, copy)| is_known(copy))
        .map(|(function, _)| function)
        .collect()
}

impl Handle {
    /// The names of the library's functions in the module of this function, which must have no bodies.
    pub(crate) fn library_declarations(self) -> FxHashSet<Vec<u8>> {
        let module = std::mem::ManuallyDrop::new(unsafe { Module::new(LLVMGetGlobalParent(self.0)) });
        known_functions(&module)
            .into_iter()
            .filter(|it| it.blocks().next().is_none())
            .map(Handle::name)
            .collect()
    }
}

impl Reader<'_, '_> {
    /// `None` if it has no model. LLVM has checked that its types are the standard's.
    pub(super) fn library_function(&mut self, name: &str, site: &CallSite) -> Result<Option<Vec<Lane>>> {
        let (Some(&[first]), &[ty]) = (site.arguments.first().map(|lanes| &lanes[..]), &site.results[..])
        else {
            return Ok(None);
        };
        if ty.format().is_some() {
            return self.math_function(name, site);
        }
        let builder = &mut self.builder;
        let number = match name {
            "abs" | "labs" | "llabs" => builder.op("abs", &["nsw"], &[first], ty)?,
            "toascii" => builder.with_constant("and", first, 0x7f)?,
            "isascii" => builder.test("ult", first, 128)?,
            "isdigit" => {
                let digit = builder.with_constant("sub", first, b'0'.into())?;
                builder.test("ult", digit, 10)?
            }
            "ffs" | "ffsl" | "ffsll" => {
                let (zeros, is_zero) =
                    (builder.op("cttz", &[], &[first], builder.ty(first))?, builder.test("eq", first, 0)?);
                let position = builder.with_constant("add", zeros, 1)?;
                builder.select(is_zero, first, position)?
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![builder.resize("zext", &[], number, ty)?]))
    }

    /// One that can fail sets `errno`, unless the call says that it writes nothing.
    fn math_function(&mut self, name: &str, site: &CallSite) -> Result<Option<Vec<Lane>>> {
        let (ty, is_quiet) = (site.results[0], site.call.effects.writes == Reach::Nothing);
        let base = if ty == Scalar::Float(egret_rules::Format::Double) {
            Some(name)
        } else {
            name.strip_suffix(['f', 'l'])
        };
        let op = match base.unwrap_or_default() {
            base @ ("fabs" | "floor" | "ceil" | "round" | "roundeven" | "copysign") => base,
            "rint" | "nearbyint" => "roundeven",
            "trunc" => "ftrunc",
            "fmin" => "minnum",
            "fmax" => "maxnum",
            "sqrt" if is_quiet => "sqrt",
            "fmod" if is_quiet => "frem",
            base if is_quiet && TRANSCENDENTAL.split_whitespace().any(|it| it == base) => {
                return self.transcendental(base, site).map(Some);
            }
            _ => return Ok(None),
        };
        let mut flags = fast_math(site.instruction);
        // C leaves the order of the two zeros open.
        flags.extend(op.ends_with("num").then_some("nsz"));
        self.lanewise(op, &flags, &site.arguments, &site.results).map(Some)
    }
}
