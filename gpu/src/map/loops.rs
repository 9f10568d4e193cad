//! A program's own parallel loops. Each trip is a thread, and reductions are [trees](Tree).

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::gpu::is_in_workgroup;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{
    BlockId, Builder, Diagnostic, Mapping, Module, Op, OpId, OpParts, Order, Step, Traits, Type, ValueId,
};
use egret_kernels::internals::{is_on_host, is_parallel, ranges, trips};

use super::launch::for_each_item;
use super::tree::{Terms, Tree};
use crate::Limits;
use crate::flatten::{initial_values, reduce};
use crate::numbers::{Arithmetic, Numbers};

/// A parallel loop, and those that are all it holds.
struct Grid {
    bodies: Vec<BlockId>,
    ranges: Vec<[Mixed; 3]>,
    counts: Vec<Mixed>,
}

/// The loop that ends `body`, if only pure ops come before it and its bounds are known outside `outermost`.
fn nested<'m>(module: &'m Module, body: BlockId, outermost: OpId) -> Option<Op<'m>> {
    let [before @ .., inner, _] = module.ops(body) else { return None };
    let inner = module.op(*inner);
    let is_outside = |value: &ValueId| {
        let owner = module.defining_block(*value).and_then(|block| module.owner(module.region_of(block)));
        let around = owner.into_iter().flat_map(|it| module.op(it).ancestors().map(Op::id).chain([it]));
        module.constant(*value).is_some() || around.into_iter().all(|it| it != outermost)
    };
    let is_alone = before.iter().all(|&op| module.op(op).traits().contains(Traits::PURE));
    let is_plain = is_parallel(inner) && inner.results().is_empty();
    (is_plain && is_alone && inner.operands().iter().map(|&it| module.resolved(it)).all(|it| is_outside(&it)))
        .then_some(inner)
}

impl Grid {
    fn read(builder: &mut Builder, id: OpId) -> Self {
        let (module, mut grid) =
            (builder.module(), Self { bodies: Vec::new(), ranges: Vec::new(), counts: Vec::new() });
        let inner = |op: &Op| nested(module, op.entry(0).filter(|_| op.results().is_empty())?, id);
        for op in std::iter::successors(Some(module.op(id)), inner) {
            let known = |bound| {
                if let Dynamic(value) = bound {
                    module.constant_integer(value).map_or(bound, Static)
                } else {
                    bound
                }
            };
            grid.bodies.extend(op.entry(0));
            grid.ranges.extend(ranges(op).into_iter().map(|range| range.map(known)));
        }
        // A loop whose step is not positive has no meaning, but nothing may divide by that here.
        let count = |&[lower, upper, step]: &[Mixed; 3]| {
            let step = builder.greatest(step, Static(1));
            trips(builder, [lower, upper, step])
        };
        grid.counts = grid.ranges.iter().map(count).collect();
        grid
    }

    /// Builds the trip `index`, and gives its terms.
    fn trip(&self, builder: &mut Builder, index: Mixed) -> Vec<ValueId> {
        let (digits, mut mapping) = (builder.digits(index, &self.counts), Mapping::default());
        let counters: Vec<ValueId> =
            self.bodies.iter().flat_map(|&body| builder.module().arguments(body)).copied().collect();
        for ((counter, digit), [lower, _, step]) in counters.into_iter().zip(digits).zip(&self.ranges) {
            let value = builder.stepped(*lower, digit, *step);
            mapping.insert(counter, builder.mixed(value));
        }
        for (depth, &body) in self.bodies.iter().enumerate() {
            let (ops, is_innermost) = (builder.module().ops(body).to_vec(), depth + 1 == self.bodies.len());
            for &op in &ops[..ops.len() - if is_innermost { 1 } else { 2 }] {
                builder.copy(op, &mut mapping);
            }
        }
        let terms = builder.module().last_op(self.bodies[0]).map_or(&[][..], Op::operands).iter();
        terms
            .map(|&term| builder.module().resolved(term))
            .map(|term| *mapping.get(&term).unwrap_or(&term))
            .collect()
    }
}

/// What a trip allocates is its own. A trip becomes a thread, so that must not lie in workgroup memory.
pub fn unshare_buffers(module: &mut Module) -> Result<(), Diagnostic> {
    let step = |builder: &mut Builder, id| {
        let op = builder.module().op(id);
        let is_wanted = matches!(op.name(), "memref.alloc" | "memref.alloca")
            && is_in_workgroup(op.result_type(0))
            && is_on_host(op)
            && op.ancestors().any(is_parallel);
        if !is_wanted {
            return Ok(Step::Keep);
        }
        let (ty, layout) = (op.result_type(0).clone(), op.result_type(0).shaped().and_then(|it| it.layout()));
        let plain = Type::memref(ty.sizes(), ty.element().clone(), layout.cloned(), None);
        let copy = builder.copy(id, &mut Mapping::default());
        let buffer = builder.module().op(copy).results()[0];
        builder.module_mut().set_type(buffer, plain);
        Ok(Step::Replace(vec![builder.convert("memref.memory_space_cast", buffer, &ty)]))
    };
    module.rewrite(module.root(), Order::OuterFirst, step).map(drop)
}

/// Gives the loop's results.
pub fn build(builder: &mut Builder, id: OpId, limits: &Limits) -> Vec<ValueId> {
    let (initial, grid) = (initial_values(builder.module().op(id)), &Grid::read(builder, id));
    let points = builder.volume(grid.counts.iter().copied());
    let has_trips = builder.less(Static(0), points);
    builder.branch(has_trips, &mut |builder, has_trips| {
        match (has_trips, initial.is_empty()) {
            (true, false) => return reduced(builder, grid, points, &initial, limits),
            (true, true) => {
                for_each_item(builder, limits, points, |builder, index| drop(grid.trip(builder, index)))
            }
            (false, _) => {}
        }
        initial.clone()
    })
}

fn reduced(
    builder: &mut Builder,
    grid: &Grid,
    terms: Mixed,
    initial: &[ValueId],
    limits: &Limits,
) -> Vec<ValueId> {
    let types: Vec<Type> = builder.module().types_of(initial).cloned().collect();
    let cell = |ty: &Type| {
        builder
            .value("memref.alloc", OpParts::grouped(&[&[], &[]], [Type::memref([], ty.clone(), None, None)]))
    };
    let cells: Vec<ValueId> = types.iter().map(cell).collect();
    let start = |_: &mut Builder, _| -> Terms { Box::new(|builder, index| grid.trip(builder, index)) };
    let combine = |builder: &mut Builder, a: &[ValueId], b: &[ValueId]| reduce(builder, grid.bodies[0], a, b);
    let finish = |builder: &mut Builder, _, totals: &[ValueId]| {
        combine(builder, initial, totals)
            .into_iter()
            .zip(&cells)
            .for_each(|(total, &cell)| builder.store(total, cell, &[]));
    };
    Tree {
        outputs: Static(1),
        terms,
        types: &types,
        is_along_rows: true,
        start: &start,
        combine: &combine,
        finish: &finish,
    }
    .build(builder, limits);
    let take = |&cell: &ValueId| {
        let total = builder.load(cell, &[]);
        builder.op("memref.dealloc", OpParts::new([cell], []));
        total
    };
    cells.iter().map(take).collect()
}
