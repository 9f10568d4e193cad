//! The patterns of the ops that read and write rows.
//!
//! LLVM packs the lanes of a vector bit by bit, but gives each element of a memref whole bytes. So a row of
//! narrow integers is moved as a row of wider ones.

use egret_ir::{Attribute, Builder, OpParts, Type, ValueId};
use egret_passes::Converting;

use super::old_type;
use super::values::splat;
use crate::build::{Build, Mixed};
use crate::support::Checked;
use crate::to_llvm::code::Code;
use crate::to_llvm::descriptor::{Descriptor, View};
use crate::to_llvm::types::I64;
use crate::vector::lower::lanes::split_rows;
use crate::vector::lower::{Rewritten, one};
use crate::vector::shape::{axes, is_vector, shape};

/// The type that fills all the bytes of an element of a memref, and their number.
fn stored(element: &Type) -> Checked<(Type, i64)> {
    match (element, element.width()) {
        (Type::Integer(..), Some(width @ ..=128)) => {
            let width = width.next_power_of_two().max(8);
            Ok((Type::integer(width), (width / 8).into()))
        }
        (_, Some(width @ (16 | 32 | 64 | 128))) => Ok((element.clone(), (width / 8).into())),
        (_, None) => Ok((element.clone(), 1)),
        _ => Err(format!("a vector and a memref lay out `{element}` differently")),
    }
}

struct Access {
    /// For a gather or a scatter, one for each lane.
    address: ValueId,
    /// The type that is moved.
    ty: Type,
    alignment: i64,
}

impl Access {
    /// `row` is the converted type of the op's vector.
    fn of(builder: &mut Builder, it: &Converting, row: &Type) -> Checked<Self> {
        let (module, base) = (builder.module(), old_type(builder, it, "base"));
        let is_scattered = module.op(it.op).operand_range("offsets").is_some();
        let descriptor = Descriptor::new(it.group(module, "base")[0], &base);
        let (position, distances) = match is_scattered {
            true => (it.group(module, "offsets"), it.group(module, "indices").first().copied()),
            false => (it.group(module, "indices"), None),
        };
        let promised = it.property(module, "alignment").and_then(|alignment| alignment.as_integer());
        let mut address = descriptor.address(builder, position);
        if is_vector(base.element()) {
            return Ok(Self { address, ty: row.clone(), alignment: promised.unwrap_or(1) });
        }
        if !is_vector(row) {
            return Err("its vector has several axes".into());
        }
        let (element, bytes) = stored(row.element())?;
        let last = axes(&base).len().checked_sub(1);
        let stride = last.map_or(Mixed::Static(1), |last| descriptor.stride(builder, last));
        match distances {
            Some(distances) => address = scattered(builder, address, &element, distances, stride),
            None if stride != Mixed::Static(1) && row.lanes() != Some(1) => {
                return Err("the last stride of its memref is not 1".into());
            }
            None => {}
        }
        Ok(Self { address, ty: row.with_element(element), alignment: promised.unwrap_or(bytes) })
    }

    fn whole(&self, builder: &Builder, it: &Converting, mut parts: OpParts) -> OpParts {
        if it.property(builder.module(), "nontemporal").is_some_and(|flag| flag.as_bits() == Some(1)) {
            parts.set("nontemporal", Attribute::unit());
        }
        parts.with("alignment", Attribute::i64(self.alignment))
    }

    /// Builds the intrinsic for the op.
    fn masked(&self, builder: &mut Builder, it: &Converting, parts: OpParts) -> Vec<ValueId> {
        let name =
            builder.module().op(it.op).name().trim_start_matches("vector.").trim_start_matches("masked");
        let is_packed = matches!(name, "expandload" | "compressstore");
        let name = format!("llvm.intr.masked.{name}");
        let alignment = Attribute::i32(self.alignment.min(1 << 30) as i32);
        builder.values(&name, if is_packed { parts } else { parts.with("alignment", alignment) })
    }
}

fn scattered(
    builder: &mut Builder,
    first: ValueId,
    element: &Type,
    mut distances: ValueId,
    stride: Mixed,
) -> ValueId {
    let ty = builder.type_of(distances);
    if stride != Mixed::Static(1) {
        let (wide, stride) = (ty.with_element(I64), builder.word(stride));
        let factors = [resized(builder, distances, &wide, "llvm.sext"), splat(builder, stride, &wide)];
        distances = builder.alike("llvm.mul", &factors);
    }
    let parts = OpParts::new([first, distances], [ty.with_element(builder.type_of(first))]);
    let parts =
        parts.with("elem_type", element.clone()).with("rawConstantIndices", Attribute::i32_array([i32::MIN]));
    builder.value("llvm.getelementptr", parts)
}

fn resized(builder: &mut Builder, row: ValueId, ty: &Type, extension: &str) -> ValueId {
    match builder.type_of(row).element().width().cmp(&ty.element().width()) {
        std::cmp::Ordering::Less => builder.convert(extension, row, ty),
        std::cmp::Ordering::Equal => row,
        std::cmp::Ordering::Greater => builder.convert("llvm.trunc", row, ty),
    }
}

pub fn load(builder: &mut Builder, it: &Converting) -> Rewritten {
    let access = Access::of(builder, it, &it.results[0])?;
    let parts = access.whole(builder, it, OpParts::new([access.address], [access.ty.clone()]));
    let row = builder.value("llvm.load", parts);
    one(resized(builder, row, &it.results[0], "llvm.zext"))
}

pub fn store(builder: &mut Builder, it: &Converting) -> Rewritten {
    let access = Access::of(builder, it, &builder.type_of(it.operands[0]))?;
    let row = resized(builder, it.operands[0], &access.ty, "llvm.zext");
    let parts = access.whole(builder, it, OpParts::new([row, access.address], []));
    Ok(Some(builder.values("llvm.store", parts)))
}

/// The access of an op whose last operands are a mask and a vector, with the two as the intrinsic takes them.
fn masked_access(builder: &mut Builder, it: &Converting) -> Checked<(Access, ValueId, ValueId)> {
    let &[mask, row] = it.operands.last_chunk().ok_or("it has no mask")?;
    let access = Access::of(builder, it, &builder.type_of(row))?;
    let row = resized(builder, row, &access.ty, "llvm.zext");
    Ok((access, mask, row))
}

pub fn masked_load(builder: &mut Builder, it: &Converting) -> Rewritten {
    let (access, mask, others) = masked_access(builder, it)?;
    let row =
        access.masked(builder, it, OpParts::new([access.address, mask, others], [access.ty.clone()]))[0];
    one(resized(builder, row, &it.results[0], "llvm.zext"))
}

pub fn masked_store(builder: &mut Builder, it: &Converting) -> Rewritten {
    let (access, mask, row) = masked_access(builder, it)?;
    Ok(Some(access.masked(builder, it, OpParts::new([row, access.address, mask], []))))
}

pub fn type_cast(builder: &mut Builder, it: &Converting) -> Rewritten {
    let (from, to) = (old_type(builder, it, "memref"), old_type(builder, it, "result"));
    if axes(from.element()).is_empty() != axes(to.element()).is_empty() {
        // LLVM pads a row to a power of two.
        let (outer, length) = split_rows(&Type::vector_of([shape(&to), shape(to.element())].concat(), I64));
        let is_dense = (length as u64).is_power_of_two() || outer.iter().all(|&size| size == 1);
        let element = from.element().element();
        if !is_dense || stored(element)?.0.width() != element.width() {
            return Err(format!("`{from}` and `{to}` lay out their lanes differently"));
        }
    }
    let source = Descriptor::new(it.operands[0], &from);
    let (allocated, aligned) = (source.allocated(builder), source.aligned(builder));
    let view =
        View::contiguous(builder, allocated, aligned, shape(&to).into_iter().map(Mixed::Static).collect());
    one(view.pack(builder, &to))
}
