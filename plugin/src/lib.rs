//! Egret as a pass plugin for LLVM's `opt` and `clang`. It has no Rust interface, and needs no solver.
//!
//! `pass.cpp` registers the pass, and calls `egret_plugin_run` for each module.

mod options;
mod run;

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::panic::catch_unwind;

use llvm_sys::prelude::{LLVMMetadataRef, LLVMModuleRef, LLVMValueRef};

#[repr(C)]
#[derive(Clone, Copy)]
struct Text {
    start: *const u8,
    length: usize,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { start: text.as_ptr(), length: text.len() }
    }
}

#[repr(C)]
struct Request {
    module: LLVMModuleRef,
    options: Text,
    wants_remarks: bool,
}

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    callbacks: [*const c_void; 2],
}

unsafe extern "C" {
    fn egret_plugin_describe(info: *mut PluginInfo);
    fn egret_plugin_fail(module: LLVMModuleRef, message: Text);
    fn egret_plugin_remark(
        function: LLVMValueRef,
        place: LLVMMetadataRef,
        message: Text,
        rules: *const Text,
        count: usize,
    );
}

/// Only what Rust defines is exported from the library, so the entry point is here.
#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    let mut info = MaybeUninit::uninit();
    // SAFETY: the call fills in every field.
    unsafe {
        egret_plugin_describe(info.as_mut_ptr());
        info.assume_init()
    }
}

/// Says whether the module may have changed. LLVM's diagnostics are raised here, on LLVM's own thread.
#[unsafe(no_mangle)]
extern "C" fn egret_plugin_run(request: &Request) -> bool {
    // SAFETY: the text is that of a `std::string` which outlives the call.
    let options = unsafe { std::slice::from_raw_parts(request.options.start, request.options.length) };
    let outcome =
        catch_unwind(|| run::run(request.module, &String::from_utf8_lossy(options), request.wants_remarks));
    match outcome.unwrap_or_else(|_| Err("the pass failed, which is a fault in Egret".to_owned())) {
        Ok(run::Outcome { has_changed, remarks }) => {
            for run::Remark { site, message, rules } in &remarks {
                let rules: Vec<Text> = rules.iter().map(|rule| rule.as_str().into()).collect();
                let message = message.as_str().into();
                // SAFETY: no function is ever removed, and a location lives as long as its context.
                unsafe {
                    egret_plugin_remark(site.function, site.location, message, rules.as_ptr(), rules.len())
                };
            }
            has_changed
        }
        Err(message) => {
            let message = format!("egret: {}", message.strip_prefix("error: ").unwrap_or(&message));
            // SAFETY: the module is LLVM's own.
            unsafe { egret_plugin_fail(request.module, message.as_str().into()) };
            true
        }
    }
}
