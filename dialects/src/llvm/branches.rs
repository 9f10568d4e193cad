//! The ops that end a block, but for `invoke`.

use std::ops::Range;

use egret_ir::{
    Attribute, BlockId, Constraint, Op, OpDefinition, OpParts, Parser, Printer, Property, Traits, Type,
    ValueId,
};

use super::types::{any, integer, pointer};
use super::{define, function};
use crate::cf::written_cases;
use crate::support::{BOOL, Checked, EXIT, Parsed, SEGMENTS, require, require_types, sizes, split};

const CASE_VALUES: &str = "case_values";
const CASE_SEGMENTS: &str = "case_operand_segments";
const TARGET_SEGMENTS: &str = "indbr_operand_segments";

pub fn weights() -> Property {
    Property::integers(32).optional()
}

/// The format of a successor and what it is passed.
fn target(name: &str) -> String {
    format!("${name} (`(` ${name}Operands^ : type(${name}Operands) `)`)?")
}

pub fn ops() -> Vec<OpDefinition> {
    vec![
        define("return", EXIT | Traits::RETURN_LIKE, "Leaves a function, or gives a global its value.")
            .operand("arg", any().optional())
            .format("attr-dict ($arg^ : type($arg))?")
            .verifier(verify_return),
        define("unreachable", Traits::TERMINATOR, "A place that is never reached.").format("attr-dict"),
        define("resume", Traits::TERMINATOR, "Goes on unwinding after a `landingpad`.")
            .operand("value", any())
            .format("$value attr-dict : type($value)"),
        define("br", EXIT, "Goes on in another block.")
            .operand("destOperands", any().many())
            .successor("dest", Some("destOperands"))
            .property("loop_annotation", Property::any().optional())
            .format(format!("{} attr-dict", target("dest"))),
        define("cond_br", EXIT, "Goes on in one of two blocks, by a condition.")
            .operand("condition", Constraint::exactly(BOOL))
            .operand("trueDestOperands", any().many())
            .operand("falseDestOperands", any().many())
            .successor("trueDest", Some("trueDestOperands"))
            .successor("falseDest", Some("falseDestOperands"))
            .property("branch_weights", weights())
            .property("loop_annotation", Property::any().optional())
            .canonicalizer(crate::cf::fold::branch)
            .format(format!(
                "$condition (weights `(` $branch_weights^ `)`)? , {} , {} attr-dict",
                target("trueDest"),
                target("falseDest")
            )),
        define(
            "switch",
            EXIT,
            "Goes on in the block of the case that equals an integer, or else in the default.",
        )
        .operand("value", integer())
        .operand("defaultOperands", any().many())
        .operand("caseOperands", any().many())
        .successors(1.., switch_operands)
        .property(
            CASE_VALUES,
            Property::new("a vector", |it| it.ty().is_some_and(|ty| ty.shaped().is_some())).optional(),
        )
        .property(CASE_SEGMENTS, Property::integers(32))
        .property("branch_weights", weights())
        .syntax(parse_switch, print_switch)
        .canonicalizer(crate::cf::fold::branch)
        .verifier(verify_switch),
        define("indirectbr", Traits::TERMINATOR, "Goes on in the block that has a given address.")
            .operand("addr", pointer())
            .operand("succOperands", any().many())
            .successors(.., indirect_operands)
            .property(TARGET_SEGMENTS, Property::integers(32))
            .syntax(parse_indirect, print_indirect)
            .verifier(|op| check_division(op, indirect_operands(op))),
        define("blocktag", Traits::empty(), "Marks a block so that its address can be taken.")
            .property("tag", Property::dialect("#llvm.blocktag", |_| true))
            .format("$tag attr-dict"),
    ]
}

fn verify_return(op: Op) -> Checked {
    let Some(signature) = op.parent().and_then(function::signature) else { return Ok(()) };
    require_types("an operand", op.module().types_of(op.operands()), &signature.result)
}

/// Takes `^block` or `^block(%a : t)`, and returns the values passed.
pub fn parse_target(parser: &mut Parser, parts: &mut OpParts) -> Parsed<Vec<ValueId>> {
    parts.successors.push(parser.successor()?);
    if parser.at("(") { parser.within("(", ")", Parser::typed_operands) } else { Ok(Vec::new()) }
}

pub fn print_target<'p, 'm>(
    printer: &'p mut Printer<'m>,
    block: BlockId,
    passed: &[ValueId],
) -> &'p mut Printer<'m> {
    printer.successor(block);
    if passed.is_empty() { printer } else { printer.text("(").typed_values(passed).text(")") }
}

fn check_division(op: Op, groups: Option<Vec<Range<usize>>>) -> Checked {
    let divides = groups.is_some_and(|groups| groups.len() == op.successors().len());
    require(divides, "has operands that do not divide among its successors")
}

fn switch_operands(op: Op) -> Option<Vec<Range<usize>>> {
    let cases = split(op, CASE_SEGMENTS, op.operand_range("caseOperands")?)?;
    Some([vec![op.operand_range("defaultOperands")?], cases].concat())
}

fn parse_selector(parser: &mut Parser) -> Parsed<(ValueId, Type)> {
    let selector = parser.operand()?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.expect(",")?;
    Ok((parser.resolve(selector, &ty)?, ty))
}

fn parse_switch(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let (start, (selector, ty)) = (parser.position(), parse_selector(parser)?);
    let default = parse_target(parser, parts)?;
    let cases = parser.list("[", "]", |parser| {
        let value = parser.integer_bits()?;
        parser.expect(":")?;
        Ok((value, parse_target(parser, parts)?))
    })?;
    let (values, cases): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    if !values.is_empty() {
        let values = Attribute::dense(&Type::vector(values.len() as u64, ty), values);
        parts.set(
            CASE_VALUES,
            values.ok_or_else(|| parser.error(start, "the custom form switches on 1 to 128 bits"))?,
        );
    }
    parts.set(CASE_SEGMENTS, sizes(&cases));
    let groups = [vec![selector], default, cases.concat()];
    parts.set(SEGMENTS, sizes(&groups));
    parts.operands = groups.concat();
    parser.attributes(parts)
}

fn print_switch(printer: &mut Printer, op: Op) -> Option<()> {
    let cases = written_cases(op)?;
    let mut targets = op.successors().iter().zip(switch_operands(op)?);
    let (&default, passed) = targets.next()?;
    print_target(
        printer.text(" ").typed_values(&op.operands()[..1]).text(", "),
        default,
        &op.operands()[passed],
    );
    printer.text(" [").each_line(cases.into_iter().zip(targets), |printer, (case, (&block, passed))| {
        print_target(printer.display(case).text(": "), block, &op.operands()[passed])
    });
    printer.text("]").attributes(op, &[SEGMENTS, CASE_SEGMENTS, CASE_VALUES]).done()
}

fn verify_switch(op: Op) -> Checked {
    check_division(op, switch_operands(op))?;
    let (ty, values) = (op.operand_type(0), op.property(CASE_VALUES).and_then(Attribute::ty));
    require_types("case values", [values.map_or(ty, Type::element)], [ty])?;
    let count = values.and_then(Type::shaped).map_or(Some(0), |list| list.count());
    require(count == Some(op.successors().len() as u64 - 1), "needs one value for each case")
}

fn indirect_operands(op: Op) -> Option<Vec<Range<usize>>> {
    split(op, TARGET_SEGMENTS, op.operand_range("succOperands")?)
}

fn parse_indirect(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let (address, _) = parse_selector(parser)?;
    let passed = parser.list("[", "]", |parser| parse_target(parser, parts))?;
    parts.set(TARGET_SEGMENTS, sizes(&passed));
    parts.operands = [vec![address], passed.concat()].concat();
    parser.attributes(parts)
}

fn print_indirect(printer: &mut Printer, op: Op) -> Option<()> {
    let targets = op.successors().iter().zip(indirect_operands(op)?);
    printer.text(" ").typed_values(&op.operands()[..1]).text(", [");
    printer
        .each_line(targets, |printer, (&block, passed)| print_target(printer, block, &op.operands()[passed]));
    printer.text("]").attributes(op, &[TARGET_SEGMENTS]).done()
}
