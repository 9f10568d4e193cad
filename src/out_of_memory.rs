//! Makes running out of memory a refusal like any other, where Rust, C++ and LLVM would each abort.

use std::ffi::{c_char, c_long, c_void};

use mimalloc::sys;

const MESSAGE: &str =
    "error: out of memory; allow more (see `ulimit -v`), or lower `--jobs` or `--node-limit`\n";
const PAST_A_LIMIT: i32 = 2;

/// Under `ulimit -v`. By itself mimalloc reserves a gigabyte at a time, and leaves LLVM and the stacks no addresses.
const ARENA_KIB: c_long = 32 << 10;

unsafe extern "C" {
    #[link_name = "_ZSt15set_new_handlerPFvvE"]
    fn set_new_handler(handler: extern "C" fn()) -> *const c_void;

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

/// The libraries allocate as they are loaded, which is before any constructor of ours.
#[used]
#[unsafe(link_section = ".preinit_array")]
static BEFORE_LIBRARIES: extern "C" fn() = spare_addresses;

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = take_over_failures;

extern "C" fn spare_addresses() {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it only writes to `limit` and to an option, and there is one thread.
    unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &mut limit);
        if limit.rlim_cur != libc::RLIM_INFINITY {
            sys::mi_option_set(sys::mi_option_arena_reserve, ARENA_KIB);
        }
    }
}

/// Those of LLVM and of the solvers.
extern "C" fn take_over_failures() {
    // SAFETY: these are the functions' signatures in C++, and the handlers do not return.
    unsafe {
        set_new_handler(give_up);
        install_bad_alloc_error_handler(give_up_in_llvm, std::ptr::null_mut());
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
