//! Carries results out of compiled code: each scalar is stored in a slot of 128 bits.

pub use egret_dialects::runner::Returned;
use egret_ir::{Diagnostic, FloatFormat};
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::values::{BasicValueEnum, PointerValue};

use super::POSITIONED;
use super::buffer::Buffer;
use super::numbers::{float_format, integer_type};

/// How to read a value from its slots.
enum Shape {
    Integer { slot: usize, width: u32 },
    Float { slot: usize, format: FloatFormat },
    Vector(Vec<Shape>),
}

enum Stored {
    Value(Shape),
    /// Its slots hold the aligned pointer, the offset, the sizes and the strides.
    Buffer {
        slot: usize,
        buffer: Buffer,
    },
}

impl Shape {
    fn read(&self, slots: &[u128]) -> Returned {
        match *self {
            Self::Integer { slot, width: 1 } => Returned::Integer(slots[slot] as i128),
            Self::Integer { slot, width } => {
                Returned::Integer((slots[slot] << (128 - width)) as i128 >> (128 - width))
            }
            Self::Float { slot, format } => {
                let value = format.decode(slots[slot]).unwrap_or(f64::NAN);
                if format.width() <= 32 { Returned::F32(value as f32) } else { Returned::F64(value) }
            }
            Self::Vector(ref lanes) => Returned::Vector(lanes.iter().map(|lane| lane.read(slots)).collect()),
        }
    }
}

/// Where the results of a function lie.
#[derive(Default)]
pub(super) struct Layout {
    results: Vec<Stored>,
    slots: usize,
}

impl Layout {
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// # Safety
    /// The buffers that were returned must still be there.
    pub unsafe fn read(&self, slots: &[u128]) -> Vec<Returned> {
        let lines = |result: &Stored| match *result {
            Stored::Buffer { slot, buffer } => {
                let element = match buffer.format {
                    Some(format) => Shape::Float { slot: 0, format },
                    None => Shape::Integer { slot: 0, width: buffer.width },
                };
                // SAFETY: passed on to the caller.
                let rows = unsafe { buffer.rows(&slots[slot..]) };
                let line = |row: Vec<u128>| row.into_iter().map(|bits| element.read(&[bits])).collect();
                rows.into_iter().map(|row| Returned::Vector(line(row))).collect()
            }
            Stored::Value(ref shape) => vec![shape.read(slots)],
        };
        self.results.iter().flat_map(lines).collect()
    }

    /// Like [`Self::store`], for all results of a function. `buffers` has an entry for each, or is empty.
    pub fn store_results<'c>(
        &mut self,
        context: &'c Context,
        builder: &Builder<'c>,
        base: PointerValue<'c>,
        value: BasicValueEnum<'c>,
        buffers: &[Option<Buffer>],
    ) -> Result<(), Diagnostic> {
        if buffers.iter().all(Option::is_none) {
            return self.store(context, builder, base, value);
        }
        let member = |all: BasicValueEnum<'c>, at| {
            let found =
                all.is_struct_value().then(|| builder.build_extract_value(all.into_struct_value(), at, ""));
            found
                .and_then(Result::ok)
                .ok_or_else(|| Diagnostic::new("the results are not of the stated types"))
        };
        for (buffer, at) in buffers.iter().zip(0..) {
            let result = if buffers.len() == 1 { value } else { member(value, at)? };
            let Some(buffer) = *buffer else {
                self.store(context, builder, base, result)?;
                continue;
            };
            let (slot, count) = (self.slots, self.results.len());
            let pointer = member(result, 1)?.into_pointer_value();
            let address = builder.build_ptr_to_int(pointer, context.i64_type(), "").expect(POSITIONED);
            self.store(context, builder, base, address.into())?;
            for field in 2..if buffer.rank == 0 { 3 } else { 5 } {
                self.store(context, builder, base, member(result, field)?)?;
            }
            self.results.splice(count.., [Stored::Buffer { slot, buffer }]);
        }
        Ok(())
    }

    /// Builds the stores of `value` to the slots at `base`.
    fn store<'c>(
        &mut self,
        context: &'c Context,
        builder: &Builder<'c>,
        base: PointerValue<'c>,
        value: BasicValueEnum<'c>,
    ) -> Result<(), Diagnostic> {
        let members: Vec<_> = match value {
            BasicValueEnum::StructValue(all) => (0..all.get_type().count_fields())
                .map(|at| builder.build_extract_value(all, at, ""))
                .collect(),
            BasicValueEnum::ArrayValue(all) => {
                (0..all.get_type().len()).map(|at| builder.build_extract_value(all, at, "")).collect()
            }
            _ => {
                let shape = self.store_one(context, builder, base, value)?;
                self.results.push(Stored::Value(shape));
                return Ok(());
            }
        };
        members
            .into_iter()
            .try_for_each(|member| self.store(context, builder, base, member.expect(POSITIONED)))
    }

    fn store_one<'c>(
        &mut self,
        context: &'c Context,
        builder: &Builder<'c>,
        base: PointerValue<'c>,
        value: BasicValueEnum<'c>,
    ) -> Result<Shape, Diagnostic> {
        let (slot, index) = (self.slots, |at| context.i64_type().const_int(at, false));
        let (shape, bits) = match (value, float_format(value.get_type())) {
            (BasicValueEnum::VectorValue(vector), _) => {
                let lane = |at| builder.build_extract_element(vector, index(at), "").expect(POSITIONED);
                let lanes = (0..vector.get_type().get_size().into()).map(lane);
                let shapes = lanes.map(|lane| self.store_one(context, builder, base, lane));
                return shapes.collect::<Result<_, _>>().map(Shape::Vector);
            }
            (BasicValueEnum::IntValue(bits), _) if bits.get_type().get_bit_width() <= 128 => {
                (Shape::Integer { slot, width: bits.get_type().get_bit_width() }, bits)
            }
            (_, Some(format)) => {
                let bits = builder.build_bit_cast(value, integer_type(context, format.width()), "");
                (Shape::Float { slot, format }, bits.expect(POSITIONED).into_int_value())
            }
            _ => {
                let ty = value.get_type().print_to_string().to_string();
                return Err(Diagnostic::new(format!("a result of type `{ty}` cannot be printed")));
            }
        };
        let wide = builder.build_int_z_extend_or_bit_cast(bits, context.i128_type(), "").expect(POSITIONED);
        // SAFETY: the caller of the harness provides as many slots as are counted here.
        let address = unsafe { builder.build_gep(context.i128_type(), base, &[index(slot as u64)], "") };
        builder.build_store(address.expect(POSITIONED), wide).expect(POSITIONED);
        self.slots += 1;
        Ok(shape)
    }
}
