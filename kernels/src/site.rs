//! Reads a structured op as a [`Nest`], and builds what a call of its kernel needs.

use egret_dialects::internals::Mixed::Static;
use egret_dialects::internals::{Build, Mixed, Structured};
use egret_ir::{AffineExpr, AffineMap, AffineOp, Builder, Module, Type, ValueId};

use crate::body::{Body, Leaf, is_lane};
use crate::guard::{Guard, Layout};
use crate::index::Arithmetic;
use crate::nest::{Loop, Nest};
use crate::splats::Splats;

/// An op with fewer iterations is not worth a call.
const MIN_POINTS: i64 = 16;
/// Planning and the guard take quadratic time in these.
const MAX_LOOPS: usize = 16;
const MAX_OPERANDS: usize = 64;

pub struct Site {
    pub nest: Nest,
    /// For [`Nest::parameters`].
    pub arguments: Vec<ValueId>,
    /// The number of iterations.
    pub points: Mixed,
    /// When the kernel may be called; `None` is always.
    pub condition: Option<ValueId>,
}

/// An index as a factor for each counter, and then a constant.
type Linear = Vec<i64>;

pub fn linear(index: &AffineExpr, loops: usize) -> Option<Linear> {
    let unit = |place: usize, value: i64| (0..=loops).map(|at| if at == place { value } else { 0 }).collect();
    let scaled = |index, factor: i64| linear(index, loops)?.iter().map(|it| it.checked_mul(factor)).collect();
    match index {
        AffineExpr::Dimension(axis) => Some(unit(*axis, 1)),
        AffineExpr::Constant(number) => Some(unit(loops, *number)),
        AffineExpr::Binary(AffineOp::Add, pair) => {
            let (left, right) = (linear(&pair[0], loops)?, linear(&pair[1], loops)?);
            left.into_iter().zip(right).map(|(a, b)| a.checked_add(b)).collect()
        }
        AffineExpr::Binary(AffineOp::Mul, pair) => match pair[1].as_constant() {
            Some(factor) => scaled(&pair[0], factor),
            None => scaled(&pair[1], pair[0].as_constant()?),
        },
        _ => None,
    }
}

/// The loops that move through an output, if each has an axis of its own.
pub fn written_along(map: &AffineMap) -> Option<Vec<usize>> {
    let moving = map.results.iter().filter(|index| index.as_constant().is_none());
    let mut loops: Vec<usize> = moving.map(AffineExpr::as_dimension).collect::<Option<_>>()?;
    loops.sort_unstable();
    loops.dedup();
    Some(loops)
}

/// A memref, and how the loops index it.
type Buffer<'a> = (ValueId, &'a AffineMap);

/// The outputs and then the other memrefs that are read, and for each operand its place among them.
fn buffers<'a>(module: &Module, view: &'a Structured) -> (Vec<Buffer<'a>>, Vec<Option<usize>>) {
    let operands: Vec<Buffer> = view.operands().into_iter().zip(&view.maps).collect();
    let mut buffers = operands[view.inputs.len()..].to_vec();
    let place = |(position, (operand, is_used)): (usize, (Buffer<'a>, bool))| {
        if let Some(output) = position.checked_sub(view.inputs.len()) {
            return Some(output);
        }
        (is_used && matches!(module.type_of(operand.0), Type::MemRef(_))).then(|| {
            buffers.iter().position(|known| *known == operand).unwrap_or_else(|| {
                buffers.push(operand);
                buffers.len() - 1
            })
        })
    };
    let places = operands.iter().copied().zip(view.used_elements(module)).enumerate().map(place).collect();
    (buffers, places)
}

impl Site {
    /// `None` if no kernel can do the op. Then it may have built ops that have no effect.
    pub fn read(builder: &mut Builder, view: &Structured, splats: &Splats, fast_math: bool) -> Option<Self> {
        let (shaped, view) = (view, &splats.as_scalars(builder, view));
        let (module, depth) = (builder.module(), view.iterators.len());
        let known = shaped.static_ranges(module).into_iter().try_fold(1_i64, |all, it| all.checked_mul(it?));
        (depth <= MAX_LOOPS && view.maps.len() <= MAX_OPERANDS && known.is_none_or(|it| it >= MIN_POINTS))
            .then_some(())?;
        let (buffers, places) = buffers(module, view);
        let outputs = &buffers[..view.outputs.len()];
        let parallel = written_along(outputs.first()?.1)?;
        outputs.iter().all(|output| written_along(output.1).as_ref() == Some(&parallel)).then_some(())?;
        let element = |buffer: &Buffer| Some(module.type_of(buffer.0).element().clone()).filter(is_lane);
        let elements: Vec<Type> = buffers.iter().map(element).collect::<Option<_>>()?;
        let indices = |buffer: &Buffer| buffer.1.results.iter().map(|index| linear(index, depth)).collect();
        let indices: Vec<Vec<Linear>> = buffers.iter().map(indices).collect::<Option<_>>()?;
        let (mut body, scalars) = Body::read(module, view, &places, fast_math)?;
        body.narrow(&elements);

        let counts: Vec<_> =
            shaped.loop_axes().into_iter().map(|(of, axis)| builder.size(of, axis)).collect();
        let mut guard = Guard::default();
        let layouts: Vec<Layout> = buffers
            .iter()
            .map(|buffer| Layout::read(builder, buffer.0, &mut guard))
            .collect::<Option<_>>()?;
        counts.iter().try_for_each(|&count| guard.require_less(builder, Static(0), count))?;
        guard.require_apart(builder, &layouts, outputs.len())?;

        // How far the term at `place` of each index moves through each buffer.
        let distances = |builder: &mut Builder, place: usize| -> Vec<Mixed> {
            let one = |(layout, indices): (&Layout, &Vec<Linear>)| {
                let terms = indices.iter().zip(&layout.strides);
                terms.fold(Static(0), |sum, (index, &stride)| {
                    builder.stepped(sum, Static(index[place]), stride)
                })
            };
            layouts.iter().zip(&indices).map(one).collect()
        };
        let mut arguments = Vec::new();
        for (layout, shift) in layouts.iter().zip(distances(builder, depth)) {
            let origin = builder.sum(layout.offset, shift);
            arguments.extend([layout.flatten(builder), builder.mixed(origin)]);
        }
        let one = |axis: usize| Loop {
            count: counts[axis],
            strides: distances(builder, axis),
            is_reduction: !parallel.contains(&axis),
            counter: Some(axis).filter(|&axis| body.reads(Leaf::Counter(axis))),
        };
        let loops = (0..depth).map(one).collect();
        let mut pass = |number: Mixed| {
            arguments.extend(if let Mixed::Dynamic(value) = number { Some(value) } else { None });
            number.number()
        };
        let shadow = |Loop { count, strides, is_reduction, counter }: Loop<Mixed>| Loop {
            count: pass(count),
            strides: strides.into_iter().map(&mut pass).collect(),
            is_reduction,
            counter,
        };
        let loops = simplified(builder, loops, elements.len()).into_iter().map(shadow).collect();
        arguments.extend(scalars);
        let points = counts.iter().fold(Static(1), |all, &count| builder.product(all, count));
        Some(Self { nest: Nest { loops, elements, body }, arguments, points, condition: guard.condition })
    }
}

/// Puts the reductions last, drops loops of one trip, and joins those that go on where the next one ends.
fn simplified(builder: &mut Builder, mut loops: Vec<Loop<Mixed>>, buffers: usize) -> Vec<Loop<Mixed>> {
    loops.retain(|it| it.count != Static(1) || it.counter.is_some());
    loops.sort_by_key(|it| it.is_reduction);
    loops.dedup_by(|inner, outer| {
        let span = |stride: &Mixed| stride.number()?.checked_mul(inner.count.number()?).map(Static);
        let joins = inner.is_reduction == outer.is_reduction
            && inner.counter.or(outer.counter).is_none()
            && inner.strides.iter().zip(&outer.strides).all(|(inner, &outer)| span(inner) == Some(outer));
        if joins {
            *outer = Loop { count: builder.product(outer.count, inner.count), ..inner.clone() };
        }
        joins
    });
    if loops.first().is_none_or(|first| first.is_reduction) {
        let strides = vec![Static(0); buffers];
        loops.insert(0, Loop { count: Static(1), strides, is_reduction: false, counter: None });
    }
    loops
}
