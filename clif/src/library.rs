//! The dialect's definitions, its rules, and their proofs.

use egret_ir::{Diagnostics, Source};
use egret_rules::{Library, ProofTable, Rule, Term, TermKind};

macro_rules! source {
    ($name:literal) => {
        Source::new(concat!("clif/library/", $name), include_str!(concat!("../library/", $name)))
    };
}

fn expect_sound<T>(outcome: Result<T, Diagnostics>) -> T {
    outcome.unwrap_or_else(|errors| panic!("the library for Cranelift is faulty:\n{errors}"))
}

fn rule_files() -> [Source; 2] {
    [source!("carried.rules"), source!("own.rules")]
}

/// Whether `library` has the dialect's ops.
pub fn is_defined(library: &Library) -> bool {
    library.op_named("clif.iadd").is_some()
}

/// Adds the dialect's ops to `library`, which has the built-in definitions and none of a user's.
pub fn define(library: &mut Library) {
    if !is_defined(library) {
        expect_sound(library.load(&source!("ops.rules")));
        library.seal();
    }
}

/// The built-in ops and the dialect's, without any rule.
pub fn definitions() -> Library {
    let mut library = egret_dialects::definitions();
    define(&mut library);
    library
}

/// [`definitions`] with the rules for Cranelift: those carried from LLVM, and its own.
pub fn library() -> Library {
    let mut library = definitions();
    expect_sound(library.load_indexed(&rule_files(), include_str!("../library/index.txt")));
    library
}

/// What `library/index.txt` should hold.
#[doc(hidden)]
pub fn library_index() -> String {
    expect_sound(definitions().index(&rule_files()))
}

/// What has been proved of those rules.
pub fn proofs() -> ProofTable {
    ProofTable::parse(&source!("proofs.txt")).unwrap_or_default()
}

/// Whether all the ops of `rule` are the dialect's.
pub fn is_native(library: &Library, rule: &Rule) -> bool {
    let is_foreign = |term: &Term| match term.kind {
        TermKind::Op { op, .. } => !library.op(op).name().starts_with("clif."),
        _ => false,
    };
    !rule.is_sequence() && !rule.left().any(&is_foreign) && !rule.right().any(&is_foreign)
}
