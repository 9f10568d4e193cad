//! `gpu.memcpy` and `gpu.memset`, for views of any layout on either side.
//!
//! The device moves only runs of bytes. A view with gaps goes through the host: all that it spans is read,
//! and written back if it is the target.

use super::addresses::Addresses;
use crate::device::{Device, zeros};
use crate::driver::Span;
use crate::error::{Error, Result, refuse};
use crate::kernel::Element;

/// The elements of a memref.
pub struct View<'w> {
    element: Element,
    sizes: &'w [i64],
    /// In elements.
    strides: &'w [i64],
    /// The lowest address, and how many bytes from there hold all elements.
    pub start: u64,
    pub bytes: u64,
    /// Those bytes, if they are on the device.
    pub span: Option<Span>,
    /// How many of them come before the first element.
    lead: u64,
}

impl<'w> View<'w> {
    pub fn new(words: &'w [i64], element: Element, addresses: &Addresses) -> Result<Self> {
        let (base, offset, (sizes, strides)) =
            (words[0] as u64, words[1], words[2..].split_at(words.len() / 2 - 1));
        if let Some(size) = sizes.iter().find(|&&size| size < 0) {
            refuse!("a view has the size {size}");
        }
        let width = element.bytes() as i64;
        let extent = || {
            let (mut below, mut above) = (0i64, width);
            for (size, stride) in sizes.iter().zip(strides) {
                let reach = (size - 1).checked_mul(*stride)?.checked_mul(width)?;
                (below, above) = (below.checked_sub(reach.min(0))?, above.checked_add(reach.max(0))?);
            }
            sizes.iter().try_fold(width, |bytes, &size| bytes.checked_mul(size))?;
            let start = base.checked_add_signed(offset.checked_mul(width)?.checked_sub(below)?)?;
            Some((start, below.checked_add(above)? as u64, below as u64))
        };
        let extent = if sizes.contains(&0) { Some((base, 0, 0)) } else { extent() };
        let (start, bytes, lead) = extent.ok_or_else(|| Error::new("a view is larger than any memory"))?;
        Ok(Self { element, sizes, strides, start, bytes, span: addresses.locate(base, start, bytes)?, lead })
    }

    /// How many outer axes have gaps, and the bytes of each run that the others make.
    fn runs(&self) -> (usize, usize) {
        let (mut outer, mut length) = (self.sizes.len(), 1);
        while outer > 0 && (self.sizes[outer - 1] == 1 || self.strides[outer - 1] == length) {
            outer -= 1;
            length *= self.sizes[outer];
        }
        (outer, (length as u64 * self.element.bytes()) as usize)
    }

    fn is_dense(&self) -> bool {
        self.runs().0 == 0
    }

    /// The bytes of its elements alone.
    fn dense_bytes(&self) -> u64 {
        self.sizes.iter().product::<i64>() as u64 * self.element.bytes()
    }

    /// Gives `visit` the distance of each run from `start`, and its number.
    fn for_each_run(&self, mut visit: impl FnMut(usize, usize)) {
        let sizes = &self.sizes[..self.runs().0];
        for number in 0..sizes.iter().product() {
            let (mut rest, mut distance) = (number, 0);
            for axis in (0..sizes.len()).rev() {
                distance += rest % sizes[axis] * self.strides[axis];
                rest /= sizes[axis];
            }
            visit((self.lead as i64 + distance * self.element.bytes() as i64) as usize, number as usize);
        }
    }

    /// Its elements in row-major order.
    fn read(&self, device: &mut Device) -> Result<Vec<u8>> {
        let fetched = self.span.map(|span| device.read(span, self.element)).transpose()?;
        // SAFETY: the program answers for its own views.
        let all = fetched.as_deref().unwrap_or_else(|| unsafe { on_host(self.start, self.bytes) });
        let (mut dense, (_, run)) = (zeros(self.dense_bytes())?, self.runs());
        self.for_each_run(|at, number| dense[number * run..][..run].copy_from_slice(&all[at..at + run]));
        Ok(dense)
    }

    fn write(&self, device: &mut Device, dense: &[u8]) -> Result<()> {
        let (_, run) = self.runs();
        let scatter = |all: &mut [u8]| {
            self.for_each_run(|at, number| all[at..at + run].copy_from_slice(&dense[number * run..][..run]));
        };
        match self.span {
            Some(span) if self.is_dense() => return device.upload(span, dense),
            Some(span) => {
                let mut all = device.read(span, self.element)?;
                scatter(&mut all);
                device.upload(span, &all)?;
            }
            // SAFETY: the program answers for its own views.
            None => scatter(unsafe { on_host_mut(self.start, self.bytes) }),
        }
        Ok(())
    }
}

/// # Safety
/// The bytes are live, and `start` is not null.
pub unsafe fn on_host<'a>(start: u64, bytes: u64) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start as usize), bytes as usize) }
}

/// # Safety
/// As for [`on_host`], and nothing else refers to the bytes.
pub unsafe fn on_host_mut<'a>(start: u64, bytes: u64) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe {
        std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(start as usize), bytes as usize)
    }
}

pub fn copy(device: &mut Device, to: &View, from: &View) -> Result<()> {
    if to.sizes != from.sizes {
        refuse!("the target of the copy has the sizes {:?}, but its source {:?}", to.sizes, from.sizes);
    }
    if to.bytes == 0 {
        return Ok(());
    }
    let are_dense = to.is_dense() && from.is_dense();
    match (to.span, from.span) {
        (Some(to), Some(from)) if are_dense && !to.overlaps(from) => device.copy(to, from),
        // SAFETY, for both: the program answers for its own views.
        (Some(span), None) if are_dense => device.upload(span, unsafe { on_host(from.start, from.bytes) }),
        (None, Some(span)) if are_dense => {
            device.download(span, to.element, unsafe { on_host_mut(to.start, to.bytes) })
        }
        _ => {
            let dense = from.read(device)?;
            to.write(device, &dense)
        }
    }
}

pub fn fill(device: &mut Device, to: &View, bits: u64) -> Result<()> {
    if to.bytes == 0 {
        return Ok(());
    }
    let element = &bits.to_le_bytes()[..to.element.bytes() as usize];
    let eight = element.repeat(8 / element.len());
    match to.span {
        Some(span)
            if to.is_dense() && (span.offset | span.bytes).is_multiple_of(4) && eight[..4] == eight[4..] =>
        {
            device.fill(span, u32::from_le_bytes([eight[0], eight[1], eight[2], eight[3]]))
        }
        _ => {
            let mut dense = zeros(to.dense_bytes())?;
            let pattern = eight.repeat(512);
            dense.chunks_mut(pattern.len()).for_each(|piece| piece.copy_from_slice(&pattern[..piece.len()]));
            to.write(device, &dense)
        }
    }
}
