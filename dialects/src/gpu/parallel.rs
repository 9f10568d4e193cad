//! Maps nests of `scf.parallel` to blocks and threads, and makes launches of them.

use egret_ir::{Attribute, Builder, Diagnostic, Module, Op, OpId, OpParts, Order, Step, Type, ValueId};
use egret_passes::{Pass, Scope};

use super::function::WORKGROUP_COUNT;
use super::launch::TERMINATOR;
use super::reduce::kernel_around;
use super::{LAUNCH, MAX_THREADS};
use crate::build::Build;
use crate::support::segments;

const PARALLEL: &str = "scf.parallel";
const MAPPING: &str = "mapping";
/// In the order of a launch's sizes, and of the ids that its body takes.
const PROCESSORS: [&str; 7] =
    ["block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "sequential"];
const SEQUENTIAL: usize = 6;
/// Every device launches so many blocks along each axis.
const MAX_BLOCKS: i64 = 65_535;
/// Along z, devices have room for fewer threads.
const MAX_DEPTH: i64 = 64;
/// The side of a block of one, two or three axes, where the loops do not tell.
const SIDES: [i64; 3] = [128, 8, 4];

pub fn passes() -> [Pass; 2] {
    let policies = &["outermost-first", "innermost-first"];
    [
        Pass::new(
            "gpu-map-parallel-loops",
            Scope::Function,
            "Maps each outermost `scf.parallel` to blocks, and those directly inside it to threads.",
            |module, context| {
                map(module, context.text("mapping-policy") == "innermost-first");
                Ok(())
            },
        )
        .choice("mapping-policy", policies, "which loop gets the axis x"),
        Pass::new(
            "convert-parallel-loops-to-gpu",
            Scope::Function,
            "Makes a `gpu.launch` of each nest of `scf.parallel` that has a mapping.",
            |module, _| convert(module),
        ),
    ]
}

fn entry_text(processor: &str) -> String {
    format!("#gpu.loop_dim_map<processor = {processor}, map = (d0) -> (d0), bound = (d0) -> (d0)>")
}

fn map(module: &mut Module, is_innermost_first: bool) {
    let mapping = |op: Op| {
        let around: Vec<Op> = op.ancestors().filter(|it| it.name() == PARALLEL).collect();
        let is_direct = op.ancestors().take(around.len()).all(|it| it.name() == PARALLEL);
        (is_direct && around.iter().chain([&op]).all(|it| it.attribute(MAPPING).is_none())).then_some(())?;
        let rank = module.arguments(op.entry(0)?).len();
        let entry = |position: usize| {
            let axis = if is_innermost_first { rank - 1 - position } else { position };
            let processor = if axis < 3 && around.len() < 2 { around.len() * 3 + axis } else { SEQUENTIAL };
            Attribute::dialect(&entry_text(PROCESSORS[processor]))
        };
        Some((op.id(), Attribute::array((0..rank).map(entry).collect())))
    };
    let all: Vec<_> =
        module.walk(module.root()).filter(|op| op.name() == PARALLEL).filter_map(mapping).collect();
    all.into_iter().for_each(|(op, mapping)| module.set_attribute(op, MAPPING, Some(mapping)));
}

/// One counter of a loop.
#[derive(Clone, Copy)]
struct Axis {
    counter: ValueId,
    /// The lower bound, the upper bound and the step.
    span: [ValueId; 3],
    processor: usize,
    /// There is a processor for each round, so it needs no loop.
    is_exact: bool,
}

fn axes(op: Op) -> Result<Vec<Axis>, Diagnostic> {
    let spans = segments::<4>(op).expect("the loop is valid").map(|group| &op.operands()[group]);
    let counters = op.module().arguments(op.entry(0).expect("the loop is valid"));
    let entries = op.attribute(MAPPING).and_then(Attribute::as_array).filter(|it| it.len() == counters.len());
    let entries = entries.ok_or_else(|| op.error("a mapping needs an entry for each counter"))?;
    let axis = |(at, entry): (usize, &Attribute)| {
        let body =
            entry.dialect_body("#gpu.loop_dim_map").unwrap_or_default().replace(char::is_whitespace, "");
        let has = |field: &str| body.split(',').any(|it| it == field);
        let processor = PROCESSORS.iter().position(|name| has(&format!("processor={name}")));
        let processor = processor.filter(|_| has("map=(d0)->(d0)") && has("bound=(d0)->(d0)"));
        let refusal = || op.error(format!("a mapping needs entries such as `{}`", entry_text(PROCESSORS[0])));
        let span = [0, 1, 2].map(|it| spans[it][at]);
        Ok(Axis { counter: counters[at], span, processor: processor.ok_or_else(refusal)?, is_exact: false })
    };
    entries.iter().enumerate().map(axis).collect()
}

fn is_mapped(op: Op) -> bool {
    op.name() == PARALLEL && op.attribute(MAPPING).is_some() && op.results().is_empty()
}

/// The loop inside `outer` that may be spread too. All its threads repeat the ops beside it, so those must
/// not touch memory.
fn inner_loop(outer: Op<'_>) -> Option<Op<'_>> {
    let module = outer.module();
    let is_inert = |op: &Op| module.walk(op.id()).all(|it| it.effects().is_some_and(|all| all.is_empty()));
    let mut others = module.ops(outer.entry(0)?).iter().map(|&op| module.op(op)).filter(|op| !is_inert(op));
    others.next().filter(|&op| is_mapped(op) && others.next().is_none())
}

fn convert(module: &mut Module) -> Result<(), Diagnostic> {
    let converted = module.rewrite(module.root(), Order::OuterFirst, |builder, id| {
        let op = builder.module().op(id);
        if !is_mapped(op) || kernel_around(op).is_some() {
            return Ok(Step::Keep);
        }
        let mut nest = Vec::new();
        for level in std::iter::successors(Some(op), |&it| inner_loop(it)) {
            nest.push((level.id(), axes(level)?));
        }
        let mut taken: Vec<usize> = nest.iter().flat_map(|it| &it.1).map(|it| it.processor).collect();
        taken.retain(|&it| it != SEQUENTIAL);
        taken.sort();
        if let Some(pair) = taken.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(op.error(format!("two loops of this nest are mapped to `{}`", PROCESSORS[pair[0]])));
        }
        if taken.is_empty() {
            return Ok(Step::Keep);
        }
        let sizes = launch_sizes(builder, id, nest.iter_mut().flat_map(|it| &mut it.1).collect());
        let body = builder.region(&vec![Type::Index; 12], |builder, ids| {
            spread(builder, &nest, 0, ids);
            builder.op(TERMINATOR, OpParts::default());
        });
        let groups: Vec<&[ValueId]> =
            [&[][..]].into_iter().chain(sizes.chunks(1)).chain([&[][..]; 4]).collect();
        let mut parts = OpParts::grouped(&groups, []).with_region(body);
        parts.attributes.push((WORKGROUP_COUNT.into(), Attribute::i64(0)));
        Ok(Step::Replace(builder.values(LAUNCH, parts)))
    });
    converted.map(drop)
}

fn trip_count(module: &Module, axis: &Axis) -> Option<i64> {
    let [lower, upper, step] = axis.span.map(|it| module.constant_integer(it));
    let (length, step) = (u64::try_from(upper?.checked_sub(lower?)?).ok()?, u64::try_from(step?).ok()?);
    (length > 0 && step > 0).then(|| length.div_ceil(step) as i64)
}

/// The sizes of the grid and the block. They are the loops' own, where those are known and a device allows them.
fn launch_sizes(builder: &mut Builder, outermost: OpId, mut axes: Vec<&mut Axis>) -> [ValueId; 6] {
    axes.retain(|axis| axis.processor != SEQUENTIAL);
    let of_threads = || axes.iter().filter(|axis| axis.processor >= 3);
    let side = SIDES[of_threads().count().max(1) - 1];
    let threads = of_threads().map(|axis| trip_count(builder.module(), axis).unwrap_or(side));
    let block_fits = threads.fold(1, i64::saturating_mul) <= MAX_THREADS;
    let mut sizes = [builder.index(1); 6];
    for axis in axes {
        let module = builder.module();
        let is_outside = |&value: &ValueId| {
            let holder = module.defining_block(value).and_then(|it| module.owner(module.region_of(it)));
            holder
                .is_none_or(|it| it != outermost && module.op(it).ancestors().all(|it| it.id() != outermost))
        };
        let limit = match axis.processor {
            0..3 => MAX_BLOCKS,
            _ if !block_fits => side,
            5 => MAX_DEPTH,
            _ => MAX_THREADS,
        };
        sizes[axis.processor] = match trip_count(module, axis) {
            Some(count) => {
                axis.is_exact = count <= limit;
                builder.index(count.min(limit))
            }
            None if axis.processor < 3 && axis.span.iter().all(is_outside) => {
                let [lower, upper, step] = axis.span;
                let [least, most] = [1, limit].map(|it| builder.index(it));
                let length = builder.alike("arith.subi", &[upper, lower]);
                let length = builder.alike("arith.maxsi", &[length, least]);
                let count = builder.alike("arith.ceildivui", &[length, step]);
                builder.alike("arith.minui", &[count, most])
            }
            None => builder.index(side),
        };
    }
    sizes
}

/// Builds the nest from the axis at `position` of its first loop on. Processors take rounds in turn.
fn spread(builder: &mut Builder, nest: &[(OpId, Vec<Axis>)], position: usize, ids: &[ValueId]) {
    let Some(&Axis { counter, span: [mut lower, upper, mut step], processor, is_exact }) =
        nest[0].1.get(position)
    else {
        let body = builder.module().op(nest[0].0).entry(0).expect("the loop is valid");
        let mut ops = builder.module_mut().take_ops(body);
        ops.pop();
        return ops.into_iter().for_each(|op| match nest.get(1) {
            Some(inner) if inner.0 == op => spread(builder, &nest[1..], 0, ids),
            _ => builder.append(op),
        });
    };
    let rest = |builder: &mut Builder, value| {
        builder.module_mut().replace(counter, value);
        spread(builder, nest, position + 1, ids);
    };
    if processor != SEQUENTIAL {
        let skipped = builder.alike("arith.muli", &[ids[processor], step]);
        lower = builder.alike("arith.addi", &[lower, skipped]);
        if is_exact {
            return rest(builder, lower);
        }
        step = builder.alike("arith.muli", &[ids[6 + processor], step]);
    }
    builder.for_loop([lower, upper, step], &[], |builder, value, _| {
        rest(builder, value);
        Vec::new()
    });
}
