//! The `func` dialect: functions and calls.

mod function;

use egret_ir::{Attribute, FunctionType, Op, OpDefinition, OpParts, Parser, Printer, Symbols, Traits, Type};

use egret_passes::Call;
pub use function::{
    annotations, check_signature, parse_annotated, parse_signature, print_annotation, print_signature,
    signature,
};

use crate::support::{
    Checked, EXIT, PURE, Parsed, is_unit, parse_exit, print_exit, require_parent, require_types,
};

pub fn ops() -> Vec<OpDefinition> {
    let is_symbol = |value: &Attribute| value.as_symbol().is_some();
    let call = |name| with_signature_attributes(OpDefinition::new(name, Traits::empty())).results(..);
    vec![
        with_signature_attributes(function::definition()),
        OpDefinition::new("func.return", EXIT | Traits::RETURN_LIKE)
            .summary("Leaves the function with its results.")
            .operands(..)
            .syntax(parse_exit, print_exit)
            .verifier(verify_return),
        call("func.call")
            .summary("Calls a function by name.")
            .with(Call { callee: "callee".into() })
            .operands(..)
            .required("callee", is_symbol)
            .optional("no_inline", is_unit)
            .syntax(parse_call, print_call)
            .symbol_verifier(|op, symbols| check_call(op, 0, referent(op, "callee", symbols)?)),
        call("func.call_indirect")
            .summary("Calls a function that is a value.")
            .operands(1..)
            .syntax(parse_indirect_call, print_indirect_call)
            .verifier(|op| match op.operand_type(0) {
                Type::Function(callee) => check_call(op, 1, callee),
                other => Err(format!("needs a function to call, but has `{other}`")),
            }),
        OpDefinition::new("func.constant", PURE | Traits::CONSTANT_LIKE)
            .summary("A function as a value.")
            .results(1..=1)
            .required("value", is_symbol)
            .syntax(parse_constant, print_constant)
            .symbol_verifier(|op, symbols| {
                let expected = Type::Function(referent(op, "value", symbols)?.clone().into());
                require_types("a result", [op.result_type(0)], [&expected])
            }),
    ]
}

pub fn is_dictionaries(value: &Attribute) -> bool {
    value.as_array().is_some_and(|members| members.iter().all(|member| member.as_dictionary().is_some()))
}

pub fn with_signature_attributes(op: OpDefinition) -> OpDefinition {
    op.optional("arg_attrs", is_dictionaries).optional("res_attrs", is_dictionaries)
}

/// The type of the function that the op's `property` names.
fn referent<'m>(op: Op, property: &str, symbols: &Symbols<'m>) -> Checked<&'m FunctionType> {
    let name = op.property(property).and_then(Attribute::as_symbol).unwrap_or_default();
    let function = symbols.get(name).filter(|target| target.name() == function::NAME);
    function.and_then(function::signature).ok_or_else(|| format!("refers to `@{name}`, which is no function"))
}

fn check_call(op: Op, first_argument: usize, callee: &FunctionType) -> Checked {
    require_types("arguments", op.module().types_of(&op.operands()[first_argument..]), &callee.inputs)?;
    require_types("results", op.module().types_of(op.results()), &callee.results)
}

fn verify_return(op: Op) -> Checked {
    let Some(signature) = function::signature(require_parent(op, &[function::NAME])?) else { return Ok(()) };
    require_types("operands", op.module().types_of(op.operands()), &signature.results)
}

fn parse_call(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parts.set("callee", Attribute::symbol(&parser.symbol()?));
    let arguments = parser.list("(", ")", Parser::operand)?;
    parser.attributes(parts)?;
    parser.expect(":")?;
    let signature = parser.function_type()?;
    parts.operands = parser.resolve_all(&arguments, &signature.inputs)?;
    parts.results = signature.results;
    Ok(())
}

fn print_call(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" ").symbol(op.property("callee")?.as_symbol()?).text("(").values(op.operands()).text(")");
    printer.attributes(op, &["callee"]).text(" : ").signature(op.operands(), op.results());
    Some(())
}

fn parse_indirect_call(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let callee = parser.operand()?;
    let arguments = parser.list("(", ")", Parser::operand)?;
    parser.attributes(parts)?;
    parser.expect(":")?;
    let signature = parser.function_type()?;
    parts.operands.push(parser.resolve(callee, &Type::Function(signature.clone().into()))?);
    parts.operands.extend(parser.resolve_all(&arguments, &signature.inputs)?);
    parts.results = signature.results;
    Ok(())
}

fn print_indirect_call(printer: &mut Printer, op: Op) -> Option<()> {
    let (&callee, arguments) = op.operands().split_first()?;
    printer.text(" ").value(callee).text("(").values(arguments).text(")");
    printer.attributes(op, &[]).text(" : ").ty(op.operand_type(0));
    Some(())
}

fn parse_constant(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parser.attributes(parts)?;
    parts.set("value", Attribute::symbol(&parser.symbol()?));
    parser.expect(":")?;
    parts.results.push(parser.ty()?);
    Ok(())
}

fn print_constant(printer: &mut Printer, op: Op) -> Option<()> {
    printer.attributes(op, &["value"]).text(" ").symbol(op.property("value")?.as_symbol()?);
    printer.text(" : ").types_of(op.results());
    Some(())
}
