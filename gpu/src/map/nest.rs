//! What a kernel computes: loops that step through flat buffers, and the bodies of one or more structured ops.

use std::cmp::Reverse;

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::memref::row_major_strides;
use egret_dialects::internals::{Applied, Build, Mixed, Structured};
use egret_ir::{AffineMap, Builder, Module, OpId, Type, ValueId};
use egret_kernels::internals::{GUESSED_COUNT, linear, written_along};

use super::Mapper;
use super::launch::{LANES, has_vectors, load, store};
use super::stage::{Elements, Source, Stage, counters_of, read_by_body};
use crate::classes::Facts;
use crate::layout::{Layout, is_memref, is_row_major};
use crate::numbers::{Arithmetic, FALSE, Numbers, TRUE, Truth};

/// A memref, and one way in which the loops index it.
pub struct Buffer {
    pub layout: Layout,
    pub map: AffineMap,
    pub element: Type,
    pub flat: ValueId,
    pub is_loaded: bool,
    pub is_stored: bool,
    /// The place of the first element. `None` if the map is not linear, so that strides say nothing.
    pub origin: Option<Mixed>,
    is_aligned: bool,
}

/// A loop from 0 in steps of 1.
#[derive(Clone)]
pub struct Loop {
    pub count: Mixed,
    /// For each buffer, how many elements one trip moves on.
    pub strides: Vec<Mixed>,
    /// The likely magnitudes of those.
    pub paces: Vec<i64>,
    /// Its position among the op's own loops, if its counter is needed.
    pub counter: Option<usize>,
}

/// An iteration.
#[derive(Clone)]
pub struct Point {
    /// For each buffer.
    pub places: Vec<Mixed>,
    /// For each of the op's own loops.
    pub counters: Vec<Mixed>,
}

pub struct Nest {
    pub buffers: Vec<Buffer>,
    pub stages: Vec<Stage>,
    /// The memrefs that the bodies read by themselves.
    pub gathered: Vec<Layout>,
    pub own_loops: Vec<Loop>,
    /// The last moves least in the output. Loops that continue one another are joined, here and below.
    pub parallel: Vec<Loop>,
    /// In the order in which they run.
    pub reductions: Vec<Loop>,
}

pub fn likely_volume(loops: &[Loop]) -> i64 {
    loops.iter().fold(1, |all, it| all.saturating_mul(it.count.number().unwrap_or(GUESSED_COUNT)))
}

pub fn volume(builder: &mut Builder, loops: &[Loop]) -> Mixed {
    builder.volume(loops.iter().map(|it| it.count))
}

impl Point {
    /// Where `loops` lead from here by their trip `index`.
    pub fn advanced(&self, builder: &mut Builder, loops: &[Loop], index: Mixed) -> Self {
        let (counts, mut next) = (loops.iter().map(|it| it.count).collect::<Vec<_>>(), self.clone());
        for (it, trips) in loops.iter().zip(builder.digits(index, &counts)) {
            for (place, &stride) in next.places.iter_mut().zip(&it.strides) {
                *place = builder.stepped(*place, trips, stride);
            }
            if let Some(axis) = it.counter {
                next.counters[axis] = builder.sum(next.counters[axis], trips);
            }
        }
        next
    }
}

impl Buffer {
    fn read(
        builder: &mut Builder,
        (memref, map): (ValueId, &AffineMap),
        counts: &[Mixed],
        mapper: &Mapper,
    ) -> Self {
        let (mut layout, ty) = (Layout::read(builder, memref), builder.type_of(memref));
        let flat = layout.flatten(builder);
        // An axis has the size of its loop. Saying so shows which loops continue one another.
        if is_row_major(&ty) {
            let size = |(index, &size): (&egret_ir::AffineExpr, &Mixed)| match (index.as_dimension(), size) {
                (Some(axis), Dynamic(_)) => counts[axis],
                _ => size,
            };
            let sizes: Vec<Mixed> = map.results.iter().zip(&layout.sizes).map(size).collect();
            layout.strides = row_major_strides(builder, &sizes);
        }
        let is_aligned = !mapper.classes.facts(memref).contains(Facts::SHIFTED);
        let (map, element) = (map.clone(), ty.element().clone());
        Self { layout, map, element, flat, is_loaded: false, is_stored: false, origin: None, is_aligned }
    }

    /// Adds its stride to each of the op's `loops`.
    fn walk(&mut self, builder: &mut Builder, loops: &mut [Loop]) {
        let depth = loops.len();
        let indices: Option<Vec<Vec<i64>>> =
            self.map.results.iter().map(|index| linear(index, depth)).collect();
        let factors = |term: usize| indices.iter().flatten().map(move |index| index[term]);
        self.origin = indices.is_some().then(|| self.layout.place(builder, factors(depth).map(Static)));
        let (rank, steps) = (self.map.results.len(), Layout { offset: Static(0), ..self.layout.clone() });
        let likely = |axis: usize| {
            let guess = GUESSED_COUNT.saturating_pow((rank - 1 - axis) as u32);
            steps.strides[axis].number().map_or(guess, i64::saturating_abs)
        };
        for (axis, it) in loops.iter_mut().enumerate() {
            it.strides.push(steps.place(builder, factors(axis).map(Static)));
            let paces = factors(axis)
                .enumerate()
                .map(|(own, factor)| likely(own).saturating_mul(factor.saturating_abs()));
            it.paces.push(paces.fold(0, i64::saturating_add));
            if indices.is_none() {
                it.counter = Some(axis);
            }
        }
    }
}

impl Nest {
    /// The `ops` are supported, and may be fused. The `temporaries` get no buffer.
    pub fn read(builder: &mut Builder, ops: &[OpId], temporaries: &[ValueId], mapper: &Mapper) -> Self {
        let view = |&op: &OpId| Structured::of(builder.module().op(op)).expect("the op is structured");
        let views: Vec<Structured> = ops.iter().map(view).collect();
        let (module, last) = (builder.module(), &views[views.len() - 1]);
        let sized: Vec<_> =
            last.loop_axes().into_iter().map(|(memref, axis)| (module.resolved(memref), axis)).collect();
        let counts: Vec<Mixed> = sized.into_iter().map(|(memref, axis)| builder.size(memref, axis)).collect();
        let new_loop = |&count: &Mixed| Loop { count, strides: Vec::new(), paces: Vec::new(), counter: None };
        let mut loops: Vec<Loop> = counts.iter().map(new_loop).collect();
        let (mut buffers, mut stages, mut gathered) = (Vec::<Buffer>::new(), Vec::new(), Vec::new());
        for view in &views {
            let view = mapper.splats.as_scalars(builder, view);
            let (mut sources, mut targets) = (Vec::new(), Vec::new());
            let operands =
                view.operands().into_iter().zip(&view.maps).zip(view.used_elements(builder.module()));
            for (position, ((operand, map), is_used)) in operands.enumerate() {
                let is_output = position >= view.inputs.len();
                if !is_memref(builder.module().type_of(operand)) || !(is_used || is_output) {
                    sources.push(if is_used { Source::Scalar(operand) } else { Source::Unused });
                    continue;
                }
                let known = buffers.iter().position(|it| it.layout.memref == operand && it.map == *map);
                let buffer = known.unwrap_or_else(|| {
                    buffers.push(Buffer::read(builder, (operand, map), &counts, mapper));
                    buffers.len() - 1
                });
                let is_written = stages.iter().any(|stage: &Stage| stage.targets.contains(&buffer));
                buffers[buffer].is_loaded |= is_used && !is_written;
                buffers[buffer].is_stored |= is_output && !temporaries.contains(&operand);
                sources.push(if is_used { Source::Buffer(buffer) } else { Source::Unused });
                targets.extend(is_output.then_some(buffer));
            }
            counters_of(builder.module(), view.body).for_each(|axis| loops[axis].counter = Some(axis));
            let read = read_by_body(builder.module(), view.body).into_iter();
            gathered.extend(read.map(|memref| Layout::read(builder, memref)));
            stages.push(Stage { body: view.body, sources, targets });
        }
        buffers.iter_mut().for_each(|buffer| buffer.walk(builder, &mut loops));
        let output = stages[stages.len() - 1].targets[0];
        let along = written_along(&buffers[output].map).expect("the op is supported");
        let those = |is_parallel: bool| -> Vec<Loop> {
            let all = loops
                .iter()
                .enumerate()
                .filter(|(axis, it)| along.contains(axis) == is_parallel && it.count != Static(1));
            all.map(|it| it.1.clone()).collect()
        };
        let (mut parallel, reductions) = (those(true), those(false));
        parallel.sort_by_key(|it| Reverse(it.paces[output]));
        let [parallel, reductions] = [parallel, reductions].map(|loops| joined(builder, loops));
        Self { buffers, stages, gathered, own_loops: loops, parallel, reductions }
    }

    pub fn first_point(&self) -> Point {
        let places = self.buffers.iter().map(|it| it.origin.unwrap_or(Static(0))).collect();
        Point { places, counters: vec![Static(0); self.own_loops.len()] }
    }

    pub fn load(&self, builder: &mut Builder, buffer: usize, point: &Point) -> ValueId {
        let it = &self.buffers[buffer];
        let place = it.origin.map(|_| point.places[buffer]).unwrap_or_else(|| {
            let counters: Vec<ValueId> = point.counters.iter().map(|&it| builder.mixed(it)).collect();
            let indices = Applied::new(it.map.clone(), &counters).expand(builder);
            it.layout.place(builder, indices.into_iter().map(Dynamic))
        });
        load(builder, it.flat, place)
    }

    /// Loads what the bodies read of the buffers that are `wanted`.
    pub fn load_all(&self, builder: &mut Builder, point: &Point, wanted: impl Fn(usize) -> bool) -> Elements {
        let one = |buffer: usize| {
            (self.buffers[buffer].is_loaded && wanted(buffer)).then(|| self.load(builder, buffer, point))
        };
        (0..self.buffers.len()).map(one).collect()
    }

    /// Runs the bodies, which replace the elements of their outputs.
    pub fn compute(&self, builder: &mut Builder, elements: &mut Elements, point: &Point) {
        for stage in &self.stages {
            let values = stage.build(builder, &stage.yielded(builder.module()), elements, &point.counters);
            stage.targets.iter().zip(values).for_each(|(&target, value)| elements[target] = Some(value));
        }
    }

    /// In the order of the outputs, which shows where they overlap.
    pub fn store_all(
        &self,
        builder: &mut Builder,
        elements: &Elements,
        point: &Point,
        wanted: impl Fn(usize) -> bool,
    ) {
        let targets: Vec<usize> = self.stages.iter().flat_map(|stage| stage.targets.clone()).collect();
        for (position, &buffer) in targets.iter().enumerate() {
            let is_due = self.buffers[buffer].is_stored
                && wanted(buffer)
                && !targets[position + 1..].contains(&buffer);
            if let Some(value) = elements[buffer].filter(|_| is_due) {
                store(builder, value, self.buffers[buffer].flat, point.places[buffer]);
            }
        }
    }

    /// One whole iteration.
    pub fn run(&self, builder: &mut Builder, point: &Point) {
        let mut elements = self.load_all(builder, point, |_| true);
        self.compute(builder, &mut elements, point);
        self.store_all(builder, &elements, point, |_| true);
    }

    /// Whether the trips of `inner` from any multiple of [`LANES`] on are an aligned vector of a buffer.
    /// `others` are all the other loops.
    pub fn has_vectors(&self, builder: &mut Builder, buffer: usize, inner: &Loop, others: &[&Loop]) -> Truth {
        let it = &self.buffers[buffer];
        let Some(origin) =
            it.origin.filter(|_| it.is_aligned && has_vectors(&it.element) && inner.paces[buffer] == 1)
        else {
            return FALSE;
        };
        let is_dense = builder.equal(inner.strides[buffer], Static(1));
        let starts = others.iter().map(|it| it.strides[buffer]).chain([origin]);
        starts.fold(builder.both(TRUE, is_dense), |all, start| {
            let is_aligned = builder.is_multiple(start, LANES);
            builder.both(all, is_aligned)
        })
    }
}

fn is_product(module: &Module, product: Mixed, [a, b]: [Mixed; 2]) -> bool {
    let known = |value: ValueId| module.constant_integer(value).map_or(Dynamic(value), Static);
    match (product, a, b) {
        (_, Static(0), _) => product == Static(0),
        (_, Static(1), _) => product == b,
        (_, Static(a), Static(b)) => a.checked_mul(b).map(Static) == Some(product),
        (Dynamic(value), ..) => module.defining_op(value).is_some_and(|op| {
            op.name() == "arith.muli" && op.operands().iter().map(|&it| known(it)).eq([a, b])
        }),
        _ => false,
    }
}

/// Joins the loops that go on where the next one ends.
fn joined(builder: &mut Builder, loops: Vec<Loop>) -> Vec<Loop> {
    let mut all: Vec<Loop> = Vec::new();
    for inner in loops {
        let continues = |outer: &mut Loop| {
            let mut pairs = outer.strides.iter().zip(&inner.strides);
            outer.counter.or(inner.counter).is_none()
                && pairs.all(|(&outer, &stride)| is_product(builder.module(), outer, [stride, inner.count]))
        };
        let count =
            all.pop_if(continues).map_or(inner.count, |outer| builder.product(outer.count, inner.count));
        all.push(Loop { count, ..inner });
    }
    all
}
