//! Spells out the larger ops of `memref` with the smaller ones.

use egret_ir::{Builder, Diagnostic, Module, OpId, OpParts, Order, Step, Type, ValueId};
use egret_passes::{Pass, Scope};

use super::layout::{Extent, strides_of};
use super::numbers::INDICES;
use super::view::metadata_types;
use super::{Axes, Window, dropped_axes, has_identity_layout, reassociation};
use crate::build::{Build, Mixed};

pub fn passes() -> [Pass; 3] {
    [
        Pass::new(
            "expand-strided-metadata",
            Scope::Function,
            "Computes the offset, sizes and strides of each view, and makes it a `memref.reinterpret_cast`.",
            |module, _| replace(module, spell_out_view),
        ),
        Pass::new(
            "memref-expand",
            Scope::Function,
            "Makes a `memref.reshape` to a known rank a `memref.reinterpret_cast`.",
            |module, _| replace(module, spell_out_reshape),
        ),
        Pass::new(
            "expand-realloc",
            Scope::Function,
            "Makes a `memref.realloc` an allocation and a copy.",
            |module, context| {
                let frees = context.flag("emit-deallocs");
                replace(module, |builder, id| spell_out_realloc(builder, id, frees))
            },
        )
        .flag("emit-deallocs", true, "Free the old buffer."),
    ]
}

fn replace(
    module: &mut Module,
    expand: impl Fn(&mut Builder, OpId) -> Option<ValueId>,
) -> Result<(), Diagnostic> {
    let step = |builder: &mut Builder, id| {
        Ok(expand(builder, id).map_or(Step::Keep, |value| Step::Replace(vec![value])))
    };
    module.rewrite(module.root(), Order::OuterFirst, step).map(drop)
}

/// `computed`, with the numbers that a type states in place of its members.
fn preferring(stated: Vec<Extent>, computed: impl IntoIterator<Item = Mixed>) -> Vec<Mixed> {
    stated
        .into_iter()
        .zip(computed)
        .map(|(stated, computed)| stated.map_or(computed, Mixed::Static))
        .collect()
}

impl Window {
    fn with_numbers_of(self, ty: &Type) -> Self {
        let layout = strides_of(ty).expect("a view has strides");
        Self {
            offsets: preferring(vec![layout.offset], self.offsets),
            sizes: preferring(ty.sizes(), self.sizes),
            strides: preferring(layout.strides, self.strides),
        }
    }

    fn reinterpret(self, builder: &mut Builder, buffer: ValueId, ty: &Type) -> ValueId {
        builder.value("memref.reinterpret_cast", self.with_numbers_of(ty).parts(buffer, ty.clone()))
    }
}

/// The buffer of a view, and where the view lies in it.
fn take_apart(builder: &mut Builder, view: ValueId) -> (ValueId, Window) {
    let (ty, module) = (builder.type_of(view), builder.module());
    // What this pass made of an earlier view need not be taken apart again.
    if let Some(made) = module.defining_op(view).filter(|op| op.name() == "memref.reinterpret_cast") {
        return (made.operands()[0], Window::of(made));
    }
    let parts = builder.values("memref.extract_strided_metadata", OpParts::new([view], metadata_types(&ty)));
    let numbers: Vec<Mixed> = parts[1..].iter().copied().map(Mixed::Dynamic).collect();
    let (sizes, strides) = numbers[1..].split_at(ty.sizes().len());
    let window = Window { offsets: vec![numbers[0]], sizes: sizes.to_vec(), strides: strides.to_vec() };
    (parts[0], window.with_numbers_of(&ty))
}

fn spell_out_view(builder: &mut Builder, id: OpId) -> Option<ValueId> {
    let op = builder.module().op(id);
    let change: fn(&mut Builder, OpId, Axes) -> Axes = match op.name() {
        "memref.subview" => subview,
        "memref.expand_shape" => expanded,
        "memref.collapse_shape" => collapsed,
        _ => return None,
    };
    let (source, ty) = (op.operands()[0], op.result_type(0).clone());
    // A `reinterpret_cast` cannot state a negative offset.
    (strides_of(&ty)?.offset.unwrap_or(0) >= 0).then_some(())?;
    let (buffer, Window { offsets, sizes, strides }) = take_apart(builder, source);
    let Axes { mut offset, sizes, strides } =
        change(builder, id, Axes { offset: offsets[0], sizes, strides });
    if let Mixed::Static(negative @ ..0) = offset {
        offset = Mixed::Dynamic(builder.index(negative));
    }
    Some(Window { offsets: vec![offset], sizes, strides }.reinterpret(builder, buffer, &ty))
}

fn subview(builder: &mut Builder, id: OpId, whole: Axes) -> Axes {
    let op = builder.module().op(id);
    let (Window { offsets, sizes, strides }, dropped) = (Window::of(op), dropped_axes(op));
    INDICES.subview(builder, whole, [offsets, sizes, strides], &dropped)
}

fn expanded(builder: &mut Builder, id: OpId, whole: Axes) -> Axes {
    let op = builder.module().op(id);
    let (groups, is_packed) = (reassociation(op), has_identity_layout(op.result_type(0)));
    let sizes = Mixed::list(op, "static_output_shape", "output_shape");
    INDICES.expanded(builder, whole, sizes, &groups, is_packed)
}

fn collapsed(builder: &mut Builder, id: OpId, whole: Axes) -> Axes {
    let op = builder.module().op(id);
    let (groups, is_packed) = (reassociation(op), has_identity_layout(op.result_type(0)));
    INDICES.collapsed(builder, whole, &groups, is_packed)
}

fn spell_out_reshape(builder: &mut Builder, id: OpId) -> Option<ValueId> {
    let op = Some(builder.module().op(id)).filter(|op| op.name() == "memref.reshape")?;
    let (source, shape, ty) = (op.operands()[0], op.operands()[1], op.result_type(0).clone());
    ty.rank()?;
    let size = |(stated, axis): (Extent, i64)| {
        stated.map(Mixed::Static).unwrap_or_else(|| {
            let axis = builder.index(axis);
            let size = builder.load(shape, &[axis]);
            Mixed::Dynamic(match builder.type_of(size) {
                Type::Index => size,
                _ => builder.convert("arith.index_cast", size, &Type::Index),
            })
        })
    };
    let sizes: Vec<Mixed> = ty.sizes().into_iter().zip(0..).map(size).collect();
    let strides = super::row_major_strides(builder, &sizes);
    Some(Window { offsets: vec![Mixed::Static(0)], sizes, strides }.reinterpret(builder, source, &ty))
}

fn spell_out_realloc(builder: &mut Builder, id: OpId, frees: bool) -> Option<ValueId> {
    let op = Some(builder.module().op(id)).filter(|op| op.name() == "memref.realloc")?;
    let (old, length) = (op.operands()[0], op.operands()[1..].to_vec());
    let mut parts = OpParts::grouped(&[&length, &[]], [op.result_type(0).clone()]);
    op.property("alignment").into_iter().for_each(|alignment| parts.set("alignment", alignment.clone()));
    let new = builder.value("memref.alloc", parts);
    let kept = match [old, new].map(|buffer| builder.size(buffer, 0)) {
        [Mixed::Static(old), Mixed::Static(new)] => Mixed::Static(old.min(new)),
        lengths => {
            let lengths = lengths.map(|length| builder.mixed(length));
            Mixed::Dynamic(builder.alike("arith.minui", &lengths))
        }
    };
    let window =
        Window { offsets: vec![Mixed::Static(0)], sizes: vec![kept], strides: vec![Mixed::Static(1)] };
    let starts = [old, new].map(|buffer| {
        let ty = window.type_in(&builder.type_of(buffer)).expect("a memref without a layout has strides");
        builder.value("memref.subview", window.parts(buffer, ty))
    });
    builder.op("memref.copy", OpParts::new(starts, []));
    if frees {
        builder.op("memref.dealloc", OpParts::new([old], []));
    }
    Some(new)
}
