//! What the threads of a block or a subgroup compute together.
//!
//! The result of each op depends on which threads run it. So none is pure here, though some are in MLIR:
//! no pass may move one into or out of a branch.

use egret_ir::{Attribute, Constraint, Op, OpDefinition, Property, Traits, Type};

use super::attributes::Keyword;
use crate::support::{BOOL, Checked, EXIT, is_signless, require, require_types};

pub const ALL_REDUCE: &str = "gpu.all_reduce";
const YIELD: &str = "gpu.yield";
const I32: Type = Type::integer(32);

#[rustfmt::skip]
pub const REDUCTION: Keyword = Keyword {
    property: "op",
    dialect: "gpu",
    kind: "all_reduce_op",
    names: &[
        "add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor", "minnumf", "maxnumf", "minimumf",
        "maximumf",
    ],
};
pub const SHUFFLE: Keyword =
    Keyword { property: "mode", dialect: "gpu", kind: "shuffle_mode", names: &["xor", "up", "down", "idx"] };
const BROADCAST: Keyword = Keyword {
    property: "broadcast_type",
    dialect: "gpu",
    kind: "broadcast",
    names: &["first_active_lane", "specific_lane"],
};

fn is_number(ty: &Type) -> bool {
    is_signless(ty) || matches!(ty, Type::Float(_))
}

pub fn ops() -> Vec<OpDefinition> {
    let on_value = |name, traits, summary: &'static str, domain: Constraint| {
        OpDefinition::new(name, traits)
            .summary(summary)
            .operand("value", domain.clone())
            .result("result", domain)
            .same_type(&["value", "result"])
    };
    let on_lanes = |name, summary| {
        let accepts = |ty: &Type| is_number(if ty.lanes().is_some() { ty.element() } else { ty });
        on_value(name, Traits::empty(), summary, Constraint::new("a number, or a vector of them", accepts))
    };
    let combining = Traits::ISOLATED_FROM_ABOVE | Traits::SSA_REGIONS;
    let summary = "Combines a value of each thread of the block, by a named op or its body, for all of them.";
    vec![
        on_value(ALL_REDUCE, combining, summary, Constraint::new("a number", is_number))
            .property("op", REDUCTION.declaration().optional())
            .property("uniform", Property::unit())
            .region("body")
            .format(
                "($op^)? $value (uniform $uniform^)? $body attr-dict : functional-type(operands, results)",
            )
            .verifier(verify_all_reduce),
        OpDefinition::new(YIELD, EXIT)
            .summary("Gives the combination of two values.")
            .operand("values", Constraint::any().many())
            .format("attr-dict ($values^ : type($values))?"),
        on_lanes(
            "gpu.subgroup_reduce",
            "Combines a value of each thread of the subgroup, or of a part of it.",
        )
        .property("op", REDUCTION.declaration())
        .property("uniform", Property::unit())
        .property("cluster_size", Property::number(I32).optional())
        .property("cluster_stride", Property::number(I32).default(Attribute::i32(1)))
        .format(
            "$op $value (uniform $uniform^)? \
                 (cluster `(` size = $cluster_size^ (, stride = $cluster_stride^)? `)`)? \
                 attr-dict : functional-type(operands, results)",
        )
        .verifier(check_reduction)
        .verifier(|op| {
            let has_stride = number(op, "cluster_stride").is_some_and(|stride| stride != 1);
            require(!has_stride || number(op, "cluster_size").is_some(), "has a stride, but no size")?;
            ["cluster_size", "cluster_stride"].into_iter().try_for_each(|it| check_power_of_two(op, it))
        }),
        on_lanes("gpu.shuffle", "The value of another thread among the first `width` of the subgroup.")
            .operand("offset", Constraint::exactly(I32))
            .operand("width", Constraint::exactly(I32))
            .result("valid", Constraint::exactly(BOOL))
            .property("mode", SHUFFLE.declaration())
            .format("$mode $value, $offset, $width attr-dict : type($value)"),
        on_lanes(
            "gpu.rotate",
            "The value of the thread `offset` further, among the first `width`, in a ring.",
        )
        .result("valid", Constraint::exactly(BOOL))
        .property("offset", Property::number(I32))
        .property("width", Property::number(I32))
        .format("$value, $offset, $width attr-dict : type($value)")
        .verifier(|op| {
            check_power_of_two(op, "width")?;
            let fits = number(op, "offset").zip(number(op, "width")).is_some_and(|(a, b)| 0 <= a && a < b);
            require(fits, "needs an offset that is below its width, and not negative")
        }),
        on_value(
            "gpu.subgroup_broadcast",
            Traits::empty(),
            "The value of one thread of the subgroup.",
            Constraint::any(),
        )
        .operand("lane", Constraint::exactly(I32).optional())
        .property("broadcast_type", BROADCAST.declaration())
        .format("$value, $broadcast_type ($lane^)? attr-dict : type($result)")
        .verifier(|op| {
            let agree = BROADCAST.position(op) == Some(op.group("lane").len());
            require(agree, "needs a lane with `specific_lane`, and only then")
        }),
    ]
}

pub fn number(op: Op, name: &str) -> Option<i64> {
    op.property(name)?.as_integer()
}

fn check_power_of_two(op: Op, name: &str) -> Checked {
    let holds = number(op, name).is_none_or(|it| it > 0 && it.count_ones() == 1);
    require(holds, &format!("needs a power of two as its `{name}`"))
}

/// The op of `arith` that a reduction names, unless it has none or that does not take its type.
pub fn combiner(op: Op) -> Option<String> {
    let is_float = matches!(op.result_type(0).element(), Type::Float(_));
    let (name, suffix) = match REDUCTION.of(op)? {
        name @ ("add" | "mul") => (name, if is_float { "f" } else { "i" }),
        name if name.ends_with('f') != is_float => return None,
        name @ ("and" | "or" | "xor") => (name, "i"),
        name => (name, ""),
    };
    Some(format!("arith.{name}{suffix}"))
}

fn check_reduction(op: Op) -> Checked {
    let refusal = || format!("cannot reduce `{}` by `{}`", op.result_type(0), REDUCTION.of(op).unwrap_or(""));
    combiner(op).map(drop).ok_or_else(refusal)
}

fn verify_all_reduce(op: Op) -> Checked {
    let (module, ty) = (op.module(), op.result_type(0));
    require(op.entry(0).is_some() != op.property("op").is_some(), "needs either a named op or a body")?;
    let Some(entry) = op.entry(0) else { return check_reduction(op) };
    require_types("block arguments", module.types_of(module.arguments(entry)), [ty, ty])?;
    let ends = module.blocks(op.regions()[0]).iter().filter_map(|&block| module.last_op(block));
    let mut yields = ends.filter(|end| end.name() == YIELD).peekable();
    require(yields.peek().is_some(), "needs a `gpu.yield` in its body")?;
    yields.try_for_each(|end| require_types("a combined value", module.types_of(end.operands()), [ty]))
}
