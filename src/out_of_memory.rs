//! Makes running out of memory a refusal like any other, where Rust, C++, LLVM and Z3 would each abort.

use std::ffi::{c_char, c_int, c_long, c_void};
use std::sync::OnceLock;

use mimalloc::sys;

const MESSAGE: &str =
    "error: out of memory; allow more (see `ulimit -v`), or lower `--jobs` or `--node-limit`\n";
const PAST_A_LIMIT: i32 = 2;

/// Under `ulimit -v`. By itself mimalloc reserves a gigabyte at a time, and leaves LLVM and the stacks no addresses.
const ARENA_KIB: c_long = 32 << 10;

unsafe extern "C" {
    #[link_name = "_ZSt15set_new_handlerPFvvE"]
    fn set_new_handler(handler: extern "C" fn()) -> *const c_void;

    #[link_name = "_ZSt13set_terminatePFvvE"]
    fn set_terminate(handler: extern "C" fn()) -> extern "C" fn();

    #[link_name = "_ZSt19uncaught_exceptionsv"]
    safe fn uncaught_exceptions() -> c_int;

    #[link_name = "_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_"]
    fn install_bad_alloc_error_handler(
        handler: extern "C" fn(*mut c_void, *const c_char, bool),
        data: *mut c_void,
    );
}

extern "C" fn give_up() {
    // SAFETY: the message is live, and neither call allocates.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(PAST_A_LIMIT)
    }
}

extern "C" fn give_up_in_llvm(_: *mut c_void, _: *const c_char, _: bool) {
    give_up();
}

fn give_up_if_memory_was_refused() {
    if std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM) {
        give_up();
    }
}

/// Z3 calls `malloc` itself, and mostly answers "unknown" when that fails. But it may also throw where nothing
/// catches, or return a null pointer, at which its bindings panic.
fn watch_z3() {
    static USUAL_END: OnceLock<extern "C" fn()> = OnceLock::new();
    extern "C" fn on_uncaught_exception() {
        give_up_if_memory_was_refused();
        USUAL_END.get().inspect(|end| end());
    }
    /// Rust aborts if the exception gets as far as the end of a thread.
    extern "C" fn on_abort(signal: c_int) {
        if uncaught_exceptions() > 0 {
            give_up_if_memory_was_refused();
        }
        // SAFETY: a signal handler may call both.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    // SAFETY: the handlers have the right signatures, and the first does not return, since the usual one does not.
    unsafe {
        USUAL_END.get_or_init(|| set_terminate(on_uncaught_exception));
        libc::signal(libc::SIGABRT, on_abort as extern "C" fn(c_int) as usize);
    }
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_some_and(|place| place.file().contains("/z3")) {
            give_up_if_memory_was_refused();
        }
        usual(panic);
    }));
}

/// The libraries allocate as they are loaded, which is before any constructor of ours.
#[used]
#[unsafe(link_section = ".preinit_array")]
static BEFORE_LIBRARIES: extern "C" fn() = spare_addresses;

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = take_over_failures;

fn are_addresses_limited() -> bool {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it only writes to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur != libc::RLIM_INFINITY
}

extern "C" fn spare_addresses() {
    if are_addresses_limited() {
        // SAFETY: there is one thread.
        unsafe { sys::mi_option_set(sys::mi_option_arena_reserve, ARENA_KIB) }
    }
}

/// Those of LLVM and of the solvers.
extern "C" fn take_over_failures() {
    // SAFETY: these are the functions' signatures in C++, and the handlers do not return.
    unsafe {
        set_new_handler(give_up);
        install_bad_alloc_error_handler(give_up_in_llvm, std::ptr::null_mut());
    }
    if are_addresses_limited() {
        watch_z3();
    }
}

/// What an allocator gave, unless it failed.
#[inline]
pub fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        give_up();
    }
    block
}
