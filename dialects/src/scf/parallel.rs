//! `scf.parallel` and its reductions.

use std::iter::repeat_n;

use egret_ir::{Module, Op, OpDefinition, OpParts, Parser, Printer, RegionStyle, Traits, Type, ValueId};

use super::{LOOP, STRUCTURED, check_body, entry_arguments, fold, parse_body, parse_counters, parse_results};
use crate::support::{
    Checked, EXIT, Parsed, SEGMENTS, is_i32_array, operand_of, require, require_parent, require_types,
    segments, sizes,
};

const PARALLEL: &str = "scf.parallel";
const REDUCE: &str = "scf.reduce";
const REDUCE_RETURN: &str = "scf.reduce.return";

pub fn ops() -> Vec<OpDefinition> {
    vec![
        OpDefinition::new(PARALLEL, LOOP)
            .summary("A nest of loops whose rounds may run in any order, with reductions.")
            .operands(..)
            .results(..)
            .regions(1..=1)
            .required(SEGMENTS, is_i32_array)
            .syntax(parse_parallel, print_parallel)
            .canonicalizer(fold::parallel_loop)
            .verifier(verify_parallel),
        OpDefinition::new(REDUCE, STRUCTURED | Traits::TERMINATOR)
            .summary("Ends a round of an `scf.parallel`, and says how its values are combined.")
            .operands(..)
            .regions(..)
            .syntax(parse_reduce, print_reduce)
            .verifier(verify_reduce),
        OpDefinition::new(REDUCE_RETURN, EXIT)
            .summary("Gives the combination of two values.")
            .operands(1..=1)
            .syntax(parse_return, print_return)
            .verifier(|op| require_parent(op, &[REDUCE]).map(drop)),
    ]
}

/// MLIR refuses such a step, and so does the custom form. The verifier must not: any pass may find that a step is
/// constant, in a loop that never runs.
fn has_bad_step(module: &Module, steps: &[ValueId]) -> bool {
    steps.iter().any(|&step| module.constant_integer(step).is_some_and(|step| step <= 0))
}

fn parse_parallel(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let start = parser.position();
    let counters = parse_counters(parser)?;
    let mut groups = Vec::new();
    for keyword in ["=", "to", "step"] {
        parser.expect(keyword)?;
        groups.push(parser.list("(", ")", |parser| operand_of(parser, &Type::Index))?);
    }
    if has_bad_step(parser.module(), &groups[2]) {
        return Err(parser.error(start, format!("`{PARALLEL}` needs positive steps")));
    }
    let initial = if parser.eat("init") { parser.list("(", ")", Parser::operand)? } else { Vec::new() };
    parts.results = parse_results(parser)?;
    groups.push(parser.resolve_all(&initial, &parts.results)?);
    parts.set(SEGMENTS, sizes(&groups));
    parts.operands = groups.concat();
    parts.regions.push(parse_body(parser, &counters, REDUCE)?);
    parser.attributes(parts)
}

fn print_parallel(printer: &mut Printer, op: Op) -> Option<()> {
    let [lower, upper, step, initial] = segments(op).ok()?.map(|group| &op.operands()[group]);
    (!has_bad_step(op.module(), step)).then_some(())?;
    printer.text(" (").values(entry_arguments(op)).text(") = (").values(lower);
    printer.text(") to (").values(upper).text(") step (").values(step).text(")");
    if !initial.is_empty() {
        printer.text(" init (").values(initial).text(") -> ").result_types(op.results());
    }
    printer.text(" ").region(op.regions()[0], RegionStyle::BARE).attributes(op, &[SEGMENTS]);
    Some(())
}

fn verify_parallel(op: Op) -> Checked {
    let module = op.module();
    let [lower, upper, step, initial] = segments(op)?.map(|group| &op.operands()[group]);
    require(!step.is_empty(), "needs at least one dimension")?;
    let indices = repeat_n(&Type::Index, step.len());
    for (what, group) in [("lower bounds", lower), ("upper bounds", upper), ("steps", step)] {
        require_types(what, module.types_of(group), indices.clone())?;
    }
    require_types("results", module.types_of(op.results()), module.types_of(initial))?;
    let reduce = check_body(op, 0, indices, REDUCE)?;
    require_types("reductions", module.types_of(reduce.operands()), module.types_of(initial))
}

fn parse_reduce(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    if parser.at("(") {
        parts.operands = parser.within("(", ")", Parser::typed_operands)?;
    }
    if parser.at("{") {
        parts.regions = parser.separated(|parser| parser.region(&[]))?;
    }
    parser.attributes(parts)
}

fn print_reduce(printer: &mut Printer, op: Op) -> Option<()> {
    if op.operands().is_empty() {
        // Attributes would be read as a region.
        return op.attributes().is_empty().then_some(());
    }
    printer.text("(").typed_values(op.operands()).text(") ");
    printer
        .each(op.regions(), |printer, &region| printer.region(region, RegionStyle::FULL))
        .attributes(op, &[]);
    Some(())
}

fn verify_reduce(op: Op) -> Checked {
    require_parent(op, &[PARALLEL])?;
    require(op.regions().len() == op.operands().len(), "needs one region for each operand")?;
    op.module().types_of(op.operands()).enumerate().try_for_each(|(position, ty)| {
        let combined = check_body(op, position, [ty, ty], REDUCE_RETURN)?;
        require_types("a combined value", op.module().types_of(combined.operands()), [ty])
    })
}

fn parse_return(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let value = parser.operand()?;
    parser.attributes(parts)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    parts.operands.push(parser.resolve(value, &ty)?);
    Ok(())
}

fn print_return(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" ").values(op.operands()).attributes(op, &[]).text(" : ").types_of(op.operands());
    Some(())
}
