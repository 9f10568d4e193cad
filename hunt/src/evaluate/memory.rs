//! Bytes in objects. One that was never written is poison here, which only allows the target more.

use egret_rules::model::{Access, AccessKind, Action, Function, Global};
use egret_rules::{Scalar, Value};
use fastrand::Rng;

/// Objects lie this far apart, and a larger one is cut to half of it.
const SPACING: u128 = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Byte {
    /// `None` is poison.
    bits: Option<u8>,
    /// If it is part of a pointer, the number of the object, from 1.
    object: usize,
}

#[derive(Clone, Default)]
struct Object {
    global: Option<String>,
    bytes: Vec<Byte>,
    is_constant: bool,
    /// The function made it, so the two sides may have it at different addresses.
    is_local: bool,
    is_dead: bool,
}

#[derive(Clone)]
pub struct Memory {
    /// The first has no bytes, and is that of the pointers that have none.
    objects: Vec<Object>,
    /// What any callee can reach.
    pub exposed: Vec<usize>,
    is_big_endian: bool,
}

pub fn object_of(pointer: &Value<u128>) -> usize {
    pointer.provenance.as_ref().map_or(0, |fields| fields[0] as usize)
}

/// Small, so that comparisons go both ways.
fn any_byte(random: &mut Rng) -> Byte {
    Byte { bits: Some([0, 0, 1, 2, 3, 0x80, 0xff, random.u8(..)][random.usize(..8)]), object: 0 }
}

impl Memory {
    pub fn new(is_big_endian: bool) -> Self {
        Self { objects: vec![Object::default()], exposed: Vec::new(), is_big_endian }
    }

    pub fn pointer(&self, object: usize, address: u128, poison: u128) -> Value<u128> {
        let start = object as u128 * SPACING;
        let fields = [object as u128, start, start + self.objects[object].bytes.len() as u128];
        Value { bits: address, poison, provenance: Some(Box::new(fields)) }
    }

    fn start_of(&self, object: usize) -> Value<u128> {
        self.pointer(object, object as u128 * SPACING, 0)
    }

    fn add(&mut self, size: u64, mut object: Object) -> Value<u128> {
        object.bytes = vec![Byte::default(); u128::from(size).min(SPACING / 2) as usize];
        self.objects.push(object);
        self.start_of(self.objects.len() - 1)
    }

    pub fn add_local(&mut self, size: u64) -> Value<u128> {
        self.add(size, Object { is_local: true, ..Object::default() })
    }

    pub fn add_foreign(&mut self, size: u64, is_exposed: bool, random: &mut Rng) -> Value<u128> {
        let pointer = self.add(size, Object::default());
        self.objects[object_of(&pointer)].bytes.fill_with(|| any_byte(random));
        self.exposed.extend(is_exposed.then_some(object_of(&pointer)));
        pointer
    }

    pub fn add_global(&mut self, function: &Function, global: &Global, random: &mut Rng) {
        let pointer = self.add_foreign(global.size, !global.is_constant, random);
        for &(offset, lane) in &global.contents {
            if let Action::Constant(bits) = function[lane].action {
                self.store(&Value::integer(bits, 0), function[lane].ty, &pointer, offset);
            }
        }
        let object = &mut self.objects[object_of(&pointer)];
        (object.global, object.is_constant) = (Some(global.name.clone()), global.is_constant);
    }

    pub fn global(&self, name: &str) -> Value<u128> {
        self.start_of(self.objects.iter().position(|it| it.global.as_deref() == Some(name)).unwrap_or(0))
    }

    pub fn shared_object(&self, random: &mut Rng) -> Option<Value<u128>> {
        random.choice(&self.exposed).map(|&object| self.start_of(object))
    }

    pub fn is_local(&self, pointer: &Value<u128>) -> bool {
        self.objects[object_of(pointer)].is_local
    }

    /// Those that outlive the function.
    pub fn foreign(&self) -> Vec<usize> {
        (1..self.objects.len()).filter(|&it| !self.objects[it].is_local).collect()
    }

    pub fn set_alive(&mut self, pointer: &Value<u128>, is_alive: bool) {
        let object = &mut self.objects[object_of(pointer)];
        object.bytes.fill(Byte::default());
        object.is_dead = !is_alive;
    }

    pub fn allows(&self, access: &Access, pointer: &Value<u128>, size: u128) -> bool {
        let (number, object) = (object_of(pointer), &self.objects[object_of(pointer)]);
        let end = pointer.bits.checked_sub(number as u128 * SPACING).map(|offset| offset + size);
        size == 0
            || pointer.poison == 0
                && end.is_some_and(|end| end <= object.bytes.len() as u128)
                && pointer.bits.is_multiple_of(access.align.into())
                && !(access.kind == AccessKind::Write && (object.is_constant || object.is_dead))
    }

    /// Empty where [`Self::allows`] would refuse.
    fn span(&mut self, pointer: &Value<u128>, offset: u64, size: u128) -> &mut [Byte] {
        let start = (pointer.bits % SPACING) as usize + offset as usize;
        self.objects[object_of(pointer)].bytes.get_mut(start..start + size as usize).unwrap_or_default()
    }

    /// `None` if it reads a pointer as a number, or the reverse.
    pub fn load(&mut self, ty: Scalar, pointer: &Value<u128>, offset: u64) -> Option<Value<u128>> {
        let mut bytes = ty.bytes().map(|size| self.span(pointer, offset, size.into()).to_vec())?;
        (!self.is_big_endian).then(|| bytes.reverse());
        let bits = bytes.iter().try_fold(0, |all, byte| Some(all << 8 | u128::from(byte.bits?)));
        let (object, poison) = (bytes.first()?.object, bits.is_none().into());
        let is_of_its_kind = |byte: &Byte| match ty {
            Scalar::Pointer => byte.object == object && (object != 0 || bits == Some(0)),
            _ => byte.object == 0,
        };
        (bits.is_none() || bytes.iter().all(is_of_its_kind)).then(|| match ty {
            Scalar::Pointer => self.pointer(object, bits.unwrap_or(0), poison),
            _ => Value::integer(bits.unwrap_or(0), poison),
        })
    }

    pub fn store(&mut self, value: &Value<u128>, ty: Scalar, pointer: &Value<u128>, offset: u64) {
        let is_big_endian = self.is_big_endian;
        let span = self.span(pointer, offset, ty.width().div_ceil(8).into());
        for (byte, bits) in span.iter_mut().zip(value.bits.to_le_bytes()) {
            *byte = Byte { bits: (value.poison == 0).then_some(bits), object: object_of(value) };
        }
        is_big_endian.then(|| span.reverse());
    }

    pub fn copy(&mut self, to: &Value<u128>, from: &Value<u128>, size: u128) {
        let bytes = self.span(from, 0, size).to_vec();
        self.span(to, 0, size).iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
    }

    pub fn fill(&mut self, to: &Value<u128>, byte: &Value<u128>, size: u128) {
        self.span(to, 0, size).fill(Byte { bits: (byte.poison == 0).then_some(byte.bits as u8), object: 0 });
    }

    /// What a callee does to the objects that it may write.
    pub fn scribble(&mut self, objects: &[usize], random: &mut Rng) {
        for &object in objects {
            let (object, mut random) = (&mut self.objects[object], random.fork());
            if !object.is_constant && !object.is_dead {
                object.bytes.fill_with(|| any_byte(&mut random));
            }
        }
    }

    /// What the outside can tell of a value: of a pointer into a local object, only how far.
    pub fn show(&self, value: &Value<u128>) -> Option<u128> {
        (value.poison == 0).then(|| if self.is_local(value) { value.bits % SPACING } else { value.bits })
    }

    pub fn contents(&self, objects: &[usize]) -> impl Iterator<Item = Option<u128>> {
        let show = |byte: &Byte| {
            byte.bits.map(|it| if self.objects[byte.object].is_local { 256 } else { it.into() })
        };
        objects.iter().flat_map(|&object| &self.objects[object].bytes).map(show)
    }
}
