//! The custom forms of `toy` that no format can state.

use egret_ir::{Attribute, Diagnostic, Op, OpParts, Parser, Printer, RegionStyle, Type};

use super::ops::{RESHAPE, TRANSPOSE, signature};

type Parsed = Result<(), Diagnostic>;

/// Articles on Toy spell these ops in several ways, and all are read: the operands with or without
/// parentheses, their type inside or after those, and the result's after `to` or `->`, or not at all.
pub fn parse_computing(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let has_parentheses = parser.eat("(");
    let (operands, mut inputs) = (parser.operands()?, Vec::new());
    if has_parentheses {
        if parser.eat(":") {
            inputs = parser.separated(Parser::ty)?;
        }
        parser.expect(")")?;
    }
    parser.attributes(parts)?;
    if inputs.is_empty() {
        parser.expect(":")?;
        inputs = if parser.at("(") {
            parser.list("(", ")", Parser::ty)?
        } else {
            vec![parser.ty()?; operands.len()]
        };
    }
    parts.operands = parser.resolve_all(&operands, &inputs)?;
    parts.results = match parser.eat("to") || parser.eat("->") {
        true => vec![parser.ty()?],
        false => inputs.into_iter().take(1).collect(),
    };
    Ok(())
}

pub fn print_computing(printer: &mut Printer, op: Op) -> Option<()> {
    let (operands, result) = (op.operands(), op.result_type(0));
    if [TRANSPOSE, RESHAPE].contains(&op.name()) {
        return printer
            .text("(")
            .typed_values(operands)
            .text(")")
            .attributes(op, &[])
            .text(" to ")
            .ty(result)
            .done();
    }
    printer.text(" ").values(operands).attributes(op, &[]).text(" : ");
    match operands {
        [_] => printer.types_of(operands).text(" to ").ty(result),
        _ if op.module().types_of(operands).all(|ty| ty == result) => printer.ty(result),
        _ => printer.signature(operands, op.results()),
    }
    .done()
}

pub fn parse_constant(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parser.attributes(parts)?;
    let value = parser.attribute()?;
    parts.results.extend(value.ty().cloned());
    parts.set("value", value);
    Ok(())
}

pub fn print_constant(printer: &mut Printer, op: Op) -> Option<()> {
    let value = op.property("value").filter(|value| value.ty() == Some(op.result_type(0)))?;
    printer.attributes(op, &["value"]).text(" ").attribute(value).done()
}

pub fn parse_function(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    if let Some(visibility) = ["private", "public"].into_iter().find(|word| parser.eat(word)) {
        parts.set("sym_visibility", Attribute::string(visibility));
    }
    parts.set("sym_name", Attribute::string(parser.symbol()?));
    let arguments = parser.list("(", ")", Parser::typed_argument)?;
    let results = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
    parts.set(
        "function_type",
        Type::function(arguments.iter().map(|it| it.ty().clone()).collect(), results).into(),
    );
    parser.keyword_attributes(parts)?;
    parts.regions.push(parser.region(&arguments)?);
    Ok(())
}

pub fn print_function(printer: &mut Printer, op: Op) -> Option<()> {
    let module = op.module();
    if let Some(visibility) = op.property("sym_visibility") {
        printer.text(" ").text(visibility.as_str().filter(|it| ["private", "public"].contains(it))?);
    }
    printer.text(" ").symbol(op.symbol_name()?).text("(");
    printer.each(module.arguments(op.entry(0)?), |printer, &it| {
        printer.value(it).text(": ").ty(module.type_of(it)).argument_location(it)
    });
    printer.text(")");
    match &signature(op)?.results[..] {
        [] => {}
        [result] if !matches!(result, Type::Function(_)) => drop(printer.text(" -> ").ty(result)),
        _ => return None,
    }
    printer.keyword_attributes(op, &["sym_name", "sym_visibility", "function_type"]);
    printer.text(" ").region(op.regions()[0], RegionStyle::BARE).done()
}
