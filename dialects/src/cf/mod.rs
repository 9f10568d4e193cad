//! The `cf` dialect: branches between blocks.

pub mod fold;

use std::ops::Range;

use egret_ir::{
    Attribute, AttributeKind, BlockId, Op, OpDefinition, OpParts, Parser, Printer, Traits, Type, ValueId,
};

use crate::support::{
    BOOL, Checked, EXIT, Parsed, SEGMENTS, is_i32_array, is_string, operand_of, require, require_types,
    segments, sizes, split,
};

const WEIGHTS: &str = "branch_weights";
const CASE_VALUES: &str = "case_values";
const CASE_SEGMENTS: &str = "case_operand_segments";

pub fn ops() -> Vec<OpDefinition> {
    vec![
        OpDefinition::new("cf.assert", Traits::empty())
            .summary("Ends the program with a message unless its condition holds.")
            .canonicalizer(fold::assertion)
            .operands(1..=1)
            .required("msg", is_string)
            .syntax(parse_assert, print_assert)
            .verifier(check_condition),
        OpDefinition::new("cf.br", EXIT)
            .summary("Goes to a block.")
            .operands(..)
            .successors(1..=1, |op| Some(std::iter::once(0..op.operands().len()).collect()))
            .syntax(parse_branch, print_branch),
        OpDefinition::new("cf.cond_br", EXIT)
            .summary("Goes to one of two blocks.")
            .canonicalizer(fold::branch)
            .operands(1..)
            .successors(2..=2, |op| Some(selector_and_two_groups(op).ok()?.into()))
            .required(SEGMENTS, is_i32_array)
            .optional(WEIGHTS, is_i32_array)
            .syntax(parse_conditional, print_conditional)
            .verifier(verify_conditional),
        OpDefinition::new("cf.switch", EXIT)
            .summary("Goes to the block for an integer, or to the default.")
            .canonicalizer(fold::branch)
            .operands(1..)
            .successors(1.., switch_operands)
            .required(SEGMENTS, is_i32_array)
            .required(CASE_SEGMENTS, is_i32_array)
            .optional(CASE_VALUES, |value| value.ty().is_some_and(|ty| ty.shaped().is_some()))
            .syntax(parse_switch, print_switch)
            .verifier(verify_switch),
    ]
}

fn check_condition(op: Op) -> Checked {
    require_types("a condition", [op.operand_type(0)], [&BOOL])
}

/// The two groups of operands that follow the one that picks the successor.
fn selector_and_two_groups(op: Op) -> Checked<[Range<usize>; 2]> {
    let [selector, first, second] = segments(op)?;
    require(selector.len() == 1, "needs one operand to pick the successor")?;
    Ok([first, second])
}

/// Takes `^block` or `^block(%a : t)`, and returns the values passed.
fn parse_target(parser: &mut Parser, parts: &mut OpParts) -> Parsed<Vec<ValueId>> {
    parts.successors.push(parser.successor()?);
    if parser.at("(") { parser.within("(", ")", Parser::typed_operands) } else { Ok(Vec::new()) }
}

fn print_target<'p, 'm>(
    printer: &'p mut Printer<'m>,
    block: BlockId,
    passed: &[ValueId],
) -> &'p mut Printer<'m> {
    printer.text(" ").successor(block);
    if passed.is_empty() { printer } else { printer.text("(").typed_values(passed).text(")") }
}

fn parse_assert(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parts.operands.push(operand_of(parser, &BOOL)?);
    parser.expect(",")?;
    parts.set("msg", if parser.at("#") { parser.attribute()? } else { Attribute::string(parser.string()?) });
    parser.attributes(parts)
}

fn print_assert(printer: &mut Printer, op: Op) -> Option<()> {
    let message = op.property("msg").filter(|message| message.ty().is_none())?;
    printer.text(" ").values(op.operands()).text(", ").attribute(message).attributes(op, &["msg"]);
    Some(())
}

fn parse_branch(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parts.operands = parse_target(parser, parts)?;
    parser.attributes(parts)
}

fn print_branch(printer: &mut Printer, op: Op) -> Option<()> {
    print_target(printer, op.successors()[0], op.operands()).attributes(op, &[]);
    Some(())
}

fn parse_conditional(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let condition = vec![operand_of(parser, &BOOL)?];
    if parser.eat("weights") {
        let weight = |parser: &mut Parser| {
            let start = parser.position();
            let weight = parser.integer()?;
            let fits = (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&weight);
            if fits { Ok(weight as i32) } else { Err(parser.error(start, "a weight has 32 bits")) }
        };
        parts.set(
            WEIGHTS,
            Attribute::i32_array(parser.within("(", ")", |parser| parser.list("[", "]", weight))?),
        );
    }
    let mut target = |parts: &mut OpParts| parser.expect(",").and_then(|()| parse_target(parser, parts));
    let groups = [condition, target(parts)?, target(parts)?];
    parts.set(SEGMENTS, sizes(&groups));
    parts.operands = groups.concat();
    parser.attributes(parts)
}

fn print_conditional(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" ").value(op.operands()[0]);
    if let Some(weights) = op.property(WEIGHTS) {
        printer.text(" weights([").each(weights.as_integer_array(32)?, Printer::display).text("])");
    }
    for (&block, passed) in op.successors().iter().zip(op.successor_operands()?) {
        print_target(printer.text(","), block, &op.operands()[passed]);
    }
    printer.attributes(op, &[SEGMENTS, WEIGHTS]);
    Some(())
}

fn verify_conditional(op: Op) -> Checked {
    selector_and_two_groups(op)?;
    let weights = op.property(WEIGHTS).and_then(|weights| weights.as_integer_array(32)).unwrap_or_default();
    require(matches!(weights.len(), 0 | 2), "needs a weight for each of its 2 successors")?;
    require(weights != [0, 0], "needs a weight that is not zero")?;
    check_condition(op)
}

fn switch_operands(op: Op) -> Option<Vec<Range<usize>>> {
    let [default, cases] = selector_and_two_groups(op).ok()?;
    Some([vec![default], split(op, CASE_SEGMENTS, cases)?].concat())
}

fn parse_switch(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let selector = parser.operand()?;
    parser.expect(":")?;
    let (start, ty) = (parser.position(), parser.ty()?);
    let unfit = parser.error(start, "the custom form switches on an integer of 1 to 128 bits");
    let selector = vec![parser.resolve(selector, &ty)?];
    [",", "[", "default", ":"].into_iter().try_for_each(|token| parser.expect(token))?;
    let default = parse_target(parser, parts)?;
    let (mut values, mut cases) = (Vec::new(), Vec::new());
    while parser.eat(",") {
        values.push(parser.integer_bits()?);
        parser.expect(":")?;
        cases.push(parse_target(parser, parts)?);
    }
    parser.expect("]")?;
    if !values.is_empty() {
        parts
            .set(CASE_VALUES, Attribute::dense(&Type::vector(values.len() as u64, ty), values).ok_or(unfit)?);
    }
    parts.set(CASE_SEGMENTS, sizes(&cases));
    let groups = [selector, default, cases.concat()];
    parts.set(SEGMENTS, sizes(&groups));
    parts.operands = groups.concat();
    parser.attributes(parts)
}

/// The case values as the custom form writes them, which is in 64 bits.
pub fn written_cases(op: Op) -> Option<Vec<i64>> {
    let Some(values) = op.property(CASE_VALUES) else { return Some(Vec::new()) };
    let (ty, count) = (op.operand_type(0), op.successors().len() - 1);
    let AttributeKind::Dense(elements, list_type) = values.kind() else { return None };
    (count > 0 && *list_type == Type::vector(count as u64, ty.clone())).then_some(())?;
    let unused = 128 - ty.width()?;
    let signed = elements.iter().map(|bits| i64::try_from((bits << unused) as i128 >> unused).ok());
    let signed: Vec<_> = signed.collect::<Option<_>>()?;
    Some(signed.into_iter().cycle().take(count).collect())
}

fn print_switch(printer: &mut Printer, op: Op) -> Option<()> {
    let labels =
        std::iter::once("default".into()).chain(written_cases(op)?.into_iter().map(|case| case.to_string()));
    printer.text(" ").typed_values(&op.operands()[..1]).text(", [");
    printer.each_line(
        labels.zip(op.successors()).zip(op.successor_operands()?),
        |printer, ((label, &block), passed)| {
            print_target(printer.text(&label).text(":"), block, &op.operands()[passed])
        },
    );
    printer.text("]").attributes(op, &[SEGMENTS, CASE_SEGMENTS, CASE_VALUES]);
    Some(())
}

fn verify_switch(op: Op) -> Checked {
    let (ty, cases) = (op.operand_type(0), op.successors().len() - 1);
    require(matches!(ty, Type::Integer(..)), "switches on an integer")?;
    let groups = switch_operands(op).map(|groups| groups.len());
    require(groups == Some(cases + 1), "has operands that do not divide among its successors")?;
    let values = op.property(CASE_VALUES).and_then(Attribute::ty);
    require_types("case values", [values.map_or(ty, Type::element)], [ty])?;
    let count = values.and_then(Type::shaped).map_or(Some(0), |list| list.count());
    require(count == Some(cases as u64), "needs one value for each case")
}
