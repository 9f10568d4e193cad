//! The helper functions of MLIR's runner libraries, built in.

mod helpers;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use inkwell::llvm_sys::error::LLVMErrorRef;
use inkwell::llvm_sys::orc2::lljit::{
    LLVMOrcLLJITGetMainJITDylib, LLVMOrcLLJITMangleAndIntern, LLVMOrcLLJITRef,
};
use inkwell::llvm_sys::orc2::{
    LLVMJITEvaluatedSymbol, LLVMJITSymbolFlags, LLVMJITSymbolGenericFlags, LLVMOrcAbsoluteSymbols,
    LLVMOrcCSymbolMapPair, LLVMOrcJITDylibDefine,
};
use inkwell::llvm_sys::support::LLVMSearchForAddressOfSymbol;
use inkwell::module::Module;

static BOUND: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

/// Makes a function of this process, with C's calling convention, available to all that is [run](crate::run)
/// afterwards.
pub fn bind_function(name: &str, function: *const ()) {
    BOUND
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(name.to_owned(), function.expose_provenance());
}

fn address(name: &str) -> Option<usize> {
    let bound = BOUND.lock().unwrap_or_else(PoisonError::into_inner).get(name).copied();
    bound.or_else(|| Some(helpers::address(name)?.expose_provenance()))
}

/// Defines in `jit` the helpers that `module` declares and no loaded library has.
///
/// # Safety
///
/// `jit` must be live.
pub(crate) unsafe fn define_helpers(jit: LLVMOrcLLJITRef, module: &Module) -> LLVMErrorRef {
    let mut symbols = Vec::new();
    for function in module.get_functions().filter(|function| function.count_basic_blocks() == 0) {
        let name = function.get_name();
        // SAFETY: the name is a C string.
        let is_loaded = || unsafe { !LLVMSearchForAddressOfSymbol(name.as_ptr()).is_null() };
        if let Some(address) = name.to_str().ok().and_then(address).filter(|_| !is_loaded()) {
            let generic = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8
                | LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsCallable as u8;
            symbols.push(LLVMOrcCSymbolMapPair {
                // SAFETY: the JIT is live, and copies the name.
                Name: unsafe { LLVMOrcLLJITMangleAndIntern(jit, name.as_ptr()) },
                Sym: LLVMJITEvaluatedSymbol {
                    Address: address as u64,
                    Flags: LLVMJITSymbolFlags { GenericFlags: generic, TargetFlags: 0 },
                },
            });
        }
    }
    // SAFETY: the unit takes over the names, and the JIT takes over the unit.
    unsafe {
        let unit = LLVMOrcAbsoluteSymbols(symbols.as_mut_ptr(), symbols.len());
        LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit), unit)
    }
}
