//! Runs LLVM's back ends so that their errors do not end the process.
//!
//! A back end changes the module it compiles, and exits on errors such as an instruction it cannot
//! select. So it gets a copy of the module, in a context and on a thread of its own. LLVM cannot
//! resume after a fatal error: the handler reports it and parks that thread for good.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Once, mpsc};
use std::thread;

use egret_ir::Diagnostic;
use inkwell::context::Context;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use inkwell::llvm_sys::{LLVMDiagnosticSeverity, prelude::LLVMDiagnosticInfoRef};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::TargetTriple;

/// Instruction selection recurses over long chains of instructions.
const STACK_SIZE: usize = 64 << 20;

type FatalHandler = Box<dyn FnOnce(Diagnostic)>;

thread_local! {
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static ON_FATAL: RefCell<Option<FatalHandler>> = const { RefCell::new(None) };
}

/// Records an error of this thread's job, which then fails whatever it returns.
pub(crate) fn report(message: String) {
    ERRORS.with_borrow_mut(|errors| errors.push(message));
}

/// The first error that was reported, which is the cause of any others.
fn first_error() -> Option<Diagnostic> {
    ERRORS.take().first().map(|message| Diagnostic::new(message.trim_end()))
}

extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the description is ours to free.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let description = LLVMGetDiagInfoDescription(info);
            report(format!("LLVM cannot compile this: {}", CStr::from_ptr(description).to_string_lossy()));
            LLVMDisposeMessage(description);
        }
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    let Some(notify) = ON_FATAL.take() else {
        // Not one of our threads: LLVM exits, and leaves the message to us.
        return egret_ir::tell_line!("LLVM ERROR: {reason}");
    };
    notify(
        first_error()
            .unwrap_or_else(|| Diagnostic::new(format!("LLVM cannot compile this: {}", reason.trim_end()))),
    );
    loop {
        thread::park();
    }
}

/// Gives `job` a copy of `module` to compile.
pub(crate) fn with_copy<T: Send + 'static>(
    module: &Module,
    job: impl for<'c> FnOnce(&'c Context, Module<'c>) -> Result<T, Diagnostic> + Send + 'static,
) -> Result<T, Diagnostic> {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        crate::target::initialise();
        // SAFETY: the handler is a plain function, installed once.
        unsafe { LLVMInstallFatalErrorHandler(Some(on_fatal_error)) };
    });
    check(module)?;
    let bitcode = module.write_bitcode_to_memory().as_slice().to_vec();
    let name = module.get_name().to_string_lossy().into_owned();
    let (sender, receiver) = mpsc::channel();
    let sender = Arc::new(sender);
    let work = move || {
        let fatal = Arc::clone(&sender);
        ON_FATAL.set(Some(Box::new(move |error| drop(fatal.send(Err(error))))));
        let context = Context::create();
        // SAFETY: the context is live, and the handler takes no data.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(on_diagnostic), std::ptr::null_mut()) };
        let copy = Module::parse_bitcode_from_buffer(
            &MemoryBuffer::create_from_memory_range_copy(&bitcode, &name),
            &context,
        );
        let outcome =
            copy.map_err(|error| Diagnostic::new(error.to_string())).and_then(|copy| job(&context, copy));
        drop(context);
        drop(sender.send(first_error().map_or(outcome, Err)));
    };
    let spawned = thread::Builder::new().name("llvm".into()).stack_size(STACK_SIZE).spawn(work);
    spawned.map_err(|error| Diagnostic::new(format!("cannot start a thread for LLVM: {error}")))?;
    receiver.recv().unwrap_or_else(|_| Err(Diagnostic::new("LLVM's back end stopped without an answer")))
}

/// Runs LLVM's verifier.
pub(crate) fn check(module: &Module) -> Result<(), Diagnostic> {
    module.verify().map_err(|error| {
        Diagnostic::new(format!("the LLVM module is invalid: {}", error.to_string_lossy().trim_end()))
    })
}

/// A triple's text; empty if there is none.
pub(crate) fn triple_text(triple: &TargetTriple) -> String {
    triple.as_str().to_string_lossy().into_owned()
}

/// The first part of a triple.
pub(crate) fn architecture(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}
