//! MLIR's text, the ops that files declare, and the languages that are read into MLIR.

use std::collections::HashMap;
use std::sync::LazyLock;

use egret_codegen::Context;
use egret_frontends::Language;
use egret_ir::{Module, Op, PrintOptions, Registry};
use egret_passes::{Pipeline, Settings};
use egret_rules::ProvedRule;

use super::samples::{files, paragraphs, quoted, without};
use super::{fuzz, fuzz_prepared, placed, source};

const GENERIC: PrintOptions = PrintOptions::GENERIC;

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = egret_dialects::registry().clone();
    egret_frontends::register(&mut registry);
    registry
});

fn modules(paths: &str) -> Vec<String> {
    paragraphs(files(paths, ".mlir"), "//", |line| line.starts_with(['#', '!']))
}

/// Their functions call one another, so they stay whole.
fn programs() -> Vec<String> {
    files("tests/ladder", ".mlir").iter().map(|text| without("//", text)).collect()
}

fn all_modules() -> Vec<String> {
    [modules("ir/tests dialects/tests codegen/tests examples tests/cases tests/pairs"), programs()].concat()
}

/// What an op is, but for its properties and attributes. Values and blocks go by their order.
fn outlines(module: &Module) -> Vec<String> {
    let (mut values, mut blocks) = (HashMap::new(), HashMap::new());
    for op in module.walk(module.root()) {
        let own: Vec<_> = op.regions().iter().flat_map(|&region| module.blocks(region)).collect();
        for &value in own.iter().flat_map(|&&block| module.arguments(block)).chain(op.results()) {
            values.insert(value, (values.len(), module.type_of(value).to_string()));
        }
        own.into_iter().for_each(|&block| _ = blocks.insert(block, blocks.len()));
    }
    let outline = |op: Op| {
        let values: Vec<_> = op.operands().iter().chain(op.results()).map(|it| &values[it]).collect();
        let successors: Vec<_> = op.successors().iter().map(|it| blocks[it]).collect();
        format!("{} {values:?} {successors:?} {}", op.name(), op.regions().len())
    };
    module.walk(module.root()).map(outline).collect()
}

/// Both printed forms must be read as the same module. A custom form may fill in or leave out a default, and
/// leaves out the operands that an affine map does not use.
fn assert_reads_back(module: &Module) {
    for options in [PrintOptions::default(), GENERIC] {
        let again = Module::parse(&source(&module.print(options)), module.registry());
        let again = again.unwrap_or_else(|error| panic!("not read back: {error}"));
        for (old, new) in outlines(module).iter().zip(outlines(&again)) {
            assert!(
                *old == new || old.starts_with("affine."),
                "{} has changed:\n{old}\n{new}",
                old.split(' ').next().unwrap()
            );
        }
        for (old, new) in module.walk(module.root()).zip(again.walk(again.root())) {
            for (name, value) in old.properties().iter().chain(old.attributes()) {
                let kept = [new.property(name), new.attribute(name)];
                let is_default = || {
                    ["<none>", "#ub.poison", "false", "[]", "0 : i64", "0 : i32"]
                        .iter()
                        .any(|it| value.to_string().ends_with(it))
                };
                assert!(
                    kept.contains(&Some(value)) || old.name().starts_with("affine.") || is_default(),
                    "{} loses `{name}`:\n{value}\n{kept:?}",
                    old.name()
                );
            }
        }
    }
}

fn read(text: &str, registry: &Registry) -> Option<Module> {
    let module = placed(Module::parse(&source(text), registry))?;
    if placed(module.verify()).is_none() {
        // The printer is used on modules that a pass has left invalid.
        module.print(PrintOptions::default());
        return None;
    }
    Some(module)
}

fn check(text: &str) -> bool {
    read(text, &REGISTRY).inspect(assert_reads_back).is_some()
}

/// The sample in the generic form, in which damage gets past the parser to the verifier.
fn generic(text: &str) -> String {
    Module::parse(&source(text), &REGISTRY).map_or_else(|_| text.to_owned(), |module| module.print(GENERIC))
}

#[test]
fn custom_forms() {
    fuzz("custom", 600, all_modules(), check);
}

#[test]
fn generic_forms() {
    fuzz_prepared("generic", 300, all_modules(), |sample| (generic(sample), Box::new(check)));
}

#[test]
fn types_and_attributes() {
    let text = without("//", &files("ir/tests/inputs", "grammar.mlir")[0]);
    let is_whole = |line: &&str| Module::parse(&source(line), &REGISTRY).is_ok();
    fuzz(
        "builtin",
        300,
        text.lines().filter(is_whole).chain([&text[..]]).map(str::to_owned).collect(),
        check,
    );
}

#[test]
fn the_llvm_dialect() {
    let mut samples = files("tests/pairs tests/cases", ".ll");
    samples.retain(|text| without(";", text).len() < 1500);
    fuzz_prepared("llvm", 200, samples, |sample| {
        let context = Context::create();
        let module = egret_codegen::read(&context, "sample", sample.as_bytes());
        let module = module.and_then(|module| egret_codegen::import(&module));
        let options = if sample.len() % 2 == 0 { GENERIC } else { PrintOptions::default() };
        let export = |text: &str| {
            let module = read(text, &REGISTRY).inspect(assert_reads_back);
            module.inspect(|module| drop(placed(egret_codegen::export(&Context::create(), module)))).is_some()
        };
        (module.map(|module| module.print(options)).unwrap_or_default(), Box::new(export))
    });
}

/// What the verifier accepts, the folders and lowerings must take or refuse.
fn lower(mut module: Module, choice: usize) {
    const PASSES: [&str; 8] = [
        "canonicalize",
        "inline,cse,licm,symbol-dce",
        "affine-loop-fusion,affine-scalrep,affine-loop-tile,affine-parallelize",
        "affine-loop-interchange,affine-loop-unroll-jam,affine-loop-unroll,affine-loop-normalize",
        "fold-memref-alias-ops,canonicalize",
        "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-affine-loops,canonicalize",
        "convert-vector-to-scf,canonicalize",
        "lower-to-llvm,canonicalize",
    ];
    let pipeline = Pipeline::parse(PASSES[choice % PASSES.len()], egret_dialects::passes()).unwrap();
    if let Err(errors) = pipeline.run(&mut module, Settings::default()) {
        return assert!(!errors.to_string().contains("left the module invalid"), "{errors}");
    }
    if egret_frontends::lower(&mut module).is_ok() {
        drop(egret_codegen::lower(&Context::create(), module));
    }
}

#[test]
fn lowering() {
    let samples = [modules("dialects/tests/inputs examples tests/cases"), programs()].concat();
    fuzz("lowering", 60, samples, |text| {
        read(text, &REGISTRY).map(|module| lower(module, text.len())).is_some()
    });
}

/// Declarative formats are tried on a program that uses the dialect.
#[test]
fn dialect_files() {
    const PAIRS: [&str; 3] = ["tests/dialects/machine", "examples/dialects/fixed", "examples/dialects/nn"];
    let file = |stem: &str, ending: &str| files(&[stem, ending].concat(), ending).remove(0);
    let load = |text: &str| {
        let (mut registry, mut library) = (egret_dialects::registry().clone(), egret_dialects::definitions());
        placed(egret_dialects::load_dialect(&source(text), &mut registry, &mut library))?;
        Some((registry, library))
    };
    let samples = PAIRS.map(|stem| without(";", &file(stem, ".rules")));
    let pairs: Vec<_> = samples.iter().cloned().zip(PAIRS.map(|stem| file(stem, ".mlir"))).collect();
    fuzz_prepared("dialect", 80, samples.to_vec(), move |sample| {
        let program = &pairs.iter().find(|pair| pair.0 == sample).unwrap().1;
        let generic = read(program, &load(sample).unwrap().0).unwrap().print(GENERIC);
        let check = move |text: &str| {
            let Some((registry, library)) = load(text) else { return false };
            if let Some(mut module) = read(&generic, &registry).inspect(assert_reads_back) {
                egret_passes::canonicalize(&mut module);
                module.verify().unwrap_or_else(|errors| panic!("invalid once canonical: {errors}"));
                let rules: Vec<_> = library.rules().iter().map(ProvedRule::trusted).collect();
                placed(egret_dialects::apply_lowerings(&mut module, &library, &rules));
            }
            true
        };
        (sample.to_owned(), Box::new(check))
    });
}

#[test]
fn pdl_patterns() {
    let samples = [modules("examples/dialects/patterns.mlir"), quoted("docs/dialects.md", "pdl.pattern")];
    fuzz("pdl", 100, samples.concat(), |text| {
        let (mut registry, mut library) = (egret_dialects::registry().clone(), egret_dialects::definitions());
        placed(egret_dialects::load_dialect(&source(text), &mut registry, &mut library)).is_some()
    });
}

fn compile(language: Language, text: &str) -> bool {
    placed(language.ast(&source(text)));
    let Some(mut module) = placed(language.read(&source(text), &REGISTRY)) else { return false };
    assert_reads_back(&module);
    if language == Language::Toy && placed(egret_frontends::lower(&mut module)).is_some() {
        module.verify().unwrap_or_else(|errors| panic!("invalid once lowered: {errors}"));
    }
    true
}

#[test]
fn toy() {
    let samples = [files("examples", ".toy"), quoted("tests/frontends docs/toy.md", "def main")];
    fuzz("toy", 200, samples.concat(), |text| compile(Language::Toy, text));
}

#[test]
fn mysv() {
    let samples =
        [files("examples", ".mysv"), quoted("tests/frontends docs/your-own-language.md", "assign ")];
    fuzz("mysv", 200, samples.concat(), |text| compile(Language::Mysv, text));
}

#[test]
fn lattice_models() {
    fuzz("lattice", 100, files("examples", ".lattice"), |text| compile(Language::Lattice, text));
}
