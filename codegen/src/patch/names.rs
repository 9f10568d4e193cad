//! What LLVM's text calls the values of a function.

use egret_rules::{Names, ValueId};
use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::{LLVMBasicBlockAsValue, LLVMGetTypeKind, LLVMIsAGlobalValue};
use rustc_hash::FxHashMap;

use crate::handle::Handle;

/// `handles` says what each value of the function's body is in LLVM.
pub(super) fn of(function: Handle, handles: &[Option<Handle>]) -> Names {
    let text = |it: Handle| String::from_utf8_lossy(&it.name()).into_owned();
    let in_blocks = function.blocks().flat_map(|block| {
        Handle::new(unsafe { LLVMBasicBlockAsValue(block.0) }).into_iter().chain(block.instructions())
    });
    let has_number = |it: &Handle| {
        it.name().is_empty() && unsafe { LLVMGetTypeKind(it.ty()) } != LLVMTypeKind::LLVMVoidTypeKind
    };
    let numbers: FxHashMap<Handle, usize> =
        function.parameters().chain(in_blocks).filter(has_number).zip(0..).collect();
    let name = |handle: Handle| match numbers.get(&handle) {
        Some(number) => Some(format!("%{number}")),
        None if handle.name().is_empty() => None,
        None => Some(format!(
            "{}{}",
            if handle.is(LLVMIsAGlobalValue) { '@' } else { '%' },
            text(handle).escape_debug()
        )),
    };
    let values =
        handles.iter().zip(0..).filter_map(|(handle, value)| Some((ValueId(value), name((*handle)?)?)));
    Names { function: text(function), values: values.collect() }
}
