//! Keeps huge pages out of short runs. The allocator asks for them, and zeroing a dozen takes as long
//! as optimising a small file; a large one is faster with them.

use std::ffi::c_ulong;
use std::sync::atomic::{AtomicBool, Ordering};

/// Bytes of input from which they pay.
const LARGE: usize = 512 << 10;

/// Whether it was we who switched them off, and not our caller.
static HELD_BACK: AtomicBool = AtomicBool::new(false);

fn call(option: i32, argument: c_ulong) -> i32 {
    // SAFETY: neither option that is used here takes a pointer.
    unsafe { libc::prctl(option, argument, 0 as c_ulong, 0 as c_ulong, 0 as c_ulong) }
}

pub fn hold_back() {
    let were_allowed = call(libc::PR_GET_THP_DISABLE, 0) == 0;
    HELD_BACK.store(were_allowed && call(libc::PR_SET_THP_DISABLE, 1) == 0, Ordering::Relaxed);
}

/// The setting is inherited, so this must come before another program is started.
pub fn allow() {
    if HELD_BACK.swap(false, Ordering::Relaxed) {
        call(libc::PR_SET_THP_DISABLE, 0);
    }
}

pub fn allow_for(input: &[u8]) {
    if input.len() >= LARGE {
        allow();
    }
}
