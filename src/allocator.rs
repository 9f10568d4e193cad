//! The command's allocator, for Rust and for C++: mimalloc, behind a few blocks that each thread keeps.
//!
//! mimalloc goes through a whole page before it reuses a block. The optimiser makes and drops many small
//! tables, and runs faster when it gets back the block that it has just freed, which is still in the cache.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use mimalloc::{MiMalloc, sys};

use crate::out_of_memory::checked;

/// Small blocks have a multiple of this as their size, and it as their alignment.
const GRAIN: usize = 16;

const MAX_SMALL: usize = 1024;

/// Of each size.
const MAX_SPARE: usize = 64;

/// Free blocks of one size, and their number. Each starts with the address of the next.
type Pile = Cell<(*mut u8, usize)>;

struct Spares([Pile; MAX_SMALL / GRAIN + 1]);

impl Drop for Spares {
    fn drop(&mut self) {
        for block in self.0.iter().flat_map(|pile| std::iter::from_fn(|| take(pile))) {
            // SAFETY: it is mimalloc's, and nothing uses it.
            unsafe { sys::mi_free(block.cast()) }
        }
    }
}

thread_local! {
    static SPARES: Spares = const { Spares([const { Cell::new((null_mut(), 0)) }; _]) };
}

#[inline]
fn take(pile: &Pile) -> Option<*mut u8> {
    let (block, count) = Some(pile.get()).filter(|&(_, count)| count > 0)?;
    // SAFETY: `dealloc` wrote the address there.
    pile.set((unsafe { block.cast::<*mut u8>().read() }, count - 1));
    Some(block)
}

/// The size in grains, if it is a small block.
#[inline]
fn grains(layout: Layout) -> Option<usize> {
    (layout.size() <= MAX_SMALL && layout.align() <= GRAIN).then(|| layout.size().div_ceil(GRAIN))
}

pub struct Allocator;

// SAFETY: a small block always has all its grains, so it can serve any layout with as many. Other calls are passed on.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(grains) = grains(layout) else { return checked(unsafe { MiMalloc.alloc(layout) }) };
        SPARES.try_with(|spares| take(&spares.0[grains])).ok().flatten().unwrap_or_else(|| {
            checked(unsafe { MiMalloc.alloc(Layout::from_size_align_unchecked(grains * GRAIN, GRAIN)) })
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if grains(layout).is_none() {
            return checked(unsafe { MiMalloc.alloc_zeroed(layout) });
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        if grains(layout).or(grains(wanted)).is_none() {
            return checked(unsafe { MiMalloc.realloc(block, layout, size) });
        }
        unsafe {
            let new = self.alloc(wanted);
            new.copy_from_nonoverlapping(block, size.min(layout.size()));
            self.dealloc(block, layout);
            new
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let keep = |pile: &Pile| {
            let (next, count) = Some(pile.get()).filter(|&(_, count)| count < MAX_SPARE)?;
            unsafe { block.cast::<*mut u8>().write(next) };
            pile.set((block, count + 1));
            Some(())
        };
        if grains(layout).and_then(|it| SPARES.try_with(|spares| keep(&spares.0[it])).ok()?).is_none() {
            unsafe { sys::mi_free(block.cast()) }
        }
    }
}

/// C++'s `operator new`, by which LLVM makes its instructions and tables. The forms that are not here call these.
#[unsafe(export_name = "_Znwm")]
extern "C" fn operator_new(size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    checked(unsafe { sys::mi_malloc(size) }.cast()).cast()
}

#[unsafe(export_name = "_ZnwmSt11align_val_t")]
extern "C" fn aligned_operator_new(size: usize, alignment: usize) -> *mut c_void {
    // SAFETY: C++ passes a power of two.
    checked(unsafe { sys::mi_malloc_aligned(size, alignment) }.cast()).cast()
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
