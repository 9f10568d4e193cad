//! Atomic updates. Vulkan has them for whole words of integers; the others repeat a compare-and-exchange.

use egret_ir::{Attribute, Op, OpParts, Type, ValueId};
use spirv::{Op as Core, StorageClass};

use super::code::{Code, I32};
use super::floats::Licence;
use super::memory::{Memory, bytes};
use super::{Converted, Converter};
use crate::Feature;
use crate::dialect::keyword;

/// By the kinds of `memref.atomic_rmw`: the op of `arith` that combines, and the instruction if there is one.
const KINDS: [(&str, Option<Core>); 16] = [
    ("addf", None),
    ("addi", Some(Core::AtomicIAdd)),
    ("andi", Some(Core::AtomicAnd)),
    ("assign", Some(Core::AtomicExchange)),
    ("maximumf", None),
    ("maxnumf", None),
    ("maxsi", Some(Core::AtomicSMax)),
    ("maxui", Some(Core::AtomicUMax)),
    ("minimumf", None),
    ("minnumf", None),
    ("minsi", Some(Core::AtomicSMin)),
    ("minui", Some(Core::AtomicUMin)),
    ("mulf", None),
    ("muli", None),
    ("ori", Some(Core::AtomicOr)),
    ("xori", Some(Core::AtomicXor)),
];

fn kind(op: Op) -> Option<(&'static str, Option<Core>)> {
    Some(KINDS[op.property("kind").and_then(Attribute::as_bits)? as usize])
}

impl Code<'_> {
    fn atomic(&self, code: Core, operands: &[ValueId], class: StorageClass, semantics: &[&str]) -> ValueId {
        let scope = if class == StorageClass::Workgroup { "Workgroup" } else { "Device" };
        let mut parts = OpParts::new(operands.iter().copied(), [self.type_of(operands[1])]);
        parts.set("memory_scope", keyword("scope", scope));
        // With any ordering, Mesa's software driver lets threads pass the next barrier early.
        semantics.iter().for_each(|name| parts.set(name, keyword("memory_semantics", "None")));
        self.value(&format!("spirv.{code:?}"), parts)
    }

    pub fn update(&self, code: Core, address: ValueId, value: ValueId, class: StorageClass) -> ValueId {
        self.atomic(code, &[address, value], class, &["semantics"])
    }
}

impl Converter<'_, '_> {
    /// What `op` makes of the element `old`.
    fn combine(&mut self, op: Op, old: ValueId) -> Converted<ValueId> {
        let Some((name, _)) = kind(op) else { return Ok(self.region_on(op, 0, vec![old])?[0]) };
        let operands = [old, self.lanes(op.group("value"), op)?[0]];
        let combined = match op.result_type(0) {
            _ if name == "assign" => Some(operands[1]),
            Type::Float(_) => self.code.float_op(name, &operands, Licence::default()),
            ty => self.code.integer_op(name, &operands, self.width(ty)),
        };
        Ok(combined.expect("the verifier holds the kind to the type"))
    }

    /// Gives the old element.
    pub fn atomic(&mut self, op: Op) -> Converted<ValueId> {
        let (code, ty, (Memory { stored, place }, mut position)) =
            (self.code, op.result_type(0), self.locate(op)?);
        let (class, size) = (place.class(), bytes(&stored));
        if class == StorageClass::Function {
            let address = self.address(place, position, &stored);
            let old = self.decode(code.load(address, stored.clone()), ty);
            let new = self.combine(op, old)?;
            code.store(address, self.encode(new, ty, &stored));
            return Ok(old);
        }
        if size == 8 {
            let is_shared = class == StorageClass::Workgroup;
            self.features.insert(if is_shared {
                Feature::SharedInt64Atomics
            } else {
                Feature::BufferInt64Atomics
            });
        }
        // The place of a narrow element in its word.
        let shift = (size < 4).then(|| {
            let byte = code.alike(Core::IMul, &[position, code.like(position, size.into())]);
            position = code.shift(Core::ShiftRightLogical, byte, 2);
            code.shift(Core::ShiftLeftLogical, code.wrap(byte, 2), 3)
        });
        let word = Type::integer(size.max(4) * 8);
        let address = self.address(place, position, &word);
        if let Some((_, Some(instruction))) = kind(op).filter(|_| word.width() == ty.width()) {
            let value = self.encode(self.lanes(op.group("value"), op)?[0], ty, &word);
            return Ok(self.decode(code.update(instruction, address, value, class), ty));
        }
        let element_of =
            |word| shift.map_or(word, |shift| code.alike(Core::ShiftRightLogical, &[word, shift]));
        let expected = code.cells(&[code.update(Core::AtomicOr, address, code.constant(&word, 0), class)]);
        code.repeat(|go_on_if| {
            let old = code.read(&expected)[0];
            let new = self.combine(op, self.decode(element_of(old), ty))?;
            let mut new = self.encode(new, ty, &word);
            if let Some(shift) = shift {
                let placed = |value| code.alike(Core::ShiftLeftLogical, &[value, shift]);
                let others = code.alike(Core::Not, &[placed(code.constant(&I32, (1 << (8 * size)) - 1))]);
                new =
                    code.alike(Core::BitwiseOr, &[code.alike(Core::BitwiseAnd, &[old, others]), placed(new)]);
            }
            let semantics = ["equal_semantics", "unequal_semantics"];
            let found = code.atomic(Core::AtomicCompareExchange, &[address, new, old], class, &semantics);
            code.write(&expected, &[found]);
            go_on_if(code.test(Core::INotEqual, &[found, old]));
            Converted::Ok(())
        })?;
        Ok(self.decode(element_of(code.read(&expected)[0]), ty))
    }
}
