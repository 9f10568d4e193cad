//! Within a kernel, one thread does the whole of a copy or of a parallel loop.

use egret_dialects::Generic;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{BlockId, Builder, Diagnostic, Module, Op, OpId, Order, Step, ValueId};
use egret_kernels::internals::ranges;

use crate::layout::is_strided;
use crate::numbers::Numbers;

pub fn is_plain_copy(op: Op) -> bool {
    op.name() == "memref.copy" && op.module().types_of(op.operands()).all(is_strided)
}

/// Builds a `memref.copy` again as a structured op.
pub fn copy_as_linalg(builder: &mut Builder, copy: OpId) -> Step {
    let operands = builder.module().op(copy).operands().to_vec();
    Generic::elementwise(builder.module(), &operands[..1], &operands[1..]).output(builder, |_, it| it[0]);
    Step::ERASE
}

pub fn spell_out_copies(module: &mut Module) -> Result<(), Diagnostic> {
    let step = |builder: &mut Builder, op| {
        Ok(if is_plain_copy(builder.module().op(op)) { copy_as_linalg(builder, op) } else { Step::Keep })
    };
    module.rewrite(module.root(), Order::OuterFirst, step).map(drop)
}

pub fn run(module: &mut Module) -> Result<(), Diagnostic> {
    let step = |builder: &mut Builder, id| {
        let op = builder.module().op(id);
        if matches!(op.name(), "vector.transfer_read" | "vector.transfer_write") {
            return Ok(super::transfers::by_lanes(builder, id).unwrap_or(Step::Keep));
        }
        let Some(body) = op.entry(0) else { return Ok(Step::Keep) };
        Ok(match op.name() {
            "memref.alloca_scope" => Step::Replace(builder.inline_block(body, &[])),
            "scf.parallel" | "scf.forall" => {
                let (ranges, initial) = (ranges(op), initial_values(op));
                Step::Replace(nest(builder, body, &ranges, &[], &initial))
            }
            _ => Step::Keep,
        })
    };
    module.rewrite(module.root(), Order::InnerFirst, step).map(drop)
}

/// What the reductions of a parallel loop start from.
pub fn initial_values(op: Op) -> Vec<ValueId> {
    op.operands()[op.operands().len() - op.results().len()..].to_vec()
}

/// Combines each of `totals` with its term, as the `scf.reduce` that ends `body` says.
pub fn reduce(builder: &mut Builder, body: BlockId, totals: &[ValueId], terms: &[ValueId]) -> Vec<ValueId> {
    let combine = |(position, (&total, &term))| {
        let combiner = builder.module().last_op(body).and_then(|end| end.entry(position));
        builder.copy_block(combiner.expect("the loop is valid"), &[total, term])[0]
    };
    totals.iter().zip(terms).enumerate().map(combine).collect()
}

fn nest(
    builder: &mut Builder,
    body: BlockId,
    ranges: &[[Mixed; 3]],
    counters: &[ValueId],
    totals: &[ValueId],
) -> Vec<ValueId> {
    let Some(&range) = ranges.get(counters.len()) else {
        let terms = builder.copy_block(body, counters);
        return reduce(builder, body, totals, &terms);
    };
    builder.fold(range, totals, |builder, counter, totals| {
        let counters = [counters, &[builder.mixed(counter)]].concat();
        nest(builder, body, ranges, &counters, totals)
    })
}
