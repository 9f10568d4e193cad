//! Reports the faults that come of using a device wrongly, such as the host's touching one of its buffers.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use egret_ir::Diagnostic;

use super::{SESSION, stop};

/// The handler from before, while ours is in its place.
static PREVIOUS: AtomicPtr<libc::sigaction> = AtomicPtr::new(null_mut());

extern "C" fn on_fault(signal: c_int, details: &libc::siginfo_t, _: *mut c_void) {
    // SAFETY: a fault has an address.
    let address = unsafe { details.si_addr() }.addr() as u64;
    let explained = match SESSION.try_lock() {
        Ok(session) => session.as_ref().and_then(|session| session.explain_fault(address)),
        // The runtime is at work, and a software driver runs kernels in this process.
        Err(_) => Some(Diagnostic::new("a `gpu` op or a kernel has touched memory that is not its own")),
    };
    if let Some(error) = explained {
        stop(&error);
    }
    // SAFETY: it is what `sigaction` gave us. The instruction runs again, and faults into that handler.
    unsafe { libc::sigaction(signal, PREVIOUS.load(Ordering::SeqCst), null_mut()) };
}

pub fn watching<T>(run: impl FnOnce() -> T) -> T {
    // SAFETY: all zeros is a valid `sigaction`, and the handler takes what `SA_SIGINFO` gives. It runs on the
    // thread's own stack, for the other one is too small to render a message on.
    let previous = unsafe {
        let previous: *mut libc::sigaction = Box::into_raw(Box::new(std::mem::zeroed()));
        PREVIOUS.store(previous, Ordering::SeqCst);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = (on_fault as *const ()).expose_provenance();
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGSEGV, &action, previous);
        previous
    };
    let result = run();
    // SAFETY: it is what `sigaction` gave us, and is never freed.
    unsafe { libc::sigaction(libc::SIGSEGV, previous, null_mut()) };
    result
}
