//! Tensors and memrefs as arguments. Lowering would make several parameters of each, so they become constants first.

use egret_ir::{Attribute, Builder, Diagnostic, Module, OpParts, Signedness, Traits, Type, ValueId};

use super::{parse_float, parse_integer};
use crate::build::Build;

fn is_buffer(ty: &Type) -> bool {
    matches!(ty, Type::Tensor(_) | Type::MemRef(_))
}

/// If `entry` takes a tensor or a memref, adds a function without parameters that calls it on `words`, and gives
/// the name of that.
pub fn bind_arguments(
    module: &mut Module,
    entry: &str,
    words: &[String],
) -> Result<Option<String>, Diagnostic> {
    let symbols = module.symbols();
    let function = symbols.get(entry).map(|&op| module.op(op));
    let function = function.filter(|op| op.traits().contains(Traits::FUNCTION_LIKE) && op.entry(0).is_some());
    let ty = function.and_then(|op| op.property("function_type")?.as_type()).cloned();
    let (Some(function), Some(Type::Function(signature))) = (function, ty) else { return Ok(None) };
    if !signature.inputs.iter().any(is_buffer) {
        return Ok(None);
    }
    if signature.inputs.len() != words.len() {
        let (count, given) = (signature.inputs.len(), words.len());
        let plural = if count == 1 { "" } else { "s" };
        let advice = "a tensor or memref is one word, with commas between its elements";
        return Err(
            function.error(format!("`{entry}` takes {count} argument{plural}, but got {given}; {advice}"))
        );
    }
    let read = |((ty, word), number): ((&Type, &String), usize)| {
        constant(ty, word).map_err(|why| function.error(format!("argument {number} of `{entry}`: {why}")))
    };
    let constants: Vec<_> =
        signature.inputs.iter().zip(words).zip(1..).map(read).collect::<Result<_, _>>()?;

    let mut names =
        (0..).map(|number| format!("{entry}.given{number}")).filter(|it| !symbols.contains_key(it));
    let mut fresh = || names.next().expect("the names do not end");
    let (location, top, mut globals) = (function.location().clone(), module.body(), Vec::new());
    let mut builder = Builder::new(module, top).at(location);
    let body = builder.region(&[], |builder, _| {
        let mut arguments = Vec::new();
        for (ty, value) in signature.inputs.iter().zip(constants) {
            arguments.push(argument(builder, ty, value, &mut fresh, &mut globals));
        }
        let call =
            OpParts::new(arguments, signature.results.clone()).with("callee", Attribute::symbol(entry));
        let results = builder.values("func.call", call);
        builder.op("func.return", OpParts::new(results, []));
    });
    for global in globals {
        builder.op("memref.global", global);
    }
    let (name, ty) = (fresh(), Type::function(Vec::new(), signature.results.clone()));
    let parts = OpParts::default().with("sym_name", Attribute::string(&name)).with("function_type", ty);
    builder.op("func.func", parts.with_region(body));
    Ok(Some(name))
}

/// `value` at the type `ty`. A memref gets a global to lie in.
fn argument(
    builder: &mut Builder,
    ty: &Type,
    value: Attribute,
    fresh: &mut dyn FnMut() -> String,
    globals: &mut Vec<OpParts>,
) -> ValueId {
    let (exact, cast) = match (ty, value.ty()) {
        (Type::MemRef(_), Some(tensor)) => {
            let (name, memref) = (fresh(), Type::memref(tensor.sizes(), ty.element().clone(), None, None));
            let global = OpParts::default()
                .with("sym_name", Attribute::string(&name))
                .with("sym_visibility", Attribute::string("private"));
            globals.push(global.with("type", memref.clone()).with("initial_value", value));
            let parts = OpParts::new([], [memref]).with("name", Attribute::symbol(&name));
            (builder.value("memref.get_global", parts), "memref.cast")
        }
        _ => (builder.constant(value), "tensor.cast"),
    };
    if builder.type_of(exact) == *ty { exact } else { builder.convert(cast, exact, ty) }
}

/// Of a tensor or a memref, it is a tensor whose sizes are all known.
fn constant(ty: &Type, word: &str) -> Result<Attribute, String> {
    let refusal = || format!("a value of type `{ty}` cannot be given on the command line");
    let element = ty.element();
    let number = |word: &str| {
        let bits = match (element, element.width()) {
            (Type::Float(format), _) => parse_float(word, *format),
            (Type::Index | Type::Integer(_, Signedness::Signless), Some(width @ 1..=128)) => {
                parse_integer(word, width)
            }
            _ => return Err(refusal()),
        };
        bits.map_err(|problem| format!("`{word}` {problem} `{element}`"))
    };
    let Some(shaped) = ty.shaped() else {
        return Attribute::from_bits(ty, number(word)?).ok_or_else(refusal);
    };
    let sizes = ty.sizes();
    let open = sizes.iter().filter(|size| size.is_none()).count();
    if is_buffer(ty)
        && (ty.rank().is_none() || open > 1 || shaped.layout().or(shaped.memory_space()).is_some())
    {
        return Err(refusal() + "; it needs a known rank, at most one `?`, and no layout or memory space");
    }
    let list = word.trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    if list.contains(['(', '[']) {
        return Err(format!("`{ty}` takes one list of numbers, row after row"));
    }
    let elements: Vec<u128> = list.split(',').map(|it| number(it.trim())).collect::<Result<_, _>>()?;
    let (count, known) =
        (elements.len() as i64, sizes.iter().flatten().fold(1, |a: i64, &b| a.saturating_mul(b)));
    if count != known && (open == 0 || known == 0 || count % known != 0) {
        let multiple = if open == 0 { "" } else { "a multiple of " };
        return Err(format!(
            "`{ty}` takes {multiple}{known} numbers with commas between them, but got {count}"
        ));
    }
    let exact = Type::tensor(sizes.iter().map(|size| size.or(Some(count / known))), element.clone());
    Attribute::dense(if is_buffer(ty) { &exact } else { ty }, elements).ok_or_else(refusal)
}
