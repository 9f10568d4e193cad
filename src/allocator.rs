//! Gives Rust and C++ the command's heap.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;

use egret_heap::{Heap, cpp};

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
    checked(cpp::new(size).cast()).cast()
}

#[unsafe(export_name = "_ZnwmSt11align_val_t")]
extern "C" fn aligned_operator_new(size: usize, alignment: usize) -> *mut c_void {
    checked(cpp::new_aligned(size, alignment).cast()).cast()
}

#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn operator_delete(block: *mut c_void) {
    unsafe { cpp::delete(block) }
}

#[unsafe(export_name = "_ZdlPvm")]
unsafe extern "C" fn sized_operator_delete(block: *mut c_void, _: usize) {
    unsafe { operator_delete(block) }
}

#[unsafe(export_name = "_ZdlPvSt11align_val_t")]
unsafe extern "C" fn aligned_operator_delete(block: *mut c_void, _: usize) {
    unsafe { operator_delete(block) }
}
