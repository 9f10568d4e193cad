//! Makes an access through a view an access to what is viewed, and a window on a window one window.

use std::convert::Infallible;

use egret_ir::{
    AffineExpr, AffineMap, AffineOp, Builder, Module, Op, OpId, OpParts, Order, Step, Traits, Type, ValueId,
};
use egret_passes::{Pass, Scope, remove_unused};

use super::fold::window_as;
use super::numbers::{product, sum};
use super::{Window, dropped_axes, permutation, reassociation};
use crate::affine::{Access, Applied};
use crate::build::{Build, Mixed};

/// Each access but those of `affine`, with the group of its memref.
pub const ACCESSES: [(&str, &str); 9] = [
    ("memref.load", "memref"),
    ("memref.store", "memref"),
    ("memref.prefetch", "memref"),
    ("memref.atomic_rmw", "memref"),
    ("memref.generic_atomic_rmw", "memref"),
    ("vector.load", "base"),
    ("vector.store", "base"),
    ("vector.maskedload", "base"),
    ("vector.maskedstore", "base"),
];

const VIEWS: [&str; 4] =
    ["memref.subview", "memref.expand_shape", "memref.collapse_shape", "memref.transpose"];

/// So many views are looked through for one access, which bounds its subscripts.
const MAX_VIEWS: usize = 8;

pub fn pass() -> Pass {
    let summary = "Makes loads and stores go to what a view is of, and joins windows on windows.";
    Pass::new("fold-memref-alias-ops", Scope::Function, summary, |module, _| {
        run(module);
        Ok(())
    })
}

fn run(module: &mut Module) {
    let first_new_value = module.value_count();
    let Ok(_) = module.rewrite::<Infallible>(module.root(), Order::OuterFirst, |builder, id| {
        if let Some(joined) = joined_window(builder, id) {
            return Ok(Step::Replace(vec![joined]));
        }
        let count = (0..MAX_VIEWS).map_while(|_| look_through(builder, id)).count();
        Ok(if count > 0 { Step::Changed } else { Step::Keep })
    });
    let is_new = |op: Op| op.results().first().is_some_and(|result| result.index() >= first_new_value);
    remove_unused(module, |op| {
        VIEWS.contains(&op.name()) || is_new(op) && op.traits().contains(Traits::NO_MEMORY_EFFECT)
    });
}

fn joined_window(builder: &mut Builder, id: OpId) -> Option<ValueId> {
    let is_window = |op: &Op| op.name() == "memref.subview";
    let inner = Some(builder.module().op(id)).filter(is_window)?;
    let outer =
        inner.module().defining_op(inner.operands()[0]).filter(|op| is_window(op) && op.id() != id)?;
    let (source, ty) = (outer.operands()[0], inner.result_type(0).clone());
    let (mut window, mut dropped) = (Window::of(outer), dropped_axes(outer));
    let (own, own_dropped) = (Window::of(inner), dropped_axes(inner));
    let kept: Vec<usize> = (0..dropped.len()).filter(|&axis| !dropped[axis]).collect();
    for (own_axis, axis) in kept.into_iter().enumerate() {
        let skipped = product(builder, own.offsets[own_axis], window.strides[axis]);
        window.offsets[axis] = sum(builder, window.offsets[axis], skipped);
        window.strides[axis] = product(builder, window.strides[axis], own.strides[own_axis]);
        (window.sizes[axis], dropped[axis]) = (own.sizes[own_axis], own_dropped[own_axis]);
    }
    window_as(builder, source, &window, &dropped, &ty)
}

/// The operands of subscripts that are being rewritten.
struct Inputs {
    dimensions: Vec<ValueId>,
    symbols: Vec<ValueId>,
}

impl Inputs {
    /// An offset may vary with a loop, so it is a dimension.
    fn term(&mut self, value: Mixed) -> AffineExpr {
        let Mixed::Dynamic(value) = value else { return self.factor(value) };
        self.dimensions.push(value);
        AffineExpr::Dimension(self.dimensions.len() - 1)
    }

    fn factor(&mut self, value: Mixed) -> AffineExpr {
        match value {
            Mixed::Static(number) => number.into(),
            Mixed::Dynamic(value) => {
                self.symbols.push(value);
                AffineExpr::Symbol(self.symbols.len() - 1)
            }
        }
    }
}

/// The subscripts, in the source of `view`, of the element at `at` in its result.
fn in_source(builder: &mut Builder, view: OpId, at: &Applied) -> Option<Applied> {
    let (op, own) = (builder.module().op(view), &at.map.results);
    let mut inputs = Inputs { dimensions: at.dimensions().to_vec(), symbols: at.symbols().to_vec() };
    let mut results = vec![AffineExpr::from(0); op.operand_type(0).sizes().len()];
    match op.name() {
        "memref.subview" => {
            let (window, mut own) = (Window::of(op), own.iter().cloned());
            for (axis, is_dropped) in dropped_axes(op).into_iter().enumerate() {
                let step =
                    if is_dropped { 0.into() } else { own.next()? * inputs.factor(window.strides[axis]) };
                results[axis] = step + inputs.term(window.offsets[axis]);
            }
        }
        "memref.transpose" => {
            permutation(op)?.into_iter().zip(own).for_each(|(axis, own)| results[axis] = own.clone());
        }
        "memref.expand_shape" => {
            let sizes = Mixed::list(op, "static_output_shape", "output_shape");
            for (result, group) in results.iter_mut().zip(reassociation(op)) {
                let add =
                    |sum: AffineExpr, &axis: &usize| sum * inputs.factor(sizes[axis]) + own[axis].clone();
                *result = group[1..].iter().fold(own[group[0]].clone(), add);
            }
        }
        _ => {
            let source = op.operands()[0];
            // Nothing divides by the size of an empty axis.
            (!op.operand_type(0).sizes().contains(&Some(0))).then_some(())?;
            for (group, mut rest) in reassociation(op).into_iter().zip(own.iter().cloned()) {
                for &axis in group[1..].iter().rev() {
                    let size = inputs.factor(builder.size(source, axis));
                    results[axis] = AffineExpr::binary(AffineOp::Mod, rest.clone(), size.clone());
                    rest = AffineExpr::binary(AffineOp::FloorDiv, rest, size);
                }
                results[group[0]] = rest;
            }
        }
    }
    let map = AffineMap::new(inputs.dimensions.len(), inputs.symbols.len(), results);
    Some(Applied::new(map, &[inputs.dimensions, inputs.symbols].concat()))
}

/// Whether a vector lies along the same axes, and in the same steps, in the source of `view`.
fn keeps_rows(access: Op, view: Op) -> bool {
    let module = access.module();
    let types = module.types_of(access.operands()).chain(module.types_of(access.results()));
    let rank = types.filter(|ty| matches!(ty, Type::Vector(_))).filter_map(Type::rank).max().unwrap_or(0);
    view.name() == "memref.subview" && {
        let axes = dropped_axes(view).into_iter().zip(Window::of(view).strides);
        axes.rev().take(rank).all(|axis| axis == (false, Mixed::Static(1)))
    }
}

/// Takes one view from between an access and its buffer.
fn look_through(builder: &mut Builder, id: OpId) -> Option<()> {
    let op = builder.module().op(id);
    let affine = Access::of(op).filter(|access| !access.is_vector);
    let group = ACCESSES.iter().find(|it| it.0 == op.name()).map(|it| it.1);
    let group = group.or(affine.as_ref().map(|_| "memref"))?;
    let view = op.module().defining_op(op.value(group)).filter(|view| VIEWS.contains(&view.name()))?;
    (group != "base" || keeps_rows(op, view)).then_some(())?;
    let (source, view, before) = (view.operands()[0], view.id(), op.parts());
    let (position, indices) = (op.operand_range(group)?.start, op.operand_range("indices")?);
    let is_affine = affine.is_some();
    let at = affine.map_or_else(|| Applied::identity(op.group("indices")), |access| access.subscripts);
    let at = in_source(builder, view, &at)?;
    let mut after = OpParts::new(before.operands.iter().copied(), []);
    after.operands[position] = source;
    if is_affine {
        after.operands.splice(indices, at.operands);
        after.set("map", at.map.into());
    } else {
        after.operands.splice(indices, at.expand(builder));
    }
    let module = builder.module_mut();
    let mut become_valid = |parts: &OpParts| {
        module.set_operands(id, &parts.operands);
        parts.get("map").into_iter().for_each(|map| module.set_property(id, "map", Some(map.clone())));
        module.op(id).check().is_ok()
    };
    // The numbers of a view may be no valid operands of an affine op.
    let is_valid = become_valid(&after);
    if !is_valid {
        become_valid(&before);
    }
    is_valid.then_some(())
}
