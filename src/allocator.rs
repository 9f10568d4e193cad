//! Gives Rust and C++ the command's heap.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use egret_heap::{CPP_USES_MALLOC, Heap};
use mimalloc::sys;

use crate::out_of_memory::checked;

pub struct Allocator;

// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { Heap.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { Heap.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { Heap.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { Heap.dealloc(block, layout) }
    }
}

/// C++'s `operator new`, by which LLVM makes its instructions and tables. The forms that are not here call these.
#[unsafe(export_name = "_Znwm")]
extern "C" fn operator_new(size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    let block = match CPP_USES_MALLOC.load(Relaxed) {
        true => unsafe { libc::malloc(size.max(1)) },
        false => unsafe { sys::mi_malloc(size) },
    };
    checked(block.cast()).cast()
}

#[unsafe(export_name = "_ZnwmSt11align_val_t")]
extern "C" fn aligned_operator_new(size: usize, alignment: usize) -> *mut c_void {
    // SAFETY: C++ passes a power of two.
    let block = match CPP_USES_MALLOC.load(Relaxed) {
        true => unsafe { libc::memalign(alignment, size.max(1)) },
        false => unsafe { sys::mi_malloc_aligned(size, alignment) },
    };
    checked(block.cast()).cast()
}

/// A library with an `operator new` of its own may hand us a block from `malloc`.
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn operator_delete(block: *mut c_void) {
    unsafe { if sys::mi_any_heap_contains(block) { sys::mi_free(block) } else { libc::free(block) } }
}

#[unsafe(export_name = "_ZdlPvm")]
unsafe extern "C" fn sized_operator_delete(block: *mut c_void, _: usize) {
    unsafe { operator_delete(block) }
}

#[unsafe(export_name = "_ZdlPvSt11align_val_t")]
unsafe extern "C" fn aligned_operator_delete(block: *mut c_void, _: usize) {
    unsafe { operator_delete(block) }
}
