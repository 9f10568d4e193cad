//! Runs a function of an LLVM module in this process.
//!
//! A copy of the module gains a harness: one function that runs the constructors, calls the entry with
//! constant arguments, stores its results and runs the destructors. So LLVM handles every calling
//! convention, and we call a single signature.

mod arguments;
mod buffer;
mod harness;
mod numbers;
mod results;

use std::ffi::{CStr, c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use egret_ir::{Diagnostic, Type};
use inkwell::context::Context;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::{
    LLVMOrcCreateLLJIT, LLVMOrcDisposeLLJIT, LLVMOrcLLJITAddLLVMIRModule, LLVMOrcLLJITGetExecutionSession,
    LLVMOrcLLJITGetMainJITDylib, LLVMOrcLLJITLookup,
};
use inkwell::llvm_sys::orc2::{
    LLVMOrcCreateNewThreadSafeContextFromLLVMContext, LLVMOrcCreateNewThreadSafeModule,
    LLVMOrcExecutionSessionSetErrorReporter,
};
use inkwell::module::Module;
use inkwell::targets::TargetMachine;
pub use results::Returned;

use crate::backend::{self, architecture, triple_text};

/// Why inkwell's builder cannot fail.
const POSITIONED: &str = "the builder is in a block, and the operands suit the instruction";

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
}

/// Makes the symbols of a shared library available to all that is [`run`] afterwards.
pub fn load_library(path: &std::path::Path) -> Result<(), Diagnostic> {
    // A bare name that is a file here would be looked for among the system's libraries.
    inkwell::support::load_library_permanently(&path.canonicalize().unwrap_or_else(|_| path.to_owned()))
        .map_err(|_| Diagnostic::new(format!("cannot load the shared library {}", path.display())))
}

/// Calls the function `entry` of `module` and returns its results; a struct counts as several.
///
/// Each argument is parsed by the type of its parameter. A `main(i32, ptr)` gets them as its `argv`.
/// External symbols resolve to those of this process, which include libc's and libm's. The helpers
/// of MLIR's runner are built in.
///
/// The program runs unconfined on the calling thread: if it crashes or exits, so does the process. Its
/// code stays mapped afterwards, because threads and handlers that it installed may outlive the call.
///
/// # Safety
///
/// The call must have no undefined behaviour, and must leave the memory of this process as Rust needs it.
pub unsafe fn run(
    module: &Module,
    entry: &str,
    arguments: &[impl AsRef<str>],
) -> Result<Vec<Returned>, Diagnostic> {
    run_lowered(module, entry, arguments, &[])
}

/// Like [`run`], for a function that had the types of `results` before it was lowered. A tensor or a memref
/// gives a vector for each row.
pub fn run_lowered(
    module: &Module,
    entry: &str,
    arguments: &[impl AsRef<str>],
    results: &[Type],
) -> Result<Vec<Returned>, Diagnostic> {
    let buffers = results.iter().map(buffer::Buffer::of).collect::<Result<Vec<_>, _>>()?;
    let (own, host) = (triple_text(&module.get_triple()), triple_text(&TargetMachine::get_default_triple()));
    if !own.is_empty() && architecture(&own) != architecture(&host) {
        return Err(Diagnostic::new(format!("the module is for `{own}`, so it cannot run on `{host}`")));
    }
    let entry = entry.to_owned();
    let arguments: Vec<String> = arguments.iter().map(|argument| argument.as_ref().to_owned()).collect();
    let (address, layout) = backend::with_copy(module, move |context, module| {
        let layout = harness::add(context, &module, &entry, &arguments, &buffers)?;
        backend::check(&module)?;
        crate::limits::check_for_machine(&module)?;
        Ok((compile(context, module)?, layout))
    })?;
    let mut slots = vec![0; layout.slots()];
    // SAFETY: the address is the harness's, which takes a pointer to that many slots. What the user's
    // program does beyond that is what the caller asked for.
    unsafe {
        let harness = std::mem::transmute::<usize, unsafe extern "C" fn(*mut u128)>(address);
        harness(slots.as_mut_ptr());
        fflush(null_mut());
        Ok(layout.read(&slots))
    }
}

/// Consumes an error of LLVM's, which is null for success.
unsafe fn outcome(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the caller hands over a live error, and the message is ours to free.
    let message = unsafe {
        let raw = LLVMGetErrorMessage(error);
        let message = CStr::from_ptr(raw).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(raw);
        message
    };
    Err(match message.trim_end().strip_prefix("Symbols not found: [") {
        Some(list) => {
            let mut names: Vec<_> = list.trim_end_matches(']').split(',').map(str::trim).collect();
            names.sort_unstable();
            format!("unresolved external symbol: `{}`", names.join("`, `"))
        }
        None => format!("the JIT failed: {message}"),
    })
}

extern "C" fn on_link_error(_: *mut c_void, error: LLVMErrorRef) {
    // SAFETY: the reporter owns the error that it is given.
    if let Err(message) = unsafe { outcome(error) } {
        backend::report(message);
    }
}

/// Compiles and links `module`, and returns the address of its harness.
fn compile(context: &Context, module: Module) -> Result<usize, Diagnostic> {
    let (mut jit, mut address) = (null_mut(), 0);
    // SAFETY: the JIT takes the module, and frees it when it is compiled or the JIT is disposed, both of
    // which happen here. `shared` is never disposed, so the context keeps its one owner.
    unsafe {
        outcome(LLVMOrcCreateLLJIT(&mut jit, null_mut())).map_err(Diagnostic::new)?;
        LLVMOrcExecutionSessionSetErrorReporter(
            LLVMOrcLLJITGetExecutionSession(jit),
            on_link_error,
            null_mut(),
        );
        let shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context.raw());
        let helpers = outcome(crate::runtime::define_helpers(jit, &module));
        let module = LLVMOrcCreateNewThreadSafeModule(ManuallyDrop::new(module).as_mut_ptr(), shared);
        let linked = outcome(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), module))
            .and(helpers)
            .and_then(|()| outcome(LLVMOrcLLJITLookup(jit, &mut address, harness::NAME.as_ptr())));
        if let Err(message) = linked {
            // The error that made us give up says more than one in cleaning up.
            drop(outcome(LLVMOrcDisposeLLJIT(jit)));
            return Err(Diagnostic::new(message));
        }
    }
    Ok(address as usize)
}
