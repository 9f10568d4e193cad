//! The ops that a thread runs: ids, barriers, shuffles and assertions.

use egret_ir::{Builder, Diagnostic, Module, OpId, OpParts, Order, Step, Type, ValueId};

use super::Vendor;
use crate::build::Build;
use crate::gpu::reduce::{OF_SUBGROUPS, by_shuffles, kernel_around, rank_and_count};
use crate::gpu::subgroup::SHUFFLE;
use crate::gpu::{axis, id, known_block_size};
use crate::to_llvm::runtime::{Options, Runtime};
use crate::to_llvm::types::I32;
use crate::vector::BuildVector;

pub fn lower(code: &mut Module, vendor: &dyn Vendor) -> Result<(), Diagnostic> {
    let runtime = Runtime::new(Options::default());
    let lowered = code.rewrite(code.root(), Order::OuterFirst, |builder, op| {
        let (own, size) = (builder.module().op(op), vendor.subgroup_size());
        let (name, has_axis) = (own.name().to_owned(), own.property("dimension").is_some());
        Ok(Step::Replace(match name.as_str() {
            _ if !own.is_known() => return Ok(Step::Keep),
            "cf.assert" => {
                let trap = |builder: &mut Builder| builder.values("llvm.intr.trap", OpParts::default());
                builder.if_else(own.operands()[0], |_| Vec::new(), trap)
            }
            "gpu.barrier" => {
                vendor.barrier(builder);
                Vec::new()
            }
            "gpu.printf" => vendor.print(builder, op, &runtime).map(|()| Vec::new())?,
            "gpu.shuffle" => shuffle(builder, op, vendor)?,
            name if OF_SUBGROUPS.contains(&name) => by_shuffles(builder, op, size)?,
            "gpu.subgroup_size" => vec![builder.index(size)],
            "gpu.lane_id" => {
                let lane = vendor.lane(builder);
                vec![builder.convert("arith.index_castui", lane, &Type::Index)]
            }
            "gpu.subgroup_id" => {
                let operands = [rank_and_count(builder)[0], builder.index(size)];
                vec![builder.alike("arith.divui", &operands)]
            }
            "gpu.num_subgroups" => {
                let operands = [rank_and_count(builder)[1], builder.index(size)];
                vec![builder.alike("arith.ceildivui", &operands)]
            }
            _ => match name.strip_prefix("gpu.").filter(|_| has_axis) {
                Some(name) => vec![position(builder, op, name, vendor)?],
                None => return Ok(Step::Keep),
            },
        }))
    });
    lowered.map(drop)
}

fn position(builder: &mut Builder, op: OpId, name: &str, vendor: &dyn Vendor) -> Result<ValueId, Diagnostic> {
    let axis = axis(builder.module().op(op));
    let known = kernel_around(builder.module().op(op)).and_then(known_block_size).map(|sizes| sizes[axis]);
    Ok(match (name, known) {
        ("block_dim", Some(size)) => builder.index(size),
        ("thread_id", Some(1)) => builder.index(0),
        ("global_id", _) => {
            let [block, size, thread] =
                ["block_id", "block_dim", "thread_id"].map(|it| id(builder, it, axis));
            let first = builder.alike("arith.muli", &[block, size]);
            builder.alike("arith.addi", &[first, thread])
        }
        _ => {
            let number = vendor.position(builder, name, ["x", "y", "z"][axis]).ok_or_else(|| {
                builder
                    .module()
                    .op(op)
                    .error(format!("`gpu.{name}` has no counterpart in `{}`", vendor.dialect()))
            })?;
            builder.convert("arith.index_castui", number, &Type::Index)
        }
    })
}

fn shuffle(builder: &mut Builder, op: OpId, vendor: &dyn Vendor) -> Result<Vec<ValueId>, Diagnostic> {
    let op = builder.module().op(op);
    let ([value, offset, width], mode) =
        (["value", "offset", "width"].map(|it| op.value(it)), SHUFFLE.of(op));
    let ty = op.result_type(0).clone();
    if ty.element().width().is_none_or(|bits| !(1..=128).contains(&bits))
        || ty.lanes().is_some_and(|it| it > 64)
    {
        return Err(op.error(format!("`{ty}` is too large to be shuffled")));
    }
    let lane = vendor.lane(builder);
    let source = match mode {
        Some("xor") => builder.alike("arith.xori", &[lane, offset]),
        Some("up") => builder.alike("arith.subi", &[lane, offset]),
        Some("down") => builder.alike("arith.addi", &[lane, offset]),
        _ => offset,
    };
    let tests = [lane, source].map(|it| builder.compare("ult", it, width));
    let is_valid = builder.alike("arith.andi", &tests);
    let source = builder.select(is_valid, source, lane);
    let read = |builder: &mut Builder, scalar| {
        by_words(builder, scalar, |builder, word| vendor.read_lane(builder, word, source, width))
    };
    let Some(lanes) = ty.lanes() else { return Ok(vec![read(builder, value), is_valid]) };
    let shuffled = (0..lanes as i64).fold(value, |whole, at| {
        let own = builder.part(value, &[at]);
        let other = read(builder, own);
        builder.with_part(whole, &[at], other)
    });
    Ok(vec![shuffled, is_valid])
}

/// A number with each 32 of its bits exchanged.
fn by_words(
    builder: &mut Builder,
    value: ValueId,
    exchange: impl Fn(&mut Builder, ValueId) -> ValueId,
) -> ValueId {
    let convert = |builder: &mut Builder, name, value, to: &Type| {
        if builder.type_of(value) == *to { value } else { builder.convert(name, value, to) }
    };
    let ty = builder.type_of(value);
    let width = ty.width().expect("it is a number");
    let recast = if ty == Type::Index { "arith.index_castui" } else { "arith.bitcast" };
    let (exact, padded) = (Type::integer(width), Type::integer(width.next_multiple_of(32)));
    let bits = convert(builder, recast, value, &exact);
    let (bits, mut all) = (convert(builder, "arith.extui", bits, &padded), builder.integer(0, &padded));
    for start in (0..width).step_by(32) {
        let start = builder.integer(start.into(), &padded);
        let word = builder.alike("arith.shrui", &[bits, start]);
        let word = convert(builder, "arith.trunci", word, &I32);
        let word = exchange(builder, word);
        let word = convert(builder, "arith.extui", word, &padded);
        let placed = builder.alike("arith.shli", &[word, start]);
        all = builder.alike("arith.ori", &[all, placed]);
    }
    let all = convert(builder, "arith.trunci", all, &exact);
    convert(builder, recast, all, &ty)
}
