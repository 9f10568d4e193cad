//! Memory as separate objects. An address holds an object's number above an offset of 32 bits, so it
//! survives being stored, compared and turned into an integer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use egret_ir::OpId;

use super::gpu::{Races, Use};
use super::layout::Layout;
use super::value::{Array, Lane, Value, View};
use super::{Fault, Ran, ensure, stopped, undefined, unsupported};
use crate::runner::positions;

/// The most bytes that may be allocated at one time.
const MAX_BYTES: usize = 1 << 30;
/// A freed object is remembered, so that its later use shows.
const MAX_OBJECTS: usize = 1 << 25;

/// `None` is poison, which is also what fresh memory holds.
pub type Byte = Option<u8>;

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Heap,
    /// The heap of a GPU.
    Device,
    Stack,
    /// A global, or the buffer that stands for a tensor.
    Static,
    Constant,
    Function(OpId),
    Freed,
    OutOfScope,
}

struct Object {
    storage: Storage,
    bytes: Box<[Byte]>,
    /// The op that made it, or the one that freed it.
    site: Option<OpId>,
}

#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
    /// The addresses of the live objects on the stack, oldest first.
    stack: Vec<u64>,
    live_bytes: usize,
    /// The op that is running.
    pub running: Option<OpId>,
    /// Whether that may use the memory of a GPU.
    pub is_on_device: bool,
    /// Present during a launch.
    pub races: RefCell<Option<Races>>,
}

/// The object that an address is nearest to, counted from 1, and the offset in it.
fn split(address: u64) -> (usize, i64) {
    ((address.wrapping_add(1 << 31) >> 32) as usize, address as i32 as i64)
}

/// `address + bytes`, unless that would be taken for an address in another object.
pub fn advanced(address: u64, bytes: i64) -> Option<u64> {
    Some(address.wrapping_add_signed(bytes)).filter(|&moved| split(moved).0 == split(address).0)
}

/// Lanes of `width` bits, without gaps.
pub fn pack(lanes: &[Lane], width: u32) -> Vec<Byte> {
    let width = width as usize;
    let mut bytes = vec![Some(0); (lanes.len() * width).div_ceil(8)];
    for (number, lane) in lanes.iter().enumerate() {
        for (bit, count) in pieces(number * width, width) {
            let piece =
                |bits: u128| ((bits >> (bit - number * width)) as u8 & u8::MAX >> (8 - count)) << (bit % 8);
            let added = if let Lane::Bits(bits) = *lane { Some(piece(bits)) } else { None };
            bytes[bit / 8] = bytes[bit / 8].zip(added).map(|(old, new)| old | new);
        }
    }
    bytes
}

/// The lane at `number` among those that [`pack`] has packed.
pub fn unpack(bytes: &[Byte], number: usize, width: u32) -> Lane {
    let start = number * width as usize;
    let add = |bits: u128, (bit, count): (usize, usize)| {
        Some(bits | u128::from(bytes[bit / 8]? >> (bit % 8) & u8::MAX >> (8 - count)) << (bit - start))
    };
    pieces(start, width as usize).try_fold(0, add).map_or(Lane::Poison, Lane::Bits)
}

/// The same bits, in lanes of another width.
pub fn reinterpreted(lanes: &[Lane], from: u32, to: u32) -> Vec<Value> {
    let (bytes, count) = (pack(lanes, from), lanes.len() * from as usize / to.max(1) as usize);
    (0..count).map(|number| Value::Scalar(unpack(&bytes, number, to))).collect()
}

/// A run of bits, cut where bytes end: the start and the length of each piece.
fn pieces(start: usize, length: usize) -> impl Iterator<Item = (usize, usize)> {
    let end = start + length;
    (start / 8..end.div_ceil(8)).map(move |byte| {
        let first = start.max(byte * 8);
        (first, end.min(byte * 8 + 8) - first)
    })
}

impl Memory {
    pub fn allocate(&mut self, size: i64, storage: Storage) -> Ran<u64> {
        let size = usize::try_from(size).map_err(|_| undefined("is given a negative size"))?;
        if size > MAX_BYTES - self.live_bytes {
            return Err(stopped(format!("allocates past the interpreter's limit of {MAX_BYTES} bytes")));
        }
        if self.objects.len() == MAX_OBJECTS {
            return Err(stopped(format!("allocates past the interpreter's limit of {MAX_OBJECTS} objects")));
        }
        self.live_bytes += size;
        self.objects.push(Object { storage, bytes: vec![None; size].into(), site: self.running });
        let address = (self.objects.len() as u64) << 32;
        self.stack.extend((storage == Storage::Stack).then_some(address));
        Ok(address)
    }

    fn number(&self, address: u64) -> Ran<usize> {
        match split(address).0 {
            0 => Err(undefined("uses a null pointer")),
            number if number > self.objects.len() => Err(undefined("uses a pointer to no object")),
            number => Ok(number - 1),
        }
    }

    pub fn storage(&self, address: u64) -> Ran<Storage> {
        Ok(self.objects[self.number(address)?].storage)
    }

    /// The size of the object that `address` points into.
    pub fn size(&self, address: u64) -> Ran<i64> {
        Ok(self.objects[self.number(address)?].bytes.len() as i64)
    }

    /// Forbids writing to the object at `address`.
    pub fn seal(&mut self, address: u64) {
        self.objects[split(address).0 - 1].storage = Storage::Constant;
    }

    fn release(&mut self, address: u64, storage: Storage) {
        let object = &mut self.objects[split(address).0 - 1];
        self.live_bytes -= std::mem::take(&mut object.bytes).len();
        (object.storage, object.site) = (storage, self.running);
    }

    pub fn free(&mut self, address: u64) -> Ran {
        match self.storage(address)? {
            Storage::Freed => Err(self.freed(self.number(address)?, "frees memory that was freed before")),
            Storage::Device if !self.is_on_device => Err(undefined("frees device memory on the host")),
            Storage::Heap | Storage::Device if split(address).1 == 0 => {
                self.release(address, Storage::Freed);
                Ok(())
            }
            _ => Err(undefined("frees what is not the start of an allocation on the heap")),
        }
    }

    pub fn stack_height(&self) -> usize {
        self.stack.len()
    }

    /// Ends the objects that were put on the stack since it had this height.
    pub fn unwind(&mut self, height: usize) {
        for address in self.stack.split_off(height.min(self.stack.len())) {
            self.release(address, Storage::OutOfScope);
        }
    }

    /// For each op that has objects on the heap: how many, and their bytes.
    pub fn leaks(&self) -> BTreeMap<OpId, (usize, usize)> {
        let mut leaks = BTreeMap::new();
        for object in
            self.objects.iter().filter(|object| matches!(object.storage, Storage::Heap | Storage::Device))
        {
            let Some(site) = object.site else { continue };
            let (count, bytes) = leaks.entry(site).or_default();
            *count += 1;
            *bytes += object.bytes.len();
        }
        leaks
    }

    fn freed(&self, number: usize, message: &str) -> Fault {
        Fault { cause: self.objects[number].site, ..undefined(message) }
    }

    fn locate(&self, address: u64, length: usize) -> Ran<(usize, Range<usize>)> {
        let (number, offset) = (self.number(address)?, split(address).1);
        let Object { storage, bytes, .. } = &self.objects[number];
        if *storage == Storage::Freed {
            return Err(self.freed(number, "uses memory after it was freed"));
        }
        ensure(*storage != Storage::OutOfScope, "uses stack memory after its scope has ended")?;
        ensure(*storage != Storage::Device || self.is_on_device, "uses device memory on the host")?;
        match usize::try_from(offset) {
            Ok(start) if start.saturating_add(length) <= bytes.len() => Ok((number, start..start + length)),
            _ => Err(undefined(format!(
                "accesses {length} bytes at offset {offset}, out of the bounds of an object of {} bytes",
                bytes.len()
            ))),
        }
    }

    pub fn read(&self, address: u64, length: usize) -> Ran<&[Byte]> {
        let (number, range) = self.locate(address, length)?;
        self.watch(address, length, Use::Read).map(|()| &self.objects[number].bytes[range])
    }

    fn watch(&self, address: u64, length: usize, kind: Use) -> Ran {
        let Some(races) = &mut *self.races.borrow_mut() else { return Ok(()) };
        races.note(address, length, self.storage(address)? == Storage::Stack, kind, self.running)
    }

    /// Says whether the accesses that follow are atomic.
    pub fn set_atomic(&mut self, is_atomic: bool) {
        self.races.get_mut().iter_mut().for_each(|races| races.is_atomic = is_atomic);
    }

    pub fn writable(&mut self, address: u64, length: usize) -> Ran<&mut [Byte]> {
        let (number, range) = self.locate(address, length)?;
        ensure(self.objects[number].storage != Storage::Constant, "writes to a constant")?;
        Ok(&mut self.objects[number].bytes[range])
    }

    pub fn write(&mut self, address: u64, bytes: &[Byte]) -> Ran {
        let target = self.writable(address, bytes.len())?;
        let kind = if target == bytes { Use::Repeat } else { Use::Write };
        target.copy_from_slice(bytes);
        self.watch(address, bytes.len(), kind)
    }

    /// Copies bytes, which may overlap. Copying none needs no object.
    pub fn copy(&mut self, source: u64, target: u64, length: usize) -> Ran {
        if length == 0 {
            return Ok(());
        }
        let bytes = self.read(source, length)?.to_vec();
        self.write(target, &bytes)
    }

    fn load_lanes(&self, address: u64, count: usize, width: u32) -> Ran<impl Iterator<Item = Lane>> {
        let bytes = self.read(address, (count * width as usize).div_ceil(8))?;
        Ok((0..count).map(move |number| unpack(bytes, number, width)))
    }

    pub fn load(&self, address: u64, layout: &Layout) -> Ran<Value> {
        let at = |offset: i64| address.wrapping_add_signed(offset);
        Ok(match layout {
            Layout::Scalar(width) => {
                Value::Scalar(unpack(self.read(address, width.div_ceil(8) as usize)?, 0, *width))
            }
            Layout::Vector(sizes, width) => {
                let (mut elements, length) = (Vec::new(), *sizes.last().unwrap_or(&1) as usize);
                for row in (0..layout.size()).step_by(layout.alignment() as usize) {
                    elements.extend(self.load_lanes(at(row), length, *width)?.map(Value::Scalar));
                }
                Array { sizes: sizes.clone(), elements }.into()
            }
            Layout::MemRef(rank, element) => {
                let words = rank.ok_or_else(unsupported)?.saturating_mul(2).saturating_add(3);
                View::of_descriptor(self.load_lanes(address, words, 64)?, element)
            }
            _ => {
                let members = layout.members()?.into_iter();
                Value::list(members.map(|(offset, it)| self.load(at(offset), it)).collect::<Ran<_>>()?)
            }
        })
    }

    pub fn store(&mut self, address: u64, layout: &Layout, value: &Value) -> Ran {
        let at = |offset: i64| address.wrapping_add_signed(offset);
        match layout {
            Layout::Scalar(width) => self.write(address, &pack(&[value.lane()?], *width)),
            Layout::Vector(sizes, width) => {
                let (lanes, length) = (value.lanes(), *sizes.last().unwrap_or(&1) as usize);
                let mut rows = lanes.chunks(length.max(1)).zip(0..);
                rows.try_for_each(|(row, number)| {
                    self.write(at(number * layout.alignment()), &pack(row, *width))
                })
            }
            Layout::MemRef(None, _) => Err(unsupported()),
            Layout::MemRef(..) => self.write(address, &pack(&value.lanes(), 64)),
            _ => {
                let mut members = layout.members()?.into_iter().zip(&value.array()?.elements);
                members.try_for_each(|((offset, layout), value)| self.store(at(offset), layout, value))
            }
        }
    }

    /// An element of a memref, a tensor or a vector.
    pub fn element(&self, shaped: &Value, indices: &[i64]) -> Ran<Value> {
        match shaped {
            Value::MemRef(view) => self.load(view.address(indices)?, &view.element),
            _ => shaped.array()?.get(indices),
        }
    }

    /// Writes to the buffer of a memref, or makes `shaped` another tensor or vector.
    pub fn set_element(&mut self, shaped: &mut Value, indices: &[i64], element: Value) -> Ran {
        match shaped {
            Value::MemRef(view) => self.store(view.address(indices)?, &view.element, &element),
            Value::Array(array) => std::rc::Rc::make_mut(array).set(indices, element),
            Value::Scalar(lane) => lane.bits().and(Err(unsupported())),
        }
    }

    /// [`Self::set_element`] for each element of `source`.
    pub fn assign(&mut self, target: &mut Value, source: &Value) -> Ran {
        let (given, wanted) = (source.sizes(), target.sizes());
        if given != wanted {
            return Err(undefined(format!("copies the shape {given:?} to the shape {wanted:?}")));
        }
        positions(given).try_for_each(|at| self.set_element(target, &at, self.element(source, &at)?))
    }
}
