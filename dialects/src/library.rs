//! The built-in op definitions and rules, and the proofs of those rules.

use egret_ir::Source;
use egret_rules::{Library, ProofTable};

macro_rules! files {
    ($folder:literal: $($name:literal)+) => {
        &[$((
            concat!("dialects/library/", $folder, "/", $name, ".rules"),
            include_str!(concat!("../library/", $folder, "/", $name, ".rules")),
        )),+]
    };
}

const DEFINITIONS: &[(&str, &str)] =
    files!("ops": "prelude" "integer" "float" "llvm" "arith" "interval" "float-helpers");

const RULES: &[(&str, &str)] = files!("rules":
    "add" "negate" "multiply" "divide" "bitwise" "shift" "rotate" "cast" "trunc" "single-bits"
    "compare" "equality" "compare-shift" "compare-product" "interval" "logic" "bit-tests"
    "select" "arms" "minmax" "abs" "saturate" "overflow" "bits" "address" "memory"
    "float-arithmetic" "float-sign" "float-compare" "float-minmax" "float-cast" "float-functions" "float-reassociate");

fn load(mut library: Library, files: &[(&str, &str)]) -> Library {
    for (name, text) in files {
        if let Err(errors) = library.load(&Source::new(name, text)) {
            panic!("the built-in library is faulty:\n{errors}");
        }
    }
    library
}

fn sealed(mut library: Library) -> Library {
    library.seal();
    library
}

/// The built-in ops and abbreviations, without any rule.
pub fn definitions() -> Library {
    sealed(load(Library::default(), DEFINITIONS))
}

/// The built-in ops and rules.
pub fn library() -> Library {
    sealed(load(load(Library::default(), DEFINITIONS), RULES))
}

/// What has been proved of the built-in rules. A rule that has changed since has no proof here.
pub fn proofs() -> ProofTable {
    ProofTable::parse(&Source::new("dialects/library/proofs.txt", include_str!("../library/proofs.txt")))
        .unwrap_or_default()
}
