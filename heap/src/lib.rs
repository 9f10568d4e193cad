//! mimalloc, behind a few blocks that each thread keeps.
//!
//! mimalloc goes through a whole page before it reuses a block. The optimiser makes and drops many small
//! tables, and runs faster when it gets back the block that it has just freed, which is still in the cache.

pub mod cpp;
mod first;

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

use mimalloc::{MiMalloc, sys};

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
            // SAFETY: nothing uses it.
            unsafe { release(block) }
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

#[inline]
fn early(layout: Layout) -> Option<*mut u8> {
    first::take(layout.size(), layout.align())
}

#[inline]
unsafe fn fresh(layout: Layout) -> *mut u8 {
    early(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc(layout) })
}

#[inline]
unsafe fn release(block: *mut u8) {
    if !first::contains(block) {
        unsafe { sys::mi_free(block.cast()) }
    }
}

/// The allocator.
pub struct Heap;

// SAFETY: a small block always has all its grains, so it can serve any layout with as many. Other calls are passed on.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(grains) = grains(layout) else { return unsafe { fresh(layout) } };
        SPARES
            .try_with(|spares| take(&spares.0[grains]))
            .ok()
            .flatten()
            .unwrap_or_else(|| unsafe { fresh(Layout::from_size_align_unchecked(grains * GRAIN, GRAIN)) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if grains(layout).is_none() {
            return early(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc_zeroed(layout) });
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        if grains(layout).or(grains(wanted)).is_none() && !first::contains(block) {
            return unsafe { MiMalloc.realloc(block, layout, size) };
        }
        unsafe {
            let new = self.alloc(wanted);
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            new
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let keep = |pile: &Pile| {
            let (next, count) = Some(pile.get()).filter(|&(_, count)| count < MAX_SPARE)?;
            unsafe { block.cast::<*mut u8>().write(next) };
            pile.set((block, count + 1));
            Some(())
        };
        if grains(layout).and_then(|it| SPARES.try_with(|spares| keep(&spares.0[it])).ok()?).is_none() {
            unsafe { release(block) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each block is filled with its own byte, so one that is too short or handed out twice shows.
    #[test]
    fn blocks_are_aligned_and_keep_their_bytes() {
        let (mut random, mut live) = (fastrand::Rng::with_seed(1), Vec::<(*mut u8, Layout, u8)>::new());
        let holds = |block: *mut u8, size, byte| {
            unsafe { std::slice::from_raw_parts(block, size) }.iter().all(|&it| it == byte)
        };
        let mut origins = [0; 2];
        for step in 0..120_000 {
            let (size, byte) = (random.usize(1..[40, 2 * MAX_SMALL][step % 2]), random.u8(1..));
            let mut layout = Layout::from_size_align(size, 1 << random.u32(..7)).unwrap();
            let is_growing = step / 5000 % 2 == 0;
            let block = if live.is_empty() || is_growing && random.bool() {
                let block = unsafe { Heap.alloc_zeroed(layout) };
                assert!(holds(block, size, 0));
                block
            } else {
                let (old, old_layout, old_byte) = live.swap_remove(random.usize(..live.len()));
                assert!(holds(old, old_layout.size(), old_byte));
                if !is_growing && random.bool() {
                    unsafe { Heap.dealloc(old, old_layout) };
                    continue;
                }
                layout = Layout::from_size_align(size, old_layout.align()).unwrap();
                let block = unsafe { Heap.realloc(old, old_layout, size) };
                assert!(holds(block, size.min(old_layout.size()), old_byte));
                block
            };
            assert!(block.addr().is_multiple_of(layout.align()));
            unsafe { block.write_bytes(byte, size) };
            live.push((block, layout, byte));
            origins[usize::from(first::contains(block))] += 1;
        }
        assert!(origins.iter().all(|&count| count > 1000), "{origins:?}");
    }
}
