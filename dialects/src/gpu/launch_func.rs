//! `gpu.launch_func`, which launches a kernel by name.

use egret_ir::{
    Attribute, AttributeKind, Constraint, Fields, Op, OpDefinition, Parser, Printer, Property, Symbols,
    Traits, Type,
};

use super::function::KERNEL;
use super::host::{asynchronous, promise};
use super::launch::{BLOCK, CLUSTER, GRID, with_sizes};
use super::{FUNC, LAUNCH_FUNC, MODULE};
use crate::func::signature;
use crate::support::{Checked, Parsed, require, require_types};

/// The attribute of a module that has launches by name.
pub const CONTAINER: &str = "gpu.container_module";
pub const OPERANDS: &str = "kernelOperands";

pub fn ops() -> Vec<OpDefinition> {
    let size = Constraint::new("`index`, `i32` or `i64`", |ty| {
        [Type::Index, Type::integer(32), Type::integer(64)].contains(ty)
    });
    let op = OpDefinition::new(LAUNCH_FUNC, Traits::empty())
        .summary("Runs a kernel of a `gpu.module` on each thread of a grid of blocks.");
    let op = asynchronous(promise(with_sizes(op, size)))
        .operand(OPERANDS, Constraint::any().many())
        .operand("asyncObject", Constraint::any().optional())
        .same_type(&[GRID, BLOCK, CLUSTER].concat())
        .property("kernel", Property::new("a name such as `@module::@kernel`", |it| path(it).is_some()))
        .directive("sizeType", &[], parse_size_type, print_size_type)
        .directive("args", &[], parse_arguments, print_arguments)
        .format(
            "custom<async> (` ` < $asyncObject^ : type($asyncObject) >)? $kernel \
             (clusters in ` ` `(` $clusterSizeX^, $clusterSizeY, $clusterSizeZ `)`)? \
             blocks in ` ` `(` $gridSizeX, $gridSizeY, $gridSizeZ `)` \
             threads in ` ` `(` $blockSizeX, $blockSizeY, $blockSizeZ `)` custom<sizeType> \
             (dynamic_shared_memory_size $dynamicSharedMemorySize^)? custom<args> attr-dict",
        )
        .symbol_verifier(verify_kernel);
    vec![op]
}

/// The names of the module and of the kernel.
fn path(reference: &Attribute) -> Option<[&str; 2]> {
    let AttributeKind::Symbol(path) = reference.kind() else { return None };
    let [module, kernel] = &path[..] else { return None };
    Some([module, kernel])
}

/// `@module::@kernel`
pub fn reference(module: &str, kernel: &str) -> Attribute {
    let text = format!("{}::{}", Attribute::symbol(module), Attribute::symbol(kernel));
    text.parse().expect("a printed symbol can be read")
}

fn member<'m>(table: Op<'m>, name: &str) -> Option<Op<'m>> {
    let module = table.module();
    module.ops(table.entry(0)?).iter().map(|&op| module.op(op)).find(|op| op.symbol_name() == Some(name))
}

/// The function that a `gpu.launch_func` launches, unless that is in a binary.
pub fn launched(launch: Op<'_>) -> Option<Op<'_>> {
    let table = launch.ancestors().find(|op| op.traits().contains(Traits::SYMBOL_TABLE))?;
    path(launch.property("kernel")?)?.into_iter().try_fold(table, member)
}

fn parse_size_type<'s>(parser: &mut Parser<'s>, fields: &mut Fields<'_, 's>) -> Parsed {
    fields.set_types(GRID[0], [if parser.eat(":") { parser.ty()? } else { Type::Index }]);
    Ok(())
}

fn print_size_type(printer: &mut Printer, op: Op) -> Option<()> {
    if *op.module().type_of(op.value(GRID[0])) != Type::Index {
        printer.text(" : ").types_of(op.group(GRID[0]));
    }
    Some(())
}

fn parse_arguments<'s>(parser: &mut Parser<'s>, fields: &mut Fields<'_, 's>) -> Parsed {
    if parser.eat("args") {
        let pairs = parser.list("(", ")", |parser| {
            let operand = parser.operand()?;
            parser.expect(":")?;
            Ok((operand, parser.ty()?))
        })?;
        fields.set_operands(OPERANDS, pairs.iter().map(|pair| pair.0));
        fields.set_types(OPERANDS, pairs.into_iter().map(|pair| pair.1));
    }
    Ok(())
}

fn print_arguments(printer: &mut Printer, op: Op) -> Option<()> {
    if !op.group(OPERANDS).is_empty() {
        printer.text(" args(").each(op.group(OPERANDS), |printer, &it| printer.typed_values(&[it])).text(")");
    }
    Some(())
}

fn verify_kernel(op: Op, symbols: &Symbols) -> Checked {
    let around = op.ancestors().find(|it| it.name() == "builtin.module");
    let is_marked = around.is_some_and(|it| it.attribute(CONTAINER).is_some());
    require(is_marked, "must be in a module with the attribute `gpu.container_module`")?;
    let Some([container, name]) = op.property("kernel").and_then(path) else { return Ok(()) };
    let table = symbols.get(container).filter(|it| [MODULE, "gpu.binary"].contains(&it.name()));
    let table = table.ok_or_else(|| format!("refers to `@{container}`, which is no `gpu.module`"))?;
    if table.name() != MODULE {
        return Ok(());
    }
    let kernel = member(table, name).filter(|it| it.attribute(KERNEL).is_some());
    let kernel =
        kernel.ok_or_else(|| format!("refers to `@{name}`, which is no kernel of `@{container}`"))?;
    // A kernel that is converted already has other types than its launch.
    match signature(kernel).filter(|_| kernel.name() == FUNC) {
        Some(ty) => require_types("arguments", op.module().types_of(op.group(OPERANDS)), &ty.inputs),
        None => Ok(()),
    }
}
