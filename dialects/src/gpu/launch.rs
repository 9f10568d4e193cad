//! `gpu.launch`, whose body is the kernel.

use egret_ir::{
    Argument, Attribute, Constraint, Op, OpDefinition, OpParts, Parser, Printer, Property, RegionStyle,
    Traits, Type, ValueId,
};

use super::attributes::token;
use super::function::{WORKGROUP_COUNT, parse_attributions, print_attributions, print_other_attributes};
use super::host::{dependencies, parse_async, print_async, promise};
use super::{Kernel, LAUNCH};
use crate::support::{
    Checked, EXIT, Parsed, SEGMENTS, operand_of, require, require_parent, require_types, sizes,
};

pub const TERMINATOR: &str = "gpu.terminator";
pub const GRID: [&str; 3] = ["gridSizeX", "gridSizeY", "gridSizeZ"];
pub const BLOCK: [&str; 3] = ["blockSizeX", "blockSizeY", "blockSizeZ"];
pub const CLUSTER: [&str; 3] = ["clusterSizeX", "clusterSizeY", "clusterSizeZ"];
pub const SHARED_SIZE: &str = "dynamicSharedMemorySize";
const SHARED_KEYWORD: &str = "dynamic_shared_memory_size";
/// Each keyword, its operands, and where its ids and its sizes start among the arguments of the body.
const LEVELS: [(&str, [&str; 3], [usize; 2]); 3] =
    [("clusters", CLUSTER, [12, 15]), ("blocks", GRID, [0, 6]), ("threads", BLOCK, [3, 9])];
const NAMES: [&str; 2] = ["module", "function"];

pub fn ops() -> Vec<OpDefinition> {
    // It may have any effect: an analysis of its body would take one thread's ids for those of all.
    let launch = OpDefinition::new(LAUNCH, Traits::SSA_REGIONS | Traits::ALLOCATION_SCOPE)
        .summary("Runs its body on each thread of a grid of blocks.");
    let launch = promise(with_sizes(launch, Constraint::exactly(Type::Index))).region("body");
    let launch = NAMES.into_iter().fold(launch, |op, name| op.property(name, Property::symbol().optional()));
    vec![
        launch.syntax(parse, print).verifier(verify),
        OpDefinition::new(TERMINATOR, EXIT)
            .summary("Ends a thread of a `gpu.launch`.")
            .format("attr-dict")
            .verifier(|op| require_parent(op, &[LAUNCH]).map(drop)),
    ]
}

/// The operands that both kinds of launch start with.
pub fn with_sizes(op: OpDefinition, size: Constraint) -> OpDefinition {
    let op = GRID.into_iter().chain(BLOCK).fold(dependencies(op), |op, name| op.operand(name, size.clone()));
    CLUSTER
        .into_iter()
        .fold(op, |op, name| op.operand(name, size.clone().optional()))
        .operand(SHARED_SIZE, Constraint::exactly(Type::integer(32)).optional())
        .verifier(|op| {
            let count: usize = CLUSTER.iter().map(|name| op.group(name).len()).sum();
            require(count == 0 || count == 3, "needs the size of a cluster along all axes, or along none")
        })
}

/// The sizes of the grid and of a block, of a valid `gpu.launch` or `gpu.launch_func`.
pub fn launch_sizes(op: Op) -> [[ValueId; 3]; 2] {
    [GRID, BLOCK].map(|names| names.map(|name| op.value(name)))
}

fn three<'s, T>(parser: &mut Parser<'s>, item: impl FnMut(&mut Parser<'s>) -> Parsed<T>) -> Parsed<Vec<T>> {
    let start = parser.position();
    let items = parser.list("(", ")", item)?;
    if items.len() == 3 { Ok(items) } else { Err(parser.error(start, "expected one for each of three axes")) }
}

fn parse(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    let (is_async, awaited) = parse_async(parser)?;
    parts.results.extend(is_async.then(token));
    let mut groups = vec![Vec::new(); 11];
    groups[0] = parser.resolve_all(&awaited, &vec![token(); awaited.len()])?;
    let mut names = vec![None; 18];
    for ((keyword, _, [ids, extents]), group) in LEVELS.into_iter().zip([7, 1, 4]) {
        if keyword == "clusters" && !parser.at(keyword) {
            continue;
        }
        parser.expect(keyword)?;
        let own = three(parser, Parser::operand)?;
        parser.expect("in")?;
        let bounds = three(parser, |parser| {
            let name = parser.operand()?;
            parser.expect("=")?;
            Ok((name, operand_of(parser, &Type::Index)?))
        })?;
        for (axis, (id, (extent, size))) in own.into_iter().zip(bounds).enumerate() {
            (names[ids + axis], names[extents + axis]) = (Some(id), Some(extent));
            groups[group + axis].push(size);
        }
    }
    if parser.eat(SHARED_KEYWORD) {
        groups[10].push(operand_of(parser, &Type::integer(32))?);
    }
    parts.set(SEGMENTS, sizes(&groups));
    parts.operands = groups.concat();
    for name in NAMES {
        if parser.eat(name) {
            parts.set(name, Attribute::symbol(&parser.within("(", ")", Parser::symbol)?));
        }
    }
    let mut arguments = names.into_iter().flatten().map(|name| Argument::new(name, Type::Index)).collect();
    let start = parser.position();
    if parse_attributions(parser, parts, &mut arguments)?.iter().flatten().any(|it| !it.is_empty()) {
        return Err(parser.error(start, "the buffers of a launch can have no attributes"));
    }
    parts.regions.push(parser.region(&arguments)?);
    parser.attributes(parts)
}

fn print(printer: &mut Printer, op: Op) -> Option<()> {
    op.attribute(WORKGROUP_COUNT).filter(|count| count.ty() == Some(&Type::integer(64)))?;
    print_async(printer, op)?;
    let parameters = Kernel::of(op).parameters;
    for (keyword, groups, [ids, extents]) in LEVELS.into_iter().filter(|it| it.2[0] < parameters.len()) {
        printer.text(" ").text(keyword).text("(").values(&parameters[ids..ids + 3]).text(") in (");
        printer.each(groups.into_iter().zip(&parameters[extents..]), |printer, (group, &extent)| {
            printer.value(extent).text(" = ").value(op.value(group))
        });
        printer.text(")");
    }
    for &size in op.group(SHARED_SIZE) {
        printer.text(" ").text(SHARED_KEYWORD).text(" ").value(size);
    }
    for (name, symbol) in NAMES.into_iter().filter_map(|name| Some((name, op.property(name)?))) {
        printer.text(" ").text(name).text("(").attribute(symbol).text(")");
    }
    print_attributions(printer, op);
    printer.text(" ").region(op.regions()[0], RegionStyle::BARE);
    print_other_attributes(printer, " ", op, &[SEGMENTS, WORKGROUP_COUNT, NAMES[0], NAMES[1]]);
    Some(())
}

fn verify(op: Op) -> Checked {
    let (module, parameters) = (op.module(), Kernel::verify(op)?.parameters);
    require_types("ids and sizes", module.types_of(parameters), vec![&Type::Index; parameters.len()])?;
    let mut ends = module.blocks(op.regions()[0]).iter().filter_map(|&block| module.last_op(block));
    let goes_on = |end: Op| end.name() == TERMINATOR || !end.successors().is_empty();
    require(ends.all(goes_on), "needs each block to end in a branch or in `gpu.terminator`")
}
