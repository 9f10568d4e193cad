//! Blocks for C++'s `new` and `delete`, which do not say the size of what they free.

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use mimalloc::sys;

use crate::{GRAIN, first};

static USES_MALLOC: AtomicBool = AtomicBool::new(false);

/// To be called before a user's program runs in this process. Its own `operator delete` may call `free` on what the
/// C++ library got from [`new`].
pub fn use_malloc_from_now_on() {
    USES_MALLOC.store(true, Relaxed);
}

/// A block with the usual alignment, or null.
#[inline]
pub fn new(size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    match USES_MALLOC.load(Relaxed) {
        true => unsafe { libc::malloc(size.max(1)) },
        false => first::take(size, GRAIN).map_or_else(|| unsafe { sys::mi_malloc(size) }, <*mut u8>::cast),
    }
}

/// A block with an `alignment` that is a power of two, or null.
#[inline]
pub fn new_aligned(size: usize, alignment: usize) -> *mut c_void {
    // SAFETY: both refuse any other alignment.
    match USES_MALLOC.load(Relaxed) {
        true => unsafe { libc::memalign(alignment, size.max(1)) },
        false => first::take(size, alignment)
            .map_or_else(|| unsafe { sys::mi_malloc_aligned(size, alignment) }, <*mut u8>::cast),
    }
}

/// Frees `block`.
///
/// # Safety
///
/// It is null, or a live block from this module or from `malloc`, which a library's own `operator new` may call.
#[inline]
pub unsafe fn delete(block: *mut c_void) {
    if !first::contains(block.cast()) {
        unsafe { if sys::mi_any_heap_contains(block) { sys::mi_free(block) } else { libc::free(block) } }
    }
}
