//! What the host does besides launching: device memory, and waiting.

use egret_ir::{Constraint, Effect, Op, OpDefinition, Operand, Parser, Printer, Property, Traits, Type};

use super::attributes::token;
use crate::memref::{any_memref, check_dynamic_sizes, check_symbols, ranked};
use crate::support::{Parsed, require};

const AWAITED: &str = "asyncDependencies";
const TOKEN: &str = "asyncToken";

pub fn ops() -> Vec<OpDefinition> {
    let queued = |name, summary: &'static str| {
        asynchronous(dependencies(OpDefinition::new(name, Traits::empty()).summary(summary)))
    };
    let registration = |name, summary: &'static str| {
        let unranked = |ty: &Type| matches!(ty, Type::MemRef(_)) && ty.rank().is_none();
        OpDefinition::new(name, Traits::empty())
            .summary(summary)
            .operand("value", Constraint::new("an unranked memref", unranked))
            .format("$value attr-dict : type($value)")
    };
    let indices = || Constraint::exactly(Type::Index).many();
    let alloc = queued("gpu.alloc", "Allocates a buffer on the device, which the host may share.")
        .operand("dynamicSizes", indices())
        .operand("symbolOperands", indices())
        .result("memref", ranked())
        .property("hostShared", Property::unit())
        .effect(Effect::Allocate, "memref")
        .format(
            "custom<async> (host_shared $hostShared^)? ` ` `(` $dynamicSizes `)` (`` [ $symbolOperands^ ])? \
             attr-dict : type($memref)",
        )
        .verifier(|op| check_dynamic_sizes(op, "dynamicSizes"))
        .verifier(check_symbols);
    let with_tokens = [
        queued("gpu.wait", "Waits for its tokens; or with `async`, gives a token that stands for them all.")
            .format("custom<async> attr-dict"),
        alloc,
        queued("gpu.dealloc", "Frees a buffer on the device.")
            .operand("memref", any_memref())
            .effect(Effect::Free, "memref")
            .format("custom<async> $memref attr-dict : type($memref)"),
        queued("gpu.memcpy", "Copies a buffer to, from or on the device. The target comes first.")
            .operand("dst", any_memref())
            .operand("src", any_memref())
            .effect(Effect::Write, "dst")
            .effect(Effect::Read, "src")
            .format("custom<async> $dst, $src : type($dst), type($src) attr-dict")
            .verifier(|op| {
                let [target, source] = ["dst", "src"].map(|name| op.module().type_of(op.value(name)));
                require(target.element() == source.element(), "needs buffers of one element type")?;
                let mut sizes = target.sizes().into_iter().zip(source.sizes());
                let agree = target.rank().zip(source.rank()).is_none_or(|(a, b)| a == b)
                    && sizes.all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b));
                require(agree, "needs buffers of one shape")
            }),
        queued("gpu.memset", "Fills a buffer on the device with a value.")
            .operand("dst", any_memref())
            .operand("value", Constraint::any())
            .derived_type("value", "dst", |ty| Some(ty.element().clone()))
            .effect(Effect::Write, "dst")
            .format("custom<async> $dst, $value : type($dst), type($value) attr-dict"),
    ];
    let others = [
        registration("gpu.host_register", "Lets kernels use a buffer of the host."),
        registration("gpu.host_unregister", "Undoes `gpu.host_register`."),
        OpDefinition::new("gpu.set_default_device", Traits::empty())
            .summary("Picks the device for the ops that follow.")
            .operand("devIndex", Constraint::exactly(Type::integer(32)))
            .format("attr-dict $devIndex"),
    ];
    with_tokens.into_iter().map(promise).chain(others).collect()
}

/// The tokens that an op waits for, as its next operands.
pub fn dependencies(op: OpDefinition) -> OpDefinition {
    op.operand(AWAITED, Constraint::exactly(token()).many())
}

/// The token that an op may give, as its next result.
pub fn promise(op: OpDefinition) -> OpDefinition {
    op.result(TOKEN, Constraint::exactly(token()).optional())
}

/// The directive for `async [%token]`.
pub fn asynchronous(op: OpDefinition) -> OpDefinition {
    op.directive(
        "async",
        &[],
        |parser, fields| {
            let (is_async, awaited) = parse_async(parser)?;
            fields.set_types(TOKEN, is_async.then(token));
            fields.set_operands(AWAITED, awaited);
            Ok(())
        },
        print_async,
    )
}

/// Whether the op gives a token, and those that it waits for.
pub fn parse_async<'s>(parser: &mut Parser<'s>) -> Parsed<(bool, Vec<Operand<'s>>)> {
    let is_async = parser.eat("async");
    Ok((is_async, if parser.at("[") { parser.list("[", "]", Parser::operand)? } else { Vec::new() }))
}

pub fn print_async(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(if op.group(TOKEN).is_empty() { "" } else { " async" });
    if !op.group(AWAITED).is_empty() {
        printer.text(" [").values(op.group(AWAITED)).text("]");
    }
    Some(())
}
