//! The first megabytes of a run, handed out in a row and never taken back.
//!
//! mimalloc spreads a short run's few blocks over many pages, one for each size, and the kernel's clearing of
//! those would be the largest part of starting up. Even its first block costs two huge pages of tables.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::GRAIN;

const HUGE_PAGE: usize = 2 << 20;

/// Enough to load the rules and optimise a small file.
const SIZE: usize = 4 * HUGE_PAGE;

/// A larger block would only use up the room.
const MAX_BLOCK: usize = SIZE / 8;

/// It has room to start at a huge page.
struct Region(UnsafeCell<[u8; SIZE + HUGE_PAGE]>);

// SAFETY: each byte is handed out once.
unsafe impl Sync for Region {}

static REGION: Region = Region(UnsafeCell::new([0; _]));

static USED: AtomicUsize = AtomicUsize::new(0);

/// A block of zeros, while they last. `alignment` is a power of two.
#[inline]
pub fn take(size: usize, alignment: usize) -> Option<*mut u8> {
    (USED.load(Relaxed) < SIZE && size.max(alignment) <= MAX_BLOCK).then_some(())?;
    let alignment = alignment.max(GRAIN);
    let size = size.max(1).next_multiple_of(GRAIN) + (alignment - GRAIN);
    let start = REGION.0.get().cast::<u8>().map_addr(|address| address.next_multiple_of(HUGE_PAGE));
    let offset = USED.fetch_add(size, Relaxed);
    #[cfg(target_os = "linux")]
    if offset == 0 {
        // SAFETY: it is only advice, on memory of ours.
        unsafe { libc::madvise(start.cast(), SIZE, libc::MADV_HUGEPAGE) };
    }
    (offset + size <= SIZE).then(|| start.wrapping_add(offset.next_multiple_of(alignment)))
}

#[inline]
pub fn contains(block: *mut u8) -> bool {
    block.addr().wrapping_sub(REGION.0.get().addr()) < size_of::<Region>()
}
