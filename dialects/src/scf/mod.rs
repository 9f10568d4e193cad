//! The `scf` dialect: structured control flow.

mod conditional;
mod fold;
mod forall;
mod loops;
mod parallel;
pub mod to_cf;

use egret_ir::{
    Argument, BlockId, Op, OpDefinition, OpParts, Operand, Parser, Printer, RegionId, RegionStyle, Traits,
    Type, ValueId,
};

use crate::support::{Checked, EXIT, Parsed, parse_exit, print_exit, require_parent, require_types};

const YIELD: &str = "scf.yield";
/// An op whose only effects are those of the ops inside it.
const STRUCTURED: Traits = Traits::SSA_REGIONS.union(Traits::NO_MEMORY_EFFECT);
const LOOP: Traits = STRUCTURED.union(Traits::LOOP_LIKE);

pub fn ops() -> Vec<OpDefinition> {
    let yields = OpDefinition::new(YIELD, EXIT)
        .summary("Ends a region, and passes values on.")
        .operands(..)
        .syntax(parse_exit, print_exit)
        .verifier(verify_yield);
    [vec![yields], conditional::ops(), loops::ops(), parallel::ops(), forall::ops()]
        .into_iter()
        .flatten()
        .collect()
}

fn verify_yield(op: Op) -> Checked {
    let parent =
        require_parent(op, &["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"])?;
    let receivers = if parent.name() == "scf.while" { parent.operands() } else { parent.results() };
    require_types("operands", op.module().types_of(op.operands()), op.module().types_of(receivers))
}

/// Checks that the op's region at `position` is one block that takes `arguments` and ends in `terminator`.
fn check_body<'m>(
    op: Op<'m>,
    position: usize,
    arguments: impl IntoIterator<Item = &'m Type, IntoIter: Clone>,
    terminator: &str,
) -> Checked<Op<'m>> {
    let module = op.module();
    let &[block] = module.blocks(op.regions()[position]) else {
        return Err(format!("needs one block in region {position}"));
    };
    require_types("block arguments", module.types_of(module.arguments(block)), arguments)?;
    let last = module.last_op(block).filter(|last| last.name() == terminator);
    last.ok_or_else(|| format!("needs region {position} to end in `{terminator}`"))
}

fn entry(op: Op, position: usize) -> BlockId {
    op.module().blocks(op.regions()[position])[0]
}

fn entry_arguments(op: Op<'_>) -> &[ValueId] {
    op.module().arguments(entry(op, 0))
}

/// Takes a region, and ends it with the op `terminator` if it has no terminator of its own.
fn parse_body<'s>(parser: &mut Parser<'s>, arguments: &[Argument<'s>], terminator: &str) -> Parsed<RegionId> {
    let region = parser.region(arguments)?;
    let module = parser.module();
    let block = module.blocks(region).last().copied().unwrap_or_else(|| module.append_block(region, &[]));
    if !module.last_op(block).is_some_and(|last| last.traits().contains(Traits::TERMINATOR)) {
        let mut parts = OpParts::default();
        if terminator == forall::IN_PARALLEL {
            parts.regions.push(module.create_region());
            module.append_block(parts.regions[0], &[]);
        }
        let last = module.create_op(terminator, parts);
        module.append_op(block, last);
    }
    Ok(region)
}

/// Writes a region for [`parse_body`], leaving out a terminator that it would put back.
fn print_body(printer: &mut Printer, op: Op, position: usize) {
    let module = op.module();
    let is_empty = |&region| matches!(module.blocks(region), [block] if module.ops(*block).is_empty());
    let is_implied = module.last_op(entry(op, position)).is_some_and(|last| {
        last.operands().is_empty()
            && last.attributes().is_empty()
            && last.location().written().is_none()
            && last.regions().iter().all(is_empty)
    });
    printer.text(" ").region(op.regions()[position], RegionStyle::BARE.with_terminators(!is_implied));
}

/// Takes `-> types`, if it comes next.
fn parse_results(parser: &mut Parser) -> Parsed<Vec<Type>> {
    if parser.eat("->") { parser.result_types() } else { Ok(Vec::new()) }
}

/// Block arguments with their first values, as in `(%argument = %value, ...)`.
#[derive(Default)]
struct Assignments<'s> {
    names: Vec<Operand<'s>>,
    values: Vec<Operand<'s>>,
}

impl<'s> Assignments<'s> {
    fn parse(parser: &mut Parser<'s>) -> Parsed<Self> {
        let pairs = parser.list("(", ")", |parser| {
            let name = parser.operand()?;
            parser.expect("=")?;
            Ok((name, parser.operand()?))
        })?;
        let (names, values) = pairs.into_iter().unzip();
        Ok(Self { names, values })
    }

    fn arguments(&self, types: &[Type]) -> impl Iterator<Item = Argument<'s>> {
        self.names.iter().zip(types).map(|(&name, ty)| Argument::new(name, ty.clone()))
    }
}

fn print_assignments<'p, 'm>(
    printer: &'p mut Printer<'m>,
    arguments: &[ValueId],
    values: &[ValueId],
) -> &'p mut Printer<'m> {
    let pairs = arguments.iter().zip(values);
    printer
        .text("(")
        .each(pairs, |printer, (&argument, &value)| printer.value(argument).text(" = ").value(value))
        .text(")")
}

/// Takes `(%i, %j)`, the counters of a loop nest.
fn parse_counters<'s>(parser: &mut Parser<'s>) -> Parsed<Vec<Argument<'s>>> {
    parser.list("(", ")", |parser| Ok(Argument::new(parser.operand()?, Type::Index)))
}
