//! Variables, loads, stores, atomics and barriers.

use egret_ir::{Constraint, Effect, Op, OpDefinition, OpParts, Parser, Printer, Traits, Type};
use spirv::{Op as Core, Scope, StorageClass};

use super::instructions::integers;
use super::types::{pointee, pointer, read_class};
use super::{Encoding, PURE, Parsed, bracketed, is_flags, is_one_of, keyword, require, word_of};

const UPDATES: [(Core, &str); 9] = [
    (Core::AtomicIAdd, "Adds to an integer"),
    (Core::AtomicAnd, "Clears bits of an integer"),
    (Core::AtomicOr, "Sets bits of an integer"),
    (Core::AtomicXor, "Flips bits of an integer"),
    (Core::AtomicSMin, "Lowers a signed integer to `value`"),
    (Core::AtomicSMax, "Raises a signed integer to `value`"),
    (Core::AtomicUMin, "Lowers an unsigned integer to `value`"),
    (Core::AtomicUMax, "Raises an unsigned integer to `value`"),
    (Core::AtomicExchange, "Replaces a number"),
];

pub fn ops() -> Vec<OpDefinition> {
    let scope = || bracketed("scope", is_one_of::<Scope>);
    let semantics = || bracketed("memory_semantics", is_flags);
    let atomic = |code| {
        instruction(code, Traits::empty())
            .operand("pointer", pointers())
            .operand("value", Constraint::any())
            .result("result", Constraint::any())
            .derived_type("value", "pointer", target)
            .same_type(&["value", "result"])
            .property("memory_scope", scope())
    };
    let updates = UPDATES.map(|(code, action)| {
        atomic(code)
            .summary(format!("{action} in one step, and gives the old one."))
            .property("semantics", semantics())
            .format("$memory_scope $semantics $pointer, $value attr-dict : type($pointer)")
    });
    let others = [
        atomic(Core::AtomicCompareExchange)
            .summary("Replaces an integer in one step if it equals `comparator`, and gives the old one.")
            .operand("comparator", integers())
            .same_type(&["value", "comparator"])
            .property("equal_semantics", semantics())
            .property("unequal_semantics", semantics())
            .format(
                "$memory_scope $equal_semantics $unequal_semantics $pointer, $value, $comparator attr-dict : \
                 type($pointer)",
            ),
        instruction(Core::ControlBarrier, Traits::empty())
            .summary("Waits for the other invocations of a scope, and orders their accesses to memory.")
            .property("execution_scope", scope())
            .property("memory_scope", scope())
            .property("memory_semantics", semantics())
            .format("$execution_scope, $memory_scope, $memory_semantics attr-dict"),
        instruction(Core::AccessChain, PURE)
            .summary("Points to a part of what another pointer points to.")
            .operand("base", pointers())
            .operand("indices", integers().many())
            .result("part", pointers())
            .format("$base [ $indices ] attr-dict : type($base), type($indices) -> type($part)"),
        instruction(Core::Load, Traits::empty())
            .summary("Reads through a pointer.")
            .operand("pointer", pointers())
            .result("value", Constraint::any())
            .derived_type("value", "pointer", target)
            .syntax(|parser, parts| parse_access(parser, parts, false), print_access),
        instruction(Core::Store, Traits::empty())
            .summary("Writes through a pointer.")
            .operand("pointer", pointers())
            .operand("value", Constraint::any())
            .derived_type("value", "pointer", target)
            .syntax(|parser, parts| parse_access(parser, parts, true), print_access),
        variable(),
    ];
    updates.into_iter().chain(others).collect()
}

fn instruction(code: Core, traits: Traits) -> OpDefinition {
    OpDefinition::new(&format!("spirv.{code:?}"), traits).with(Encoding::Core(code))
}

pub fn pointers() -> Constraint {
    Constraint::new("a pointer", |ty| pointee(ty).is_some())
}

fn target(ty: &Type) -> Option<Type> {
    Some(pointee(ty)?.0)
}

fn variable() -> OpDefinition {
    let class = bracketed("storage_class", |word| word == "Function");
    instruction(Core::Variable, Traits::empty())
        .summary("Memory that one invocation has for the time of a function.")
        .operand("initializer", Constraint::any().optional())
        .result("pointer", pointers())
        .derived_type("initializer", "pointer", target)
        .property("storage_class", class)
        .effect(Effect::Allocate, "pointer")
        .directive(
            "class",
            &["storage_class"],
            |_, fields| {
                fields.parts().set("storage_class", keyword("storage_class", "Function"));
                Ok(())
            },
            |_, op| word_of(op, "storage_class", "storage_class").map(drop),
        )
        .format("(init `(` $initializer^ `)`)? custom<class> attr-dict : type($pointer)")
        .verifier(|op| {
            let class = pointee(op.result_type(0)).map(|it| it.1);
            require(class == Some(StorageClass::Function), "needs a pointer of the class `Function`")
        })
}

/// `"Class" %pointer : type`, with a value after the pointer for a store.
fn parse_access(parser: &mut Parser, parts: &mut OpParts, stores: bool) -> Parsed {
    let (class, mut operands) = (read_class(parser)?, vec![parser.operand()?]);
    if stores {
        parser.expect(",")?;
        operands.push(parser.operand()?);
    }
    parser.attributes(parts)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    let types = [pointer(ty.clone(), class), ty.clone()];
    parts.operands = parser.resolve_all(&operands, &types[..operands.len()])?;
    parts.results.extend((!stores).then_some(ty));
    Ok(())
}

fn print_access(printer: &mut Printer, op: Op) -> Option<()> {
    let (ty, class) = pointee(op.operand_type(0)).filter(|_| op.properties().is_empty())?;
    printer
        .text(&format!(" \"{class:?}\" "))
        .values(op.operands())
        .attributes(op, &[])
        .text(" : ")
        .ty(&ty)
        .done()
}
