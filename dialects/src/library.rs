//! The built-in op definitions, rules and cost models, and the proofs of those rules.

use std::sync::LazyLock;

use egret_ir::{Diagnostics, Source};
use egret_rules::{Library, ProofTable};

macro_rules! files {
    ($folder:literal: $($name:literal)+) => {
        &[$((
            concat!("dialects/library/", $folder, "/", $name, ".rules"),
            include_str!(concat!("../library/", $folder, "/", $name, ".rules")),
        )),+]
    };
}

const DEFINITIONS: &[(&str, &str)] = files!("ops": "prelude" "integer" "float" "llvm" "arith" "math" "llvm-dialect" "interval" "float-helpers");

const RULES: &[(&str, &str)] = files!("rules":
    "add" "negate" "multiply" "divide" "bitwise" "shift" "rotate" "cast" "trunc" "single-bits"
    "compare" "equality" "compare-shift" "compare-product" "interval" "logic" "bit-tests"
    "select" "arms" "minmax" "abs" "saturate" "overflow" "bits" "address" "memory"
    "float-arithmetic" "float-sign" "float-compare" "float-minmax" "float-cast" "float-functions" "float-reassociate");

const TARGET_RULES: &[(&str, &str)] = files!("rules": "targets");

const LOWERINGS: &[(&str, &str)] = files!("rules": "lowerings");

macro_rules! targets {
    ($($name:literal)+) => {
        &[$(($name, include_str!(concat!("../targets/", $name, ".target")))),+]
    };
}

const TARGETS: &[(&str, &str)] = targets!("size" "x86-64" "aarch64" "riscv64" "nvptx" "amdgpu");

const INDEX: &str = include_str!("../library/index.txt");

fn sources(lists: &[&[(&str, &str)]]) -> Vec<Source> {
    lists.concat().into_iter().map(|(name, text)| Source::new(name, text)).collect()
}

fn expect_sound<T>(outcome: Result<T, Diagnostics>) -> T {
    outcome.unwrap_or_else(|errors| panic!("the built-in library is faulty:\n{errors}"))
}

fn load(mut library: Library, files: &[(&str, &str)]) -> Library {
    sources(&[files]).iter().for_each(|source| expect_sound(library.load(source)));
    library
}

fn ops() -> Library {
    static OPS: LazyLock<Library> = LazyLock::new(|| load(Library::default(), DEFINITIONS));
    OPS.clone()
}

/// The built-in ops and abbreviations, without any rule.
pub fn definitions() -> Library {
    let mut library = ops();
    library.seal();
    library
}

/// The built-in ops, and the rules that serve every cost model. Each rule is read when it is first used.
pub fn library() -> Library {
    let mut library = ops();
    expect_sound(library.load_indexed(&sources(&[RULES]), INDEX));
    library
}

/// [`library`] with the rules that a cost model may switch on and the lowerings, and the position of the
/// first of those.
pub fn library_for_targets() -> (Library, usize) {
    let mut library = ops();
    let counts = expect_sound(library.load_indexed(&sources(&[RULES, TARGET_RULES, LOWERINGS]), INDEX));
    (library, counts[..RULES.len()].iter().sum())
}

/// What `library/index.txt` should hold.
#[doc(hidden)]
pub fn library_index() -> String {
    expect_sound(ops().index(&sources(&[RULES, TARGET_RULES, LOWERINGS])))
}

/// The built-in ops and their lowerings.
pub(crate) fn lowerings() -> Library {
    load(definitions(), LOWERINGS)
}

/// The names of the built-in cost models.
pub fn target_names() -> impl Iterator<Item = &'static str> {
    TARGETS.iter().map(|&(name, _)| name)
}

/// The file of a built-in cost model.
pub fn target(name: &str) -> Option<Source> {
    let (_, text) = TARGETS.iter().find(|it| it.0 == name)?;
    Some(Source::new(&format!("dialects/targets/{name}.target"), text))
}

/// What has been proved of the built-in rules. A rule that has changed since has no proof here.
pub fn proofs() -> ProofTable {
    ProofTable::built_in(include_str!("../library/proofs.txt"))
}
