//! The part of MLIR's `spirv` dialect that compute kernels need.

mod control;
mod instructions;
mod memory;
mod structure;
pub mod types;

use egret_ir::{Attribute, Diagnostic, Op, Parser, Property, Registry, Traits};
pub use instructions::Encoding;
pub use structure::Requirements;

type Parsed<T = ()> = Result<T, Diagnostic>;
type Checked = Result<(), String>;

const PURE: Traits = Traits::PURE.union(Traits::NO_MEMORY_EFFECT);
const EXIT: Traits = Traits::TERMINATOR.union(Traits::NO_MEMORY_EFFECT);

/// Adds the ops of the `spirv` dialect.
pub fn register(registry: &mut Registry) {
    let ops = [structure::ops(), control::ops(), memory::ops(), instructions::ops()];
    ops.into_iter().flatten().for_each(|op| registry.define(op));
}

/// `#spirv.KIND<WORD>`
pub fn keyword(kind: &str, word: &str) -> Attribute {
    Attribute::dialect(&format!("#spirv.{kind}<{word}>"))
}

/// The word of the [`keyword`] that is the property `name`.
pub fn word_of<'m>(op: Op<'m>, name: &str, kind: &str) -> Option<&'m str> {
    op.property(name)?.dialect_body(&format!("#spirv.{kind}"))
}

/// A [`keyword`] that is shown as `<WORD>`.
fn bracketed(kind: &str, accepts: fn(&str) -> bool) -> Property {
    Property::dialect(format!("#spirv.{kind}"), accepts)
}

/// A [`keyword`] that is shown as its word between two `quote`s.
fn spelled(kind: &'static str, quote: &'static str, accepts: fn(&str) -> bool) -> Property {
    let parse = move |parser: &mut Parser| Ok(keyword(kind, &word(parser, kind, accepts)?));
    bracketed(kind, accepts).syntax(parse, move |printer, value| {
        printer.text(quote).text(value.dialect_body(&format!("#spirv.{kind}"))?).text(quote).done()
    })
}

/// Takes a word, bare or in quotes.
fn word(parser: &mut Parser, kind: &str, accepts: fn(&str) -> bool) -> Parsed<String> {
    let (start, word) = (parser.position(), parser.name()?);
    match accepts(&word) {
        true => Ok(word.into()),
        false => Err(parser.error(start, format!("this is no {} of SPIR-V", kind.replace('_', " ")))),
    }
}

fn is_one_of<T: std::str::FromStr>(word: &str) -> bool {
    word.parse::<T>().is_ok()
}

/// `A|B`
fn is_flags(text: &str) -> bool {
    text.split('|').map(str::trim).all(|it| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric()))
}

fn require(holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(message.into()) }
}
