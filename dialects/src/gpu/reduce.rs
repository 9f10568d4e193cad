//! Lowers what threads compute together: `gpu.all_reduce` to a tree in workgroup memory, and the other ops on
//! subgroups to `gpu.shuffle`.

use egret_ir::{Attribute, Builder, Diagnostic, Module, Op, OpId, OpParts, Order, Step, Type, ValueId};
use egret_passes::{Pass, Scope};
use rustc_hash::FxHashMap;

use super::function::{KERNEL, ON_ATTRIBUTIONS, WORKGROUP_COUNT};
use super::subgroup::{ALL_REDUCE, SHUFFLE, combiner, number};
use super::{FUNC, Kernel, LAUNCH, MAX_THREADS, address_space, id, known_block_size, launch_sizes};
use crate::build::Build;
use crate::support::BOOL;
use crate::to_llvm::types::I32;

/// The ops that [`by_shuffles`] takes.
pub const OF_SUBGROUPS: [&str; 3] = ["gpu.subgroup_reduce", "gpu.subgroup_broadcast", "gpu.rotate"];

pub fn passes() -> [Pass; 2] {
    let on_blocks = "Lowers `gpu.all_reduce` to a tree in workgroup memory.";
    let on_subgroups = "Lowers the reductions, broadcasts and rotations of a subgroup to `gpu.shuffle`.";
    [
        Pass::new("gpu-lower-all-reduce", Scope::Any, on_blocks, |module, _| lower_all_reduce(module)),
        Pass::new("gpu-lower-subgroup-ops", Scope::Any, on_subgroups, |module, context| {
            let size = context.text("subgroup-size").parse().expect("each choice is a number");
            let lowered = module.rewrite(module.root(), Order::OuterFirst, |builder, op| match OF_SUBGROUPS
                .contains(&builder.module().op(op).name())
            {
                true => by_shuffles(builder, op, size).map(Step::Replace),
                false => Ok(Step::Keep),
            });
            lowered.map(drop)
        })
        .choice("subgroup-size", &["32", "4", "8", "16", "64", "128"], "the threads of a subgroup"),
    ]
}

pub fn kernel_around(op: Op<'_>) -> Option<Op<'_>> {
    op.ancestors().find(|it| [FUNC, LAUNCH].contains(&it.name()))
}

/// The kernel around `op`, if all its threads are known to reach that together.
fn uniform_kernel(op: Op<'_>) -> Result<Op<'_>, Diagnostic> {
    let refusal = |why| op.error(format!("`{}` can be lowered only {why}", op.name()));
    let kernel = kernel_around(op).ok_or_else(|| refusal("in a `gpu.func` or a `gpu.launch`"))?;
    let is_entered_by_all = kernel.name() == LAUNCH || kernel.attribute(KERNEL).is_some();
    match op.property("uniform").is_some() || is_entered_by_all && op.block() == kernel.entry(0) {
        true => Ok(kernel),
        false if op.name().ends_with("reduce") => {
            Err(refusal("in the first block of a kernel, or if `uniform`"))
        }
        false => Err(refusal("in the first block of a kernel")),
    }
}

/// The position of the thread in its block, with x running fastest, and the number of threads there.
pub fn rank_and_count(builder: &mut Builder) -> [ValueId; 2] {
    let (mut rank, mut count) = (id(builder, "thread_id", 0), id(builder, "block_dim", 0));
    for axis in 1..3 {
        let (position, size) = (id(builder, "thread_id", axis), id(builder, "block_dim", axis));
        let before = builder.alike("arith.muli", &[position, count]);
        (rank, count) =
            (builder.alike("arith.addi", &[rank, before]), builder.alike("arith.muli", &[count, size]));
    }
    [rank, count]
}

fn most_threads(kernel: Op) -> i64 {
    let sizes = match kernel.name() {
        LAUNCH => launch_sizes(kernel)[1].iter().map(|&it| kernel.module().constant_integer(it)).collect(),
        _ => known_block_size(kernel).map(Vec::from),
    };
    sizes
        .map_or(MAX_THREADS, |sizes| sizes.into_iter().fold(1, i64::saturating_mul).clamp(1, i32::MAX.into()))
}

fn add_workgroup_buffer(module: &mut Module, kernel: OpId, ty: Type) -> ValueId {
    let op = module.op(kernel);
    let (old, entry) = (Kernel::of(op), op.entry(0).expect("a kernel has a body"));
    let (count, position) = (old.workgroup.len(), old.parameters.len() + old.workgroup.len());
    let mut arguments = module.arguments(entry).to_vec();
    if let Some(own) = op.property(ON_ATTRIBUTIONS[0]).and_then(Attribute::as_array) {
        let extended = [own, &[Attribute::dictionary(Vec::new())]].concat();
        module.set_property(kernel, ON_ATTRIBUTIONS[0], Some(Attribute::array(extended)));
    }
    let buffer = module.append_argument(entry, ty);
    arguments.insert(position, buffer);
    module.set_arguments(entry, arguments);
    module.set_attribute(kernel, WORKGROUP_COUNT, Some(Attribute::i64(count as i64 + 1)));
    buffer
}

/// Lowers each `gpu.all_reduce`. Its kernel gets one flat buffer in workgroup memory for each type.
pub fn lower_all_reduce(module: &mut Module) -> Result<(), Diagnostic> {
    let mut buffers = FxHashMap::<(OpId, Type), ValueId>::default();
    let lowered = module.rewrite(module.root(), Order::OuterFirst, |builder, reduction| {
        let op = builder.module().op(reduction);
        if op.name() != ALL_REDUCE {
            return Ok(Step::Keep);
        }
        if op.module().blocks(op.regions()[0]).len() > 1 {
            return Err(op.error("`gpu.all_reduce` can be lowered only with a body of one block"));
        }
        let (kernel, value, name, body) = (uniform_kernel(op)?, op.operands()[0], combiner(op), op.entry(0));
        let (kernel, ty, most) = (kernel.id(), op.result_type(0).clone(), most_threads(kernel));
        let buffer = *buffers.entry((kernel, ty.clone())).or_insert_with(|| {
            let ty = Type::memref([Some(most)], ty, None, Some(address_space("workgroup")));
            add_workgroup_buffer(builder.module_mut(), kernel, ty)
        });
        let combine = |builder: &mut Builder, pair: [ValueId; 2]| match &name {
            Some(name) => builder.alike(name, &pair),
            None => builder.copy_block(body.expect("it has a named op or a body"), &pair)[0],
        };
        Ok(Step::Replace(vec![tree(builder, value, buffer, most, combine)]))
    });
    lowered.map(drop)
}

/// In each round, the upper half of the values that are left is folded onto the lower.
fn tree(
    builder: &mut Builder,
    value: ValueId,
    buffer: ValueId,
    most: i64,
    combine: impl FnOnce(&mut Builder, [ValueId; 2]) -> ValueId,
) -> ValueId {
    let barrier = |builder: &mut Builder| builder.op("gpu.barrier", OpParts::default());
    let ([rank, count], room) = (rank_and_count(builder), (most as u64).next_power_of_two());
    let [zero, one, rounds, half] = [0, 1, room.ilog2().into(), room as i64 / 2].map(|it| builder.index(it));
    builder.store(value, buffer, &[rank]);
    barrier(builder);
    builder.for_loop([zero, rounds, one], &[], |builder, round, _| {
        let distance = builder.alike("arith.shrui", &[half, round]);
        let partner = builder.alike("arith.addi", &[rank, distance]);
        let tests = [builder.compare("ult", rank, distance), builder.compare("ult", partner, count)];
        let has_work = builder.alike("arith.andi", &tests);
        let fold = |builder: &mut Builder| {
            let pair = [rank, partner].map(|at| builder.load(buffer, &[at]));
            let combined = combine(builder, pair);
            builder.store(combined, buffer, &[rank]);
            Vec::new()
        };
        builder.if_else(has_work, fold, |_| Vec::new());
        barrier(builder);
        Vec::new()
    });
    let total = builder.load(buffer, &[zero]);
    // The next reduction writes to the same buffer.
    barrier(builder);
    total
}

fn shuffle(builder: &mut Builder, mode: &str, operands: [ValueId; 3]) -> Vec<ValueId> {
    let mode = SHUFFLE.attribute(SHUFFLE.names.iter().position(|&it| it == mode).expect("the mode exists"));
    builder.values(
        "gpu.shuffle",
        OpParts::new(operands, [builder.type_of(operands[0]), BOOL]).with("mode", mode),
    )
}

/// The thread's lane, and how many lanes its subgroup has: the last of a block may have fewer than `size`.
fn lane_and_width(builder: &mut Builder, size: i64) -> [ValueId; 2] {
    let ([rank, count], size) = (rank_and_count(builder), builder.index(size));
    let lane = builder.alike("arith.remui", &[rank, size]);
    let first = builder.alike("arith.subi", &[rank, lane]);
    let left = builder.alike("arith.subi", &[count, first]);
    [lane, builder.alike("arith.minui", &[left, size])]
        .map(|it| builder.convert("arith.index_castui", it, &I32))
}

/// The results of `gpu.subgroup_reduce`, `gpu.subgroup_broadcast` or `gpu.rotate`, in subgroups of `size`.
pub fn by_shuffles(builder: &mut Builder, id: OpId, size: i64) -> Result<Vec<ValueId>, Diagnostic> {
    let op = builder.module().op(id);
    let (mut value, named_lane) = (op.operands()[0], op.group("lane").first().copied());
    if let Some((offset, width)) = number(op, "offset").zip(number(op, "width")) {
        let [lane, _] = lane_and_width(builder, size);
        let [offset, last, width] = [offset, width - 1, width].map(|it| builder.integer(it, &I32));
        let further = builder.alike("arith.addi", &[lane, offset]);
        let source = builder.alike("arith.andi", &[further, last]);
        return Ok(shuffle(builder, "idx", [value, source, width]));
    }
    uniform_kernel(op)?;
    let (members, stride) =
        (number(op, "cluster_size").unwrap_or(size), number(op, "cluster_stride").unwrap_or(1));
    if members * stride > size {
        return Err(op.error(format!("this cluster does not fit in a subgroup of {size} threads")));
    }
    let (name, [lane, width]) = (combiner(op), lane_and_width(builder, size));
    for round in (0..members.ilog2()).filter(|_| name.is_some()) {
        let distance = builder.integer(stride << round, &I32);
        let other = shuffle(builder, "xor", [value, distance, width]);
        let combined = builder.alike(name.as_deref().unwrap_or_default(), &[value, other[0]]);
        value = builder.select(other[1], combined, value);
    }
    // In a subgroup that is not full, only the first lane of a cluster has met all others.
    let others = builder.integer(!((members - 1) * stride), &I32);
    let source = named_lane.unwrap_or_else(|| builder.alike("arith.andi", &[lane, others]));
    Ok(vec![shuffle(builder, "idx", [value, source, width])[0]])
}
