//! The folders of the memref ops.

use egret_ir::{Builder, Module, Op, OpId, Step, Type, ValueId};

use super::layout::{missing_axes, view_of};
use super::numbers::known;
use super::view::can_cast;
use super::{Window, dropped_axes, has_identity_layout, permutation, rank_reduced_type, reassociation};
use crate::build::{Build, Mixed};
use crate::folders::{Folders, becomes};
use crate::support::{SEGMENTS, sizes};

const CAST: &str = "memref.cast";

pub const FOLDERS: Folders = &[
    ("memref.alloc", &[constant_sizes]),
    ("memref.alloca", &[constant_sizes]),
    (CAST, &[same_type, past_casts]),
    ("memref.memory_space_cast", &[same_type]),
    ("memref.dim", &[known_size, past_casts]),
    ("memref.rank", &[known_rank, past_casts]),
    ("memref.load", &[past_casts]),
    ("memref.store", &[past_casts]),
    ("memref.prefetch", &[past_casts]),
    ("memref.atomic_rmw", &[past_casts]),
    ("memref.dealloc", &[past_casts]),
    ("memref.copy", &[idle_copy, past_casts]),
    ("memref.subview", &[whole_window, better_known_window]),
    ("memref.reinterpret_cast", &[past_views]),
    ("memref.expand_shape", &[unmoved]),
    ("memref.collapse_shape", &[unmoved, undone_expansion]),
    ("memref.transpose", &[unmoved]),
];

/// The ranked memref that `value` is a cast of.
fn before_cast(module: &Module, value: ValueId) -> Option<ValueId> {
    let cast = module.defining_op(value).filter(|op| op.name() == CAST)?;
    cast.operand_type(0).rank().map(|_| module.resolved(cast.operands()[0]))
}

fn cast(builder: &mut Builder, value: ValueId, ty: &Type) -> ValueId {
    if builder.type_of(value) == *ty { value } else { builder.convert(CAST, value, ty) }
}

fn same_type(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let source = op.operands()[0];
    let mut earlier = [source].into_iter().chain(before_cast(op.module(), source));
    becomes(earlier.find(|&value| op.module().type_of(value) == op.result_type(0))?)
}

/// For the ops that do the same whatever the type of their memref says, as long as they stay valid.
fn past_casts(builder: &mut Builder, id: OpId) -> Option<Step> {
    let module = builder.module_mut();
    let has_changed = ["memref", "source", "target"].map(|group| {
        let position = module.op(id).operand_range(group)?.start;
        let old = module.op(id).operands()[position];
        module.set_operand(id, position, before_cast(module, old)?);
        let is_valid = module.op(id).check().is_ok();
        if !is_valid {
            module.set_operand(id, position, old);
        }
        is_valid.then_some(Step::Changed)
    });
    has_changed.into_iter().flatten().next()
}

/// The sizes of the result of an op that has an operand in `group` for each that its type leaves open.
fn given_sizes(op: Op, group: &str) -> Vec<Mixed> {
    let mut dynamic = op.group(group).iter().copied().map(Mixed::Dynamic);
    op.result_type(0)
        .sizes()
        .into_iter()
        .filter_map(|it| it.map(Mixed::Static).or_else(|| dynamic.next()))
        .collect()
}

fn constant_sizes(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = Some(builder.module().op(id)).filter(|op| has_identity_layout(op.result_type(0)))?;
    let all: Vec<Mixed> =
        given_sizes(op, "dynamicSizes").into_iter().map(|it| known(op.module(), it)).collect();
    let (dynamic, old) = (Mixed::split(&all).1, op.result_type(0).clone());
    (dynamic.len() < op.operands().len()).then_some(())?;
    let ty = view_of(&old, all.iter().map(|size| size.number()), None);
    can_cast(&ty, &old).then_some(())?;
    let mut parts = op.parts().with(SEGMENTS, sizes([&dynamic, &Vec::new()]));
    (parts.operands, parts.results) = (dynamic, vec![ty]);
    let name = op.name().to_owned();
    let buffer = builder.value(&name, parts);
    becomes(cast(builder, buffer, &old))
}

fn known_rank(builder: &mut Builder, id: OpId) -> Option<Step> {
    let rank = builder.module().op(id).operand_type(0).rank()?;
    becomes(builder.index(rank as i64))
}

fn known_size(builder: &mut Builder, id: OpId) -> Option<Step> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let axis = usize::try_from(module.constant_integer(op.operands()[1])?).ok()?;
    if let Some(size) = *op.operand_type(0).sizes().get(axis)? {
        return becomes(builder.index(size));
    }
    let maker = module.defining_op(op.operands()[0])?;
    let all = match maker.name() {
        "memref.alloc" | "memref.alloca" => given_sizes(maker, "dynamicSizes"),
        "memref.realloc" => given_sizes(maker, "dynamicResultSize"),
        "memref.view" => given_sizes(maker, "sizes"),
        "memref.expand_shape" => Mixed::list(maker, "static_output_shape", "output_shape"),
        "memref.reinterpret_cast" => Window::of(maker).sizes,
        "memref.subview" => {
            let axes = Window::of(maker).sizes.into_iter().zip(dropped_axes(maker));
            axes.filter(|(_, is_dropped)| !is_dropped).map(|(size, _)| size).collect()
        }
        _ => return None,
    };
    becomes(builder.mixed(*all.get(axis)?))
}

fn idle_copy(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let is_empty = |side| op.operand_type(side).sizes().contains(&Some(0));
    (op.operands()[0] == op.operands()[1] || is_empty(0) || is_empty(1)).then_some(Step::ERASE)
}

/// The `memref.subview` of `source` without the axes `dropped`, cast to `ty`. Builds nothing if that is invalid.
pub fn window_as(
    builder: &mut Builder,
    source: ValueId,
    window: &Window,
    dropped: &[bool],
    ty: &Type,
) -> Option<ValueId> {
    let whole = builder.type_of(source);
    let full = window.type_in(&whole)?;
    let own = rank_reduced_type(&full, dropped)?;
    let is_valid = window.axis_outside(&whole).is_none()
        && window.offsets.iter().all(|offset| offset.number().unwrap_or(0) >= 0)
        && missing_axes(&full, &own).is_some()
        && can_cast(&own, ty);
    let view = is_valid.then(|| builder.value("memref.subview", window.parts(source, own)))?;
    Some(cast(builder, view, ty))
}

fn whole_window(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let (Window { offsets, sizes, strides }, from, to) =
        (Window::of(op), op.operand_type(0), op.result_type(0));
    let is_whole = offsets.iter().all(|&offset| offset == Mixed::Static(0))
        && strides.iter().all(|&stride| stride == Mixed::Static(1))
        && sizes.iter().zip(from.sizes()).all(|(size, own)| own.is_some() && size.number() == own);
    let (source, ty) = (is_whole && can_cast(from, to)).then(|| (op.operands()[0], to.clone()))?;
    becomes(cast(builder, source, &ty))
}

/// Takes constants into the lists, and looks past a cast that forgets something about the source.
fn better_known_window(builder: &mut Builder, id: OpId) -> Option<Step> {
    let (module, op) = (builder.module(), builder.module().op(id));
    let (old, given) = (Window::of(op), op.operands()[0]);
    let [offsets, sizes, strides] = [&old.offsets, &old.sizes, &old.strides]
        .map(|list| list.iter().map(|&it| known(module, it)).collect());
    let window = Window { offsets, sizes, strides };
    let says_as_much = |&earlier: &ValueId| {
        let mut axes = module.type_of(earlier).sizes().into_iter().zip(op.operand_type(0).sizes());
        axes.all(|(earlier, later)| earlier.is_some() || later.is_none())
    };
    let source = before_cast(module, given).filter(says_as_much).unwrap_or(given);
    (source != given || window != old).then_some(())?;
    let (dropped, ty) = (dropped_axes(op), op.result_type(0).clone());
    becomes(window_as(builder, source, &window, &dropped, &ty)?)
}

/// A `reinterpret_cast` uses only the buffer of its source, which these views pass on.
fn past_views(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let view = op.module().defining_op(op.operands()[0])?;
    [CAST, "memref.reinterpret_cast", "memref.subview"].contains(&view.name()).then_some(())?;
    let mut parts = op.parts();
    parts.operands[0] = view.operands()[0];
    becomes(builder.value("memref.reinterpret_cast", parts))
}

/// For the ops that regroup or reorder axes, if each axis stays as it is.
fn unmoved(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let is_idle = op.operand_type(0) == op.result_type(0) && permutation(op).is_none_or(|it| it.is_sorted());
    is_idle.then(|| becomes(op.operands()[0]))?
}

fn undone_expansion(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let first = op.module().defining_op(op.operands()[0]).filter(|it| it.name() == "memref.expand_shape")?;
    let is_undone = reassociation(first) == reassociation(op) && first.operand_type(0) == op.result_type(0);
    is_undone.then(|| becomes(first.operands()[0]))?
}
