//! `func.func`.

use egret_ir::{
    Argument, Attribute, FunctionType, NamedAttribute, Op, OpDefinition, OpParts, Parser, Printer,
    RegionStyle, Traits, Type,
};

use egret_passes::Jump;

use crate::support::{Checked, Parsed, is_string, is_unit, require, require_types};

pub const NAME: &str = "func.func";

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

pub fn definition() -> OpDefinition {
    OpDefinition::new(
        NAME,
        Traits::FUNCTION_LIKE | Traits::ISOLATED_FROM_ABOVE | Traits::SSA_REGIONS | Traits::ALLOCATION_SCOPE,
    )
    .summary("A function, or without a body its declaration.")
    .with(Jump { op: "cf.br".into() })
    .regions(1..=1)
    .required("sym_name", is_string)
    .required("function_type", |value| matches!(value.as_type(), Some(Type::Function(_))))
    .optional("sym_visibility", |value| value.as_str().is_some_and(|name| VISIBILITIES.contains(&name)))
    .optional("no_inline", is_unit)
    .default_dialect("func")
    .syntax(parse, print)
    .verifier(verify)
}

pub fn signature(function: Op<'_>) -> Option<&FunctionType> {
    let Type::Function(signature) = function.property("function_type")?.as_type()? else { return None };
    Some(signature)
}

/// A parameter or result.
type Annotated = (Type, Vec<NamedAttribute>);

pub fn parse_annotated(parser: &mut Parser) -> Parsed<Annotated> {
    Ok((parser.ty()?, if parser.at("{") { parser.dictionary()? } else { Vec::new() }))
}

/// Stores the annotations as the property `name`, if there are any, and returns the types.
fn store_annotations(parts: &mut OpParts, name: &str, items: Vec<Annotated>) -> Vec<Type> {
    let (types, annotations): (_, Vec<_>) = items.into_iter().unzip();
    if annotations.iter().any(|entries| !entries.is_empty()) {
        parts.set(name, Attribute::array(annotations.into_iter().map(Attribute::dictionary).collect()));
    }
    types
}

fn parse(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    if let Some(visibility) = VISIBILITIES.into_iter().find(|keyword| parser.eat(keyword)) {
        parts.set("sym_visibility", Attribute::string(visibility));
    }
    parts.set("sym_name", Attribute::string(parser.symbol()?));
    let arguments = parse_signature(parser, parts)?;
    parser.keyword_attributes(parts)?;
    parts.regions.push(parse_body(parser, &arguments)?);
    Ok(())
}

/// Takes `(%a: t) -> u`, and gives the parameters, if they have names.
pub fn parse_signature<'s>(parser: &mut Parser<'s>, parts: &mut OpParts) -> Parsed<Vec<Argument<'s>>> {
    let (start, mut arguments) = (parser.position(), Vec::new());
    let inputs = parser.list("(", ")", |parser| {
        if !parser.at("%") {
            let parameter = parse_annotated(parser)?;
            parser.trailing_location()?;
            return Ok(parameter);
        }
        let name = parser.operand()?;
        parser.expect(":")?;
        let parameter = parse_annotated(parser)?;
        arguments.push(parser.argument(name, parameter.0.clone())?);
        Ok(parameter)
    })?;
    if !arguments.is_empty() && arguments.len() != inputs.len() {
        return Err(parser.error(start, "name all the parameters, or none"));
    }
    let results = match parser.eat("->") {
        false => Vec::new(),
        true if parser.at("(") => parser.list("(", ")", parse_annotated)?,
        true => vec![(parser.ty()?, Vec::new())],
    };
    let inputs = store_annotations(parts, "arg_attrs", inputs);
    let results = store_annotations(parts, "res_attrs", results);
    parts.set("function_type", Type::function(inputs, results).into());
    Ok(arguments)
}

fn parse_body<'s>(parser: &mut Parser<'s>, arguments: &[Argument<'s>]) -> Parsed<egret_ir::RegionId> {
    if !parser.at("{") {
        return Ok(parser.module().create_region());
    }
    let start = parser.position();
    let body = parser.region(arguments)?;
    if parser.module().blocks(body).is_empty() {
        return Err(parser.error(start, "a body cannot be empty; a declaration has no braces"));
    }
    Ok(body)
}

/// The dictionaries in the property `name`; none if it is absent.
pub fn annotations<'m>(op: Op<'m>, name: &str) -> Vec<&'m [NamedAttribute]> {
    let members = op.property(name).and_then(Attribute::as_array).unwrap_or_default();
    members.iter().filter_map(Attribute::as_dictionary).collect()
}

pub fn print_annotation(printer: &mut Printer, entries: Option<&&[NamedAttribute]>) {
    if let Some(entries) = entries.filter(|entries| !entries.is_empty()) {
        printer.text(" ").dictionary(entries);
    }
}

fn print(printer: &mut Printer, op: Op) -> Option<()> {
    if let Some(visibility) = op.property("sym_visibility") {
        printer.text(" ").text(visibility.as_str().filter(|_| visibility.ty().is_none())?);
    }
    let name = op.property("sym_name").filter(|name| name.ty().is_none())?.as_str()?;
    print_signature(printer.text(" ").symbol(name), op)?;
    printer
        .keyword_attributes(op, &["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"]);
    if op.entry(0).is_some() {
        printer.text(" ").region(op.regions()[0], RegionStyle::BARE);
    }
    Some(())
}

pub fn print_signature(printer: &mut Printer, op: Op) -> Option<()> {
    let (module, body, signature) = (op.module(), op.regions()[0], signature(op)?);
    let [on_inputs, on_results] = ["arg_attrs", "res_attrs"].map(|name| {
        let all = annotations(op, name);
        // A list of empty dictionaries would not be read back.
        (op.property(name).is_none() || all.iter().any(|entries| !entries.is_empty())).then_some(all)
    });
    let (on_inputs, on_results) = (on_inputs?, on_results?);
    let entry = module.blocks(body).first();
    printer.text("(").each(signature.inputs.iter().enumerate(), |printer, (at, ty)| {
        let argument = entry.map(|&entry| module.arguments(entry)[at]);
        if let Some(argument) = argument {
            printer.value(argument).text(": ");
        }
        print_annotation(printer.ty(ty), on_inputs.get(at));
        argument.into_iter().fold(printer, Printer::argument_location)
    });
    printer.text(")");
    match &signature.results[..] {
        [] => {}
        [only] if on_results.is_empty() && !matches!(only, Type::Function(_)) => {
            printer.text(" -> ").ty(only);
        }
        results => {
            printer.text(" -> (").each(results.iter().enumerate(), |printer, (at, ty)| {
                print_annotation(printer.ty(ty), on_results.get(at));
                printer
            });
            printer.text(")");
        }
    }
    Some(())
}

/// The function's type, if what is said of its parameters and results fits that.
pub fn check_signature(op: Op<'_>) -> Checked<&FunctionType> {
    let signature = signature(op).ok_or("needs a function type")?;
    for (name, count) in [("arg_attrs", signature.inputs.len()), ("res_attrs", signature.results.len())] {
        let all = annotations(op, name);
        if op.property(name).is_some() && all.len() != count {
            return Err(format!("needs {count} dictionaries in `{name}`, but has {}", all.len()));
        }
        if let Some((key, _)) = all.into_iter().flatten().find(|(key, _)| !key.contains('.')) {
            return Err(format!("needs a dialect's prefix on `{key}` in its signature"));
        }
    }
    Ok(signature)
}

fn verify(op: Op) -> Checked {
    let (module, signature) = (op.module(), check_signature(op)?);
    let may_hold_symbols = |parent: Op| !parent.is_known() || parent.traits().contains(Traits::SYMBOL_TABLE);
    require(op.parent().is_none_or(may_hold_symbols), "must be directly inside a symbol table")?;
    match module.blocks(op.regions()[0]).first() {
        Some(&entry) => {
            require_types("entry arguments", module.types_of(module.arguments(entry)), &signature.inputs)
        }
        None => {
            let visibility = op.property("sym_visibility").and_then(Attribute::as_str);
            require(visibility.is_some_and(|name| name != "public"), "has no body, so it must be `private`")
        }
    }
}
