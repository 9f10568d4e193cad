//! Modules, and what stands directly in them.

use egret_ir::{
    Attribute, Constraint, Op, OpDefinition, OpParts, Parser, Printer, Property, RegionStyle, Symbols,
    Traits, Type,
};
use spirv::{AddressingModel, BuiltIn, Capability, ExecutionMode, ExecutionModel, MemoryModel};

use super::memory::pointers;
use super::types::pointee;
use super::{Checked, PURE, Parsed, is_flags, is_one_of, keyword, require, spelled, word, word_of};

/// What a module asks of a device: `#spirv.vce<v1.3, [Shader], []>`.
pub struct Requirements {
    pub minor_version: u32,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
}

impl Requirements {
    pub fn of(module: Op) -> Option<Self> {
        let text = module.property("vce_triple")?.dialect_body("#spirv.vce")?;
        let (version, lists) = text.strip_prefix("v1.")?.split_once(',')?;
        let words = |parser: &mut Parser| parser.list("[", "]", |parser| Ok(parser.name()?.into_owned()));
        let [capabilities, extensions] =
            Parser::whole(lists, |it| it.separated(words)).ok()?.try_into().ok()?;
        let capabilities = capabilities.iter().map(|it| it.parse().ok()).collect::<Option<_>>()?;
        Some(Self { minor_version: version.parse().ok()?, capabilities, extensions })
    }

    pub fn attribute(&self) -> Attribute {
        let Self { minor_version, capabilities, extensions } = self;
        keyword("vce", &format!("v1.{minor_version}, {capabilities:?}, [{}]", extensions.join(", ")))
    }
}

pub fn ops() -> Vec<OpDefinition> {
    let list = |description, accepts: fn(&Attribute) -> bool| {
        let is_list = move |value: &Attribute| value.as_array().is_some_and(|all| all.iter().all(accepts));
        Property::new(description, is_list)
    };
    vec![
        module(),
        function(),
        global(),
        OpDefinition::new("spirv.SpecConstant", Traits::empty())
            .summary("A constant that the host may set, by its `spec_id`, when it makes a pipeline.")
            .property("sym_name", Property::symbol_name())
            .property("default_value", Property::new("a number", |value| value.as_bits().is_some()))
            .syntax(parse_specialised, print_specialised),
        OpDefinition::new("spirv.mlir.addressof", PURE)
            .summary("Points to a global variable.")
            .result("pointer", pointers())
            .property("variable", Property::symbol())
            .format("$variable attr-dict : type($pointer)")
            .symbol_verifier(|op, symbols| {
                let ty =
                    referent(op, "variable", "spirv.GlobalVariable", symbols)?.map(|it| it.property("type"));
                require_type(op, ty.flatten().and_then(Attribute::as_type))
            }),
        OpDefinition::new("spirv.mlir.referenceof", PURE)
            .summary("The value of a specialisation constant.")
            .result("reference", Constraint::any())
            .property("spec_const", Property::symbol())
            .format("$spec_const attr-dict : type($reference)")
            .symbol_verifier(|op, symbols| {
                let constant = referent(op, "spec_const", "spirv.SpecConstant", symbols)?;
                require_type(op, constant.and_then(|it| it.property("default_value")?.ty()))
            }),
        OpDefinition::new("spirv.EntryPoint", Traits::empty())
            .summary("Lets the host run a function, and lists the built-in inputs that it reads.")
            .property("execution_model", spelled("execution_model", "\"", is_one_of::<ExecutionModel>))
            .property("fn", Property::symbol())
            .property("interface", list("a list of symbols", |it| it.as_symbol().is_some()))
            .directive(
                "interface",
                &["interface"],
                |parser, fields| {
                    parse_tail(parser, fields.parts(), "interface", |it| Ok(Attribute::symbol(&it.symbol()?)))
                },
                |printer, op| {
                    print_tail(printer, op, "interface", |printer, it| printer.attribute(it).done())
                },
            )
            .format("$execution_model $fn custom<interface> attr-dict")
            .symbol_verifier(|op, symbols| referent(op, "fn", "spirv.func", symbols).map(drop)),
        OpDefinition::new("spirv.ExecutionMode", Traits::empty())
            .summary("Says how an entry point runs: the size of its workgroups, or how it treats floats.")
            .property("fn", Property::symbol())
            .property("execution_mode", spelled("execution_mode", "\"", is_one_of::<ExecutionMode>))
            .property("values", list("a list of `i32`", |it| it.ty() == Some(&Type::integer(32))))
            .directive(
                "values",
                &["values"],
                |parser, fields| {
                    parse_tail(parser, fields.parts(), "values", |it| it.number_of(&Type::integer(32)))
                },
                |printer, op| print_tail(printer, op, "values", |printer, it| printer.bare_number(it)),
            )
            .format("$fn $execution_mode custom<values> attr-dict")
            .symbol_verifier(|op, symbols| referent(op, "fn", "spirv.func", symbols).map(drop)),
    ]
}

/// The op that the property `name` refers to, unless it is one that we do not know.
fn referent<'m>(op: Op, name: &str, kind: &str, symbols: &Symbols<'m>) -> Result<Option<Op<'m>>, String> {
    let symbol = op.property(name).and_then(Attribute::as_symbol).unwrap_or_default();
    let found = symbols.get(symbol).filter(|it| it.name() == kind || !it.is_known());
    let found = found.ok_or_else(|| format!("refers to `@{symbol}`, which is no `{kind}`"))?;
    Ok(found.is_known().then_some(found))
}

fn require_type(op: Op, wanted: Option<&Type>) -> Checked {
    require(wanted.is_none_or(|ty| ty == op.result_type(0)), "needs the type of what it refers to")
}

/// Takes `, a, b` as the array `name`.
fn parse_tail(
    parser: &mut Parser,
    parts: &mut OpParts,
    name: &str,
    item: fn(&mut Parser) -> Parsed<Attribute>,
) -> Parsed {
    let items = if parser.eat(",") { parser.separated(item)? } else { Vec::new() };
    parts.set(name, Attribute::array(items));
    Ok(())
}

fn print_tail(
    printer: &mut Printer,
    op: Op,
    name: &str,
    item: fn(&mut Printer, &Attribute) -> Option<()>,
) -> Option<()> {
    op.property(name)?.as_array()?.iter().try_for_each(|it| item(printer.text(", "), it))
}

fn module() -> OpDefinition {
    let traits =
        Traits::ISOLATED_FROM_ABOVE | Traits::GRAPH_REGIONS | Traits::NO_TERMINATOR | Traits::SYMBOL_TABLE;
    let requirements = Property::new("`#spirv.vce<…>`", |value| value.dialect_body("#spirv.vce").is_some());
    OpDefinition::new("spirv.module", traits)
        .summary("What becomes one binary: its variables, functions and entry points.")
        .property("sym_name", Property::symbol_name().optional())
        .property("addressing_model", spelled("addressing_model", "", is_one_of::<AddressingModel>))
        .property("memory_model", spelled("memory_model", "", is_one_of::<MemoryModel>))
        .property("vce_triple", requirements.optional())
        .region("body")
        .format("($sym_name^)? $addressing_model $memory_model (requires $vce_triple^)? attr-dict-with-keyword $body")
}

fn function() -> OpDefinition {
    OpDefinition::new("spirv.func", Traits::ISOLATED_FROM_ABOVE | Traits::SSA_REGIONS | Traits::FIXED_REGIONS)
        .summary("A function.")
        .property("sym_name", Property::symbol_name())
        .required("function_type", |value| matches!(value.as_type(), Some(Type::Function(_))))
        .property("function_control", spelled("function_control", "\"", is_flags))
        .region("body")
        .syntax(parse_function, print_function)
}

fn parse_function(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parts.set("sym_name", Attribute::string(parser.symbol()?));
    let arguments = parser.list("(", ")", Parser::typed_argument)?;
    let results = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
    let inputs = arguments.iter().map(|argument| argument.ty().clone()).collect();
    parts.set("function_type", Type::function(inputs, results).into());
    parts.set("function_control", keyword("function_control", &word(parser, "function_control", is_flags)?));
    parser.keyword_attributes(parts)?;
    parts.regions.push(parser.region(&arguments)?);
    Ok(())
}

/// Only the signature of an entry point, which is empty, gets the custom form.
fn print_function(printer: &mut Printer, op: Op) -> Option<()> {
    let is_bare = op.property("function_type")?.as_type()? == &Type::function(Vec::new(), Vec::new());
    (is_bare && op.module().arguments(op.entry(0)?).is_empty()).then_some(())?;
    let control = word_of(op, "function_control", "function_control")?;
    printer.text(" ").symbol(op.symbol_name()?).text("() \"").text(control).text("\"");
    printer.keyword_attributes(op, &["sym_name", "function_type", "function_control"]);
    printer.text(" ").region(op.regions()[0], RegionStyle::BARE).done()
}

fn global() -> OpDefinition {
    let is_pointer = |value: &Attribute| value.as_type().and_then(pointee).is_some();
    let is_built_in = |value: &Attribute| value.as_str().is_some_and(is_one_of::<BuiltIn>);
    let number = || Property::number(Type::integer(32)).optional();
    OpDefinition::new("spirv.GlobalVariable", Traits::empty())
        .summary("A buffer, the push constants, a built-in input, or memory of a workgroup.")
        .property("sym_name", Property::symbol_name())
        .property("type", Property::new("the type of a pointer", is_pointer))
        .property("descriptor_set", number())
        .property("binding", number())
        .property("built_in", Property::new("the name of a built-in input", is_built_in).optional())
        .format(
            "$sym_name (bind `(` $descriptor_set^ , $binding `)`)? (built_in `(` $built_in^ `)`)? attr-dict : $type",
        )
}

fn parse_specialised(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parts.set("sym_name", Attribute::string(parser.symbol()?));
    if parser.eat("spec_id") {
        parts.attributes.push(("spec_id".into(), parser.within("(", ")", Parser::attribute)?));
    }
    parser.expect("=")?;
    parts.set("default_value", parser.attribute()?);
    Ok(())
}

fn print_specialised(printer: &mut Printer, op: Op) -> Option<()> {
    op.attributes()
        .iter()
        .all(|(name, id)| &**name == "spec_id" && id.as_integer().is_some())
        .then_some(())?;
    printer.text(" ").symbol(op.symbol_name()?);
    if let Some(id) = op.attribute("spec_id") {
        printer.text(" spec_id(").display(id.as_integer()?).text(")");
    }
    printer.text(" = ").attribute(op.property("default_value")?).done()
}
