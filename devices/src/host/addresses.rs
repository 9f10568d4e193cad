//! The addresses that stand for the buffers of `gpu.alloc` on the host.

use std::collections::{BTreeMap, VecDeque};

use crate::driver::{Buffer, Span};
use crate::error::{Result, amount, refuse};

/// Reserved on both sides of a buffer, so that an address just outside is still known as its own. C's `free`
/// reads the bytes before it.
const MARGIN: u64 = 4096;

/// The addresses of freed buffers stay reserved until they are this many, or this many bytes.
const REMEMBERED: (usize, u64) = (1024, 1 << 36);

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Device(Buffer),
    /// `host_shared`: the addresses are real.
    Host,
    Freed,
}

pub struct Block {
    pub home: Home,
    /// Of its `gpu.alloc`.
    pub site: usize,
    start: u64,
    bytes: u64,
}

impl Drop for Block {
    fn drop(&mut self) {
        let mapping = std::ptr::with_exposed_provenance_mut((self.start - MARGIN) as usize);
        // SAFETY: this is the block's own mapping.
        unsafe { libc::munmap(mapping, (self.bytes + 2 * MARGIN) as usize) };
    }
}

#[derive(Default)]
pub struct Addresses {
    blocks: BTreeMap<u64, Block>,
    /// Oldest first.
    freed: VecDeque<u64>,
    freed_bytes: u64,
}

impl Addresses {
    /// `bytes` has at most 63 bits.
    pub fn reserve(&mut self, bytes: u64, home: Home, site: usize) -> Result<u64> {
        let access = if home == Home::Host { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
        let (length, flags) = ((bytes + 2 * MARGIN) as usize, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the kernel picks addresses that are not in use.
        let mapping = unsafe { libc::mmap(std::ptr::null_mut(), length, access, flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            refuse!("too little memory on the host for a buffer of {}", amount(bytes));
        }
        let start = mapping.expose_provenance() as u64 + MARGIN;
        self.blocks.insert(start, Block { home, site, start, bytes });
        Ok(start)
    }

    /// Gives the buffer that the device is to free.
    pub fn release(&mut self, start: u64) -> Result<Option<Buffer>> {
        let Some(block) = self.blocks.get_mut(&start) else { refuse!("this buffer is not from `gpu.alloc`") };
        let buffer = match std::mem::replace(&mut block.home, Home::Freed) {
            Home::Device(buffer) => buffer,
            Home::Freed => refuse!("this buffer is freed already"),
            Home::Host => {
                self.blocks.remove(&start);
                return Ok(None);
            }
        };
        self.freed_bytes += block.bytes;
        self.freed.push_back(start);
        while self.freed.len() > REMEMBERED.0 || self.freed_bytes > REMEMBERED.1 {
            let oldest = self.freed.pop_front().and_then(|start| self.blocks.remove(&start));
            self.freed_bytes -= oldest.map_or(0, |block| block.bytes);
        }
        Ok(Some(buffer))
    }

    pub fn block_at(&self, address: u64) -> Option<&Block> {
        let (_, block) = self.blocks.range(..=address.saturating_add(MARGIN)).next_back()?;
        (address < block.start + block.bytes + MARGIN).then_some(block)
    }

    /// Where `bytes` from `start` lie, in a view of the buffer at `base`. `None` if that is on the host.
    pub fn locate(&self, base: u64, start: u64, bytes: u64) -> Result<Option<Span>> {
        let Some(block) = self.block_at(base) else { return Ok(None) };
        let offset = if bytes == 0 { 0 } else { start.wrapping_sub(block.start) };
        match block.home {
            Home::Freed => refuse!("a buffer is used after its `gpu.dealloc`"),
            _ if offset.checked_add(bytes).is_none_or(|end| end > block.bytes) => {
                let (offset, size) = (offset as i64, block.bytes);
                refuse!("a view of {bytes} bytes from offset {offset} leaves its buffer of {size} bytes")
            }
            Home::Device(buffer) => Ok(Some(Span { buffer, offset, bytes })),
            Home::Host => Ok(None),
        }
    }
}
