//! Making and freeing buffers.

use egret_ir::{Constraint, Effect, Op, OpDefinition, OpParts, Parser, Printer, RegionStyle, Traits, Type};

use super::{alignment, any_memref, check_same_memory, has_identity_layout, index, ranked};
use crate::support::{Checked, EXIT, Parsed, require, require_parent, require_types};

const SCOPE: &str = "memref.alloca_scope";
const RETURN: &str = "memref.alloca_scope.return";

pub fn ops() -> Vec<OpDefinition> {
    let line = || {
        Constraint::new("a memref of rank 1 without a layout", |ty| {
            matches!(ty, Type::MemRef(_)) && ty.rank() == Some(1) && has_identity_layout(ty)
        })
    };
    vec![
        allocation("memref.alloc").summary("Allocates a buffer on the heap."),
        allocation("memref.alloca")
            .with(egret_passes::TopLevelOnly)
            .summary("Allocates a buffer on the stack, until its function or `alloca_scope` ends."),
        OpDefinition::new("memref.dealloc", Traits::empty())
            .summary("Frees a buffer on the heap.")
            .operand("memref", any_memref())
            .effect(Effect::Free, "memref")
            .format("$memref attr-dict : type($memref)"),
        OpDefinition::new("memref.realloc", Traits::empty())
            .summary("Gives a buffer another length, and keeps the elements that both lengths have.")
            .operand("source", line())
            .operand("dynamicResultSize", index().optional())
            .result("result", line())
            .property("alignment", alignment())
            .effect(Effect::Read, "source")
            .effect(Effect::Free, "source")
            .effect(Effect::Allocate, "result")
            .format("$source (`(` $dynamicResultSize^ `)`)? attr-dict : type($source) to type($result)")
            .verifier(check_same_memory)
            .verifier(|op| check_dynamic_sizes(op, "dynamicResultSize")),
        OpDefinition::new(SCOPE, Traits::SSA_REGIONS | Traits::NO_MEMORY_EFFECT | Traits::ALLOCATION_SCOPE)
            .summary("Runs its body once, and then frees the stack buffers that were made in it.")
            .result("results", Constraint::any().many())
            .region_ending_in("bodyRegion", RETURN)
            .syntax(parse_scope, print_scope)
            .verifier(|op| {
                let takes_none = op.entry(0).is_some_and(|body| op.module().arguments(body).is_empty());
                require(takes_none, "needs a body without arguments")
            }),
        OpDefinition::new(RETURN, EXIT)
            .summary("Ends an `alloca_scope`, and gives its results.")
            .operand("results", Constraint::any().many())
            .format("attr-dict ($results^ : type($results))?")
            .verifier(|op| {
                let (module, scope) = (op.module(), require_parent(op, &[SCOPE])?);
                require_types("operands", module.types_of(op.operands()), module.types_of(scope.results()))
            }),
    ]
}

fn allocation(name: &str) -> OpDefinition {
    OpDefinition::new(name, Traits::empty())
        .operand("dynamicSizes", index().many())
        .operand("symbolOperands", index().many())
        .result("memref", ranked())
        .property("alignment", alignment())
        .effect(Effect::Allocate, "memref")
        .format("`(` $dynamicSizes `)` (`` [ $symbolOperands^ ])? attr-dict : type($memref)")
        .verifier(|op| check_dynamic_sizes(op, "dynamicSizes"))
        .verifier(check_symbols)
}

/// Checks that `group` has a value for each dynamic size of the result.
pub fn check_dynamic_sizes(op: Op, group: &str) -> Checked {
    let wanted = op.result_type(0).sizes().iter().filter(|size| size.is_none()).count();
    match op.group(group).len() {
        count if count == wanted => Ok(()),
        count => Err(format!("needs {wanted} dynamic sizes, but has {count}")),
    }
}

pub fn check_symbols(op: Op) -> Checked {
    let layout = op.result_type(0).shaped().and_then(|shaped| shaped.layout());
    let wanted = layout.map_or(0, |layout| match layout.as_strided() {
        Some(it) => it.strides.iter().chain([&it.offset]).filter(|it| it.is_none()).count(),
        None => layout.as_affine_map().map_or(0, |map| map.symbols),
    });
    match op.group("symbolOperands").len() {
        count if count == wanted => Ok(()),
        count => Err(format!("needs {wanted} symbols for its layout, but has {count}")),
    }
}

fn parse_scope(parser: &mut Parser, parts: &mut OpParts) -> Parsed {
    if parser.eat("->") {
        parts.results = parser.result_types()?;
    }
    parts.regions.push(parser.region_ending_in(&[], RETURN)?);
    parser.attributes(parts)
}

fn print_scope(printer: &mut Printer, op: Op) -> Option<()> {
    printer.text(" ");
    if !op.results().is_empty() {
        printer.text(" -> (").types_of(op.results()).text(")");
    }
    printer
        .text(" ")
        .region_implying_terminator(op.regions()[0], RegionStyle::BARE)
        .attributes(op, &[])
        .done()
}
