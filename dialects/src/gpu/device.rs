//! What a thread does alone: asking where it is, waiting for its block, and printing.

use egret_ir::{Builder, Constraint, Op, OpDefinition, OpParts, Property, Traits, Type, ValueId};

use super::attributes::Keyword;
use super::space_of;
use crate::support::{PURE, require};

const DIMENSION: Keyword =
    Keyword { property: "dimension", dialect: "gpu", kind: "dim", names: &["x", "y", "z"] };
const BOUND: &str = "(upper_bound $upper_bound^)? attr-dict";

const ALONG_AN_AXIS: [(&str, &str); 9] = [
    ("block_dim", "The number of threads of a block, along an axis."),
    ("block_id", "The position of the block in the grid."),
    ("cluster_block_id", "The position of the block in its cluster."),
    ("cluster_dim", "The number of clusters of the grid."),
    ("cluster_dim_blocks", "The number of blocks of a cluster."),
    ("cluster_id", "The position of the cluster in the grid."),
    ("global_id", "The position of the thread in the grid."),
    ("grid_dim", "The number of blocks of the grid."),
    ("thread_id", "The position of the thread in its block."),
];

const OF_SUBGROUPS: [(&str, &str); 3] = [
    ("num_subgroups", "The number of subgroups of a block."),
    ("subgroup_id", "The position of the subgroup in its block."),
    ("subgroup_size", "The number of threads of a subgroup, which is a warp or a wavefront."),
];

pub fn ops() -> Vec<OpDefinition> {
    let number = |(name, summary): (&str, &'static str)| {
        OpDefinition::new(&format!("gpu.{name}"), PURE)
            .summary(summary)
            .result("result", Constraint::exactly(Type::Index))
            .property("upper_bound", Property::number(Type::Index).optional())
    };
    let along_an_axis = ALONG_AN_AXIS.map(|it| {
        number(it).property("dimension", DIMENSION.declaration()).format(format!("$dimension {BOUND}"))
    });
    let of_subgroups = OF_SUBGROUPS.map(|it| number(it).format(format!("{BOUND} : type($result)")));
    let others = [
        number(("lane_id", "The position of the thread in its subgroup.")).format(BOUND),
        // It has every effect, so that no access is moved or merged across it.
        OpDefinition::new("gpu.barrier", Traits::empty())
            .summary("Waits for all threads of the block, and then sees what they have written.")
            .format("attr-dict"),
        OpDefinition::new("gpu.printf", Traits::empty())
            .summary("Prints, as C's `printf` does.")
            .operand("args", Constraint::new("numbers", |ty| ty.width().is_some()).many())
            .property("format", Property::string())
            .format("$format attr-dict (, $args^ : type($args))?"),
        OpDefinition::new("gpu.dynamic_shared_memory", PURE)
            .summary("The workgroup memory whose size the launch gave.")
            .result("resultMemref", crate::memref::ranked())
            .format("attr-dict : type($resultMemref)")
            .verifier(|op| {
                let ty = op.result_type(0);
                let is_bytes = ty.sizes() == [None] && *ty.element() == Type::integer(8);
                require(
                    is_bytes && space_of(ty) == Some("workgroup"),
                    "needs the type `memref<?xi8, #gpu.address_space<workgroup>>`",
                )
            }),
    ];
    along_an_axis.into_iter().chain(of_subgroups).chain(others).collect()
}

/// The axis of an op such as `gpu.thread_id`: 0 for x.
pub fn axis(op: Op) -> usize {
    DIMENSION.position(op).unwrap_or(0)
}

/// An op such as `thread_id` or `block_dim`, along an axis.
pub fn id(builder: &mut Builder, name: &str, axis: usize) -> ValueId {
    let parts = OpParts::new([], [Type::Index]).with("dimension", DIMENSION.attribute(axis));
    builder.value(&format!("gpu.{name}"), parts)
}
