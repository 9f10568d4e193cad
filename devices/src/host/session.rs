//! Answers the calls of a running program.

use std::ops::Range;

use egret_ir::Diagnostic;

use super::addresses::{Addresses, Home};
use super::transfer::{self, View, on_host, on_host_mut};
use super::{Place, Request};
use crate::device::Device;
use crate::driver::{Argument, Buffer, Launch, Span};
use crate::error::{Result, refuse};
use crate::kernel::{Element, Parameter};

pub struct Session {
    device: Device,
    sites: Vec<(Request, Place)>,
    /// The device's number for the first kernel of this program.
    first_kernel: usize,
    addresses: Addresses,
}

/// Memory of the host that is on the device for one launch. Operands that overlap share one.
struct Loan {
    addresses: Range<u64>,
    buffer: Buffer,
}

impl Loan {
    fn span(&self, start: u64, bytes: u64) -> Span {
        Span { buffer: self.buffer, offset: start - self.addresses.start, bytes }
    }
}

impl Session {
    pub fn new(device: Device, sites: Vec<(Request, Place)>, first_kernel: usize) -> Self {
        Self { device, sites, first_kernel, addresses: Addresses::default() }
    }

    pub fn into_device(self) -> Device {
        self.device
    }

    pub fn answer(&mut self, site: usize, words: &[i64]) -> std::result::Result<i64, Diagnostic> {
        self.carry_out(site, words).map_err(|error| self.sites[site].1.error(error))
    }

    pub fn explain_fault(&self, address: u64) -> Option<Diagnostic> {
        let block = self.addresses.block_at(address).filter(|block| block.home != Home::Host)?;
        let message = "the host reads, writes or frees this buffer, which is on the device; \
                       use `gpu.memcpy` and `gpu.dealloc`, or `host_shared`";
        Some(self.sites[block.site].1.error(message))
    }

    fn carry_out(&mut self, site: usize, words: &[i64]) -> Result<i64> {
        let (device, addresses) = (&mut self.device, &mut self.addresses);
        match self.sites[site].0 {
            Request::Allocate { element, is_shared } => {
                let bytes = bytes_of(words, element)?;
                let home = if is_shared { Home::Host } else { Home::Device(device.allocate(bytes)?) };
                return Ok(addresses.reserve(bytes, home, site)? as i64);
            }
            Request::Free => {
                addresses.release(words[0] as u64)?.map_or(Ok(()), |buffer| device.free(buffer))?
            }
            Request::Copy(element) => {
                let (to, from) = words.split_at(words.len() / 2);
                transfer::copy(
                    device,
                    &View::new(to, element, addresses)?,
                    &View::new(from, element, addresses)?,
                )?;
            }
            Request::Fill(element) => {
                transfer::fill(device, &View::new(&words[1..], element, addresses)?, words[0] as u64)?;
            }
            Request::Launch { kernel } => self.launch(self.first_kernel + kernel, words)?,
            Request::Wait => device.wait()?,
        }
        Ok(0)
    }

    fn launch(&mut self, kernel: usize, words: &[i64]) -> Result<()> {
        let [grid, block] = [0, 3].map(|at| [words[at], words[at + 1], words[at + 2]]);
        if grid.contains(&0) || block.contains(&0) {
            return Ok(());
        }
        let [grid, block] = self.device.shape(grid, block)?;
        let dynamic_workgroup_bytes = words[6] as u32;
        let (mut rest, mut operands) = (&words[7..], Vec::new());
        for &parameter in &self.device.kernel(kernel).parameters {
            let own;
            (own, rest) = rest.split_at(if matches!(parameter, Parameter::Buffer { .. }) { 4 } else { 1 });
            let view = match parameter {
                Parameter::Buffer { element, .. } => Some(View::new(own, element, &self.addresses)?),
                _ => None,
            };
            operands.push((parameter, own[0], view));
        }
        let on_the_host = operands.iter().filter_map(|it| it.2.as_ref()).filter(|view| view.span.is_none());
        let loans = self.lend(on_the_host.map(|view| view.start..view.start + view.bytes).collect())?;
        let (mut arguments, mut written) = (Vec::new(), Vec::new());
        for (parameter, word, view) in operands {
            let Some(view) = view else {
                arguments.push(Argument::Scalar(word as u64));
                continue;
            };
            let loan = || &loans[loans.partition_point(|loan| loan.addresses.start <= view.start) - 1];
            let span = view.span.unwrap_or_else(|| loan().span(view.start, view.bytes));
            if let (Parameter::Buffer { element, may_be_written: true }, None, 1..) =
                (parameter, view.span, view.bytes)
            {
                written.push((view.start, span, element));
            }
            arguments.push(Argument::Buffer(span));
        }
        self.device.launch(&Launch { kernel, grid, block, dynamic_workgroup_bytes, arguments })?;
        for (start, span, element) in written {
            // SAFETY: the program answers for its own views.
            unsafe { store_changes(start, &self.device.read(span, element)?) };
        }
        loans.iter().try_for_each(|loan| self.device.free(loan.buffer))
    }

    /// Copies memory of the host to the device. The loans are in the order of their addresses.
    fn lend(&mut self, mut wanted: Vec<Range<u64>>) -> Result<Vec<Loan>> {
        wanted.sort_by_key(|range| range.start);
        wanted.dedup_by(|next, kept| {
            let joins = next.start < kept.end || next.start == kept.start;
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
        let lend = |addresses: Range<u64>| {
            let bytes = addresses.end - addresses.start;
            let buffer = self.device.allocate(bytes)?;
            if bytes > 0 {
                // SAFETY: the program answers for its own views.
                self.device
                    .upload(Span::start_of(buffer, bytes), unsafe { on_host(addresses.start, bytes) })?;
            }
            Ok(Loan { addresses, buffer })
        };
        wanted.into_iter().map(lend).collect()
    }
}

fn bytes_of(sizes: &[i64], element: Element) -> Result<u64> {
    match sizes.iter().try_fold(element.bytes() as i64, |bytes, &size| bytes.checked_mul(size)) {
        _ if sizes.iter().any(|&size| size < 0) => refuse!("a buffer cannot have the sizes {sizes:?}"),
        _ if sizes.contains(&0) => Ok(0),
        Some(bytes) => Ok(bytes as u64),
        None => refuse!("too little memory: a buffer of the sizes {sizes:?} is larger than any"),
    }
}

/// Leaves alone what is unchanged: a buffer that a kernel may write, but does not, can be a constant.
///
/// # Safety
/// As many bytes from `start` are live.
unsafe fn store_changes(start: u64, data: &[u8]) {
    // SAFETY: the caller's promise.
    unsafe {
        if on_host(start, data.len() as u64) != data {
            on_host_mut(start, data.len() as u64).copy_from_slice(data);
        }
    }
}
