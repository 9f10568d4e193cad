//! Modules of device code, and their functions.

use egret_ir::{
    Argument, Attribute, Constraint, NamedAttribute, Op, OpDefinition, OpParts, Parser, Printer, Property,
    RegionStyle, Traits, Type, ValueId,
};
use egret_passes::Jump;

use super::{FUNC, LAUNCH, MODULE, space_of};
use crate::func::{self, annotations, print_annotation, signature};
use crate::support::{Checked, EXIT, Parsed, is_unit, require, require_parent, require_types};

/// The attribute that marks a function which the host may launch.
pub const KERNEL: &str = "gpu.kernel";
/// The attribute that counts the buffers in workgroup memory.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";
pub const SPACES: [&str; 2] = ["workgroup", "private"];
pub const ON_ATTRIBUTIONS: [&str; 2] = ["workgroup_attrib_attrs", "private_attrib_attrs"];

pub fn ops() -> Vec<OpDefinition> {
    let table =
        Traits::ISOLATED_FROM_ABOVE | Traits::GRAPH_REGIONS | Traits::NO_TERMINATOR | Traits::SYMBOL_TABLE;
    let list = |what| Property::new(what, |value| value.as_array().is_some_and(|all| !all.is_empty()));
    let targets = list("a list of targets").optional().starting(|parser| parser.at("["));
    vec![
        OpDefinition::new(MODULE, table)
            .summary("Holds the functions and globals that are compiled for a device together.")
            .property("sym_name", Property::symbol_name())
            .property("targets", targets)
            .property("offloadingHandler", Property::any().optional())
            .region("body")
            .directive(
                "body",
                &[],
                |parser, fields| {
                    let region = parser.region(&[])?;
                    if parser.module().blocks(region).is_empty() {
                        parser.module().append_block(region, &[]);
                    }
                    fields.parts().regions[0] = region;
                    Ok(())
                },
                |printer, op| printer.text(" ").region(op.regions()[0], RegionStyle::BARE).done(),
            )
            .format("$sym_name (< $offloadingHandler^ >)? ($targets^)? attr-dict-with-keyword custom<body>")
            .verifier(|op| {
                let module = op.module();
                let is_plain =
                    matches!(module.blocks(op.regions()[0]), [block] if module.arguments(*block).is_empty());
                require(is_plain, "needs one block, without arguments")
            }),
        OpDefinition::new("gpu.binary", Traits::empty())
            .summary("Holds a module that is compiled already. Egret carries it along, and cannot run it.")
            .property("sym_name", Property::symbol_name())
            .property("offloadingHandler", Property::any().optional())
            .property("objects", list("a list of objects"))
            .directive(
                "handler",
                &["offloadingHandler"],
                |parser, fields| {
                    let stated =
                        parser.at("<").then(|| parser.within("<", ">", Parser::attribute)).transpose()?;
                    fields
                        .parts()
                        .set("offloadingHandler", stated.unwrap_or(Attribute::dialect("#gpu.select_object")));
                    Ok(())
                },
                |printer, op| {
                    printer.text(" <").attribute(op.property("offloadingHandler")?).text(">").done()
                },
            )
            .format("$sym_name custom<handler> attr-dict $objects"),
        function(),
        OpDefinition::new("gpu.return", EXIT | Traits::RETURN_LIKE)
            .summary("Leaves a `gpu.func` with its results.")
            .operand("values", Constraint::any().many())
            .format("attr-dict ($values^ : type($values))?")
            .verifier(|op| {
                let Some(signature) = signature(require_parent(op, &[FUNC])?) else { return Ok(()) };
                require_types("operands", op.module().types_of(op.operands()), &signature.results)
            }),
    ]
}

fn function() -> OpDefinition {
    let traits =
        Traits::FUNCTION_LIKE | Traits::ISOLATED_FROM_ABOVE | Traits::SSA_REGIONS | Traits::ALLOCATION_SCOPE;
    let sizes = Property::new("three sizes", |it| it.as_integer_array(32).is_some_and(|it| it.len() == 3));
    let op = OpDefinition::new(FUNC, traits)
        .summary("A function on a device, with its buffers in workgroup and private memory; or a kernel.")
        .with(Jump { op: "cf.br".into() })
        .region("body")
        .required("function_type", |value| matches!(value.as_type(), Some(Type::Function(_))))
        .syntax(parse, print)
        .verifier(verify);
    let op = ON_ATTRIBUTIONS.into_iter().fold(op, |op, name| op.optional(name, func::is_dictionaries));
    ["known_block_size", "known_grid_size", "known_cluster_size"]
        .into_iter()
        .fold(func::with_signature_attributes(op), |op, name| op.property(name, sizes.clone().optional()))
}

/// The entry arguments of a `gpu.func` or a `gpu.launch`, by what they are.
#[derive(Clone, Copy, Default)]
pub struct Kernel<'m> {
    /// Those of a launch are the ids of the block and the thread, then the sizes of the grid and the block,
    /// and then perhaps the id and the size of the cluster, each along three axes.
    pub parameters: &'m [ValueId],
    /// The buffers that the threads of a block share.
    pub workgroup: &'m [ValueId],
    /// The buffers that each thread has to itself.
    pub private: &'m [ValueId],
}

impl<'m> Kernel<'m> {
    /// All are empty if the op is malformed.
    pub fn of(op: Op<'m>) -> Self {
        Self::checked(op).unwrap_or_default()
    }

    fn checked(op: Op<'m>) -> Option<Self> {
        let count = match op.name() {
            LAUNCH => 12 + 6 * op.group("clusterSizeX").len(),
            _ => signature(op)?.inputs.len(),
        };
        let (parameters, buffers) = op.module().arguments(op.entry(0)?).split_at_checked(count)?;
        let shared = op.attribute(WORKGROUP_COUNT).map_or(Some(0), Attribute::as_integer)?;
        let (workgroup, private) = buffers.split_at_checked(usize::try_from(shared).ok()?)?;
        Some(Self { parameters, workgroup, private })
    }

    pub(super) fn verify(op: Op<'m>) -> Checked<Self> {
        let kernel =
            Self::checked(op).ok_or("needs a body with an argument for each parameter and buffer")?;
        for (space, buffers) in SPACES.into_iter().zip([kernel.workgroup, kernel.private]) {
            let fits = |ty: &&Type| {
                matches!(ty, Type::MemRef(_))
                    && ty.rank().is_some()
                    && space_of(ty).is_none_or(|it| it == space)
            };
            if let Some(ty) = op.module().types_of(buffers).find(|ty| !fits(ty)) {
                return Err(format!(
                    "needs ranked memrefs in {space} memory after `{space}`, but has `{ty}`"
                ));
            }
        }
        Ok(kernel)
    }
}

/// The size of the blocks that a `gpu.func` is launched with, if it says so.
pub fn known_block_size(function: Op) -> Option<[i64; 3]> {
    known_size(function, "known_block_size")
}

pub fn known_size(function: Op, name: &str) -> Option<[i64; 3]> {
    function.property(name)?.as_integer_array(32)?.try_into().ok()
}

/// Takes `workgroup(…) private(…)`, and adds their names to `arguments`. Gives the attributes of each.
pub fn parse_attributions<'s>(
    parser: &mut Parser<'s>,
    parts: &mut OpParts,
    arguments: &mut Vec<Argument<'s>>,
) -> Parsed<[Vec<Vec<NamedAttribute>>; 2]> {
    let mut lists: [Vec<_>; 2] = Default::default();
    for (space, list) in SPACES.into_iter().zip(&mut lists) {
        if parser.eat(space) {
            *list = parser.list("(", ")", |parser| {
                let name = parser.operand()?;
                parser.expect(":")?;
                let (ty, entries) = func::parse_annotated(parser)?;
                arguments.push(parser.argument(name, ty)?);
                Ok(entries)
            })?;
        }
    }
    parts.attributes.push((WORKGROUP_COUNT.into(), Attribute::i64(lists[0].len() as i64)));
    Ok(lists)
}

pub fn print_attributions(printer: &mut Printer, op: Op) {
    let kernel = Kernel::of(op);
    for (at, buffers) in [kernel.workgroup, kernel.private].into_iter().enumerate() {
        if buffers.is_empty() {
            continue;
        }
        let own = annotations(op, ON_ATTRIBUTIONS[at]);
        printer.text(" ").text(SPACES[at]).text("(").each(
            buffers.iter().enumerate(),
            |printer, (at, &it)| {
                print_annotation(printer.value(it).text(" : ").types_of(&[it]), own.get(at));
                printer.argument_location(it)
            },
        );
        printer.text(")");
    }
}

fn parse(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    parts.attributes.push(("sym_name".into(), Attribute::string(parser.symbol()?)));
    let mut arguments = func::parse_signature(parser, parts)?;
    for (name, list) in ON_ATTRIBUTIONS.into_iter().zip(parse_attributions(parser, parts, &mut arguments)?) {
        if list.iter().any(|entries| !entries.is_empty()) {
            parts.set(name, Attribute::array(list.into_iter().map(Attribute::dictionary).collect()));
        }
    }
    if parser.eat("kernel") {
        parts.attributes.push((KERNEL.into(), Attribute::unit()));
    }
    parser.keyword_attributes(parts)?;
    parts.regions.push(parser.region(&arguments)?);
    Ok(())
}

fn print(printer: &mut Printer, op: Op) -> Option<()> {
    let kernel = Kernel::of(op);
    // What the custom form says must be read back the same.
    op.attribute(WORKGROUP_COUNT).filter(|count| count.ty() == Some(&Type::integer(64)))?;
    for (name, buffers) in ON_ATTRIBUTIONS.into_iter().zip([kernel.workgroup, kernel.private]) {
        let own = annotations(op, name);
        (op.property(name).is_none() || own.len() == buffers.len() && own.iter().any(|it| !it.is_empty()))
            .then_some(())?;
    }
    func::print_signature(printer.text(" ").symbol(op.symbol_name()?), op)?;
    print_attributions(printer, op);
    printer.text(if op.attribute(KERNEL).is_some() { " kernel" } else { "" });
    let shown = ["sym_name", "function_type", "arg_attrs", "res_attrs", KERNEL, WORKGROUP_COUNT];
    print_other_attributes(printer, " attributes ", op, &[&shown[..], &ON_ATTRIBUTIONS].concat());
    printer.text(" ").region(op.regions()[0], RegionStyle::BARE).done()
}

/// As [`Printer::attributes`], for an op whose syntax shows some attributes that are no properties.
pub fn print_other_attributes(printer: &mut Printer, prefix: &str, op: Op, shown: &[&str]) {
    let all = op.properties().iter().chain(op.attributes());
    let mut others: Vec<_> = all.filter(|entry| !shown.contains(&&*entry.0)).cloned().collect();
    others.sort_by(|a, b| a.0.cmp(&b.0));
    if !others.is_empty() {
        printer.text(prefix).dictionary(&others);
    }
}

fn verify(op: Op) -> Checked {
    require_parent(op, &[MODULE])?;
    require(
        op.attribute("sym_name").and_then(Attribute::as_str).is_some(),
        "needs the attribute `sym_name`",
    )?;
    let (signature, kernel) = (func::check_signature(op)?, Kernel::verify(op)?);
    if let Some(mark) = op.attribute(KERNEL) {
        require(is_unit(mark), "needs `gpu.kernel` without a value")?;
        require(signature.results.is_empty(), "is a kernel, so it can have no results")?;
    }
    require_types("entry arguments", op.module().types_of(kernel.parameters), &signature.inputs)
}
