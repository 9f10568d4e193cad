//! Parsing, matching, whole optimisation and proving. `docs/performance.md` has the figures.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use egret_bench::{Egglog, Recipe, StockGraph, StockRules, llvm_module, mlir_module};
use egret_codegen::Context;
use egret_egraph::Engine;
use egret_egraph::measure::Snapshot;
use egret_ir::{Module, Source};
use egret_rules::{Library, ProvedRule};

const RECIPE: Recipe = Recipe { seed: 1, functions: 20, size: 200, narrow: 32, wide: 64 };

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    group.bench_function("rule index", |bench| bench.iter(egret_dialects::library));
    group.bench_function("rule library", |bench| {
        bench.iter(|| egret_dialects::library().rules().iter().map(|rule| rule.guards().len()).sum::<usize>())
    });
    let source = Source::new("generated.mlir", &mlir_module(RECIPE));
    group.throughput(Throughput::Bytes(source.text().len() as u64));
    group.bench_function("mlir", |bench| {
        bench.iter(|| Module::parse(&source, egret_dialects::registry()).unwrap())
    });
}

/// All search the same saturated graphs, whole, for the same left sides.
fn matching(criterion: &mut Criterion, library: &Library, rules: &[ProvedRule]) {
    let (context, engine) = (Context::create(), Engine::new(library, rules));
    let module = egret_codegen::read(&context, "generated.ll", llvm_module(RECIPE).as_bytes()).unwrap();
    let functions = egret_codegen::functions(&module, library);
    let ours: Vec<Snapshot> =
        functions.iter().map(|function| Snapshot::saturated(&engine, &function.body)).collect();
    let patterns = StockRules::new(library, rules);
    let theirs: Vec<StockGraph> =
        ours.iter().map(|graph| StockGraph::new(library, &patterns, graph)).collect();
    let mut group = criterion.benchmark_group("match");
    group.bench_function("egret", |bench| {
        bench.iter(|| ours.iter().map(|it| it.matches().len()).sum::<usize>())
    });
    group.bench_function("stock egg", |bench| {
        bench.iter(|| theirs.iter().map(|it| it.matches(&patterns).len()).sum::<usize>())
    });
    if !Egglog::is_installed() {
        return eprintln!("note: `pip install egglog` adds it to the comparison");
    }
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("match.egg");
    let start = || {
        let egglog = Egglog::start(library, rules, &ours, &file).unwrap();
        let matches = |(at, graph): (usize, &Snapshot)| {
            graph.matches().into_iter().map(move |(rule, class)| (at, rule, class))
        };
        let expected: BTreeSet<_> = ours.iter().enumerate().flat_map(matches).collect();
        let differing = expected.symmetric_difference(&egglog.matches).count();
        assert_eq!(differing, 0, "egglog does not find the same {} matches", expected.len());
        eprintln!("\negglog finds the same {} rules and classes in {}", expected.len(), file.display());
        egglog
    };
    // It starts only if this benchmark is asked for.
    let mut egglog = LazyCell::new(start);
    group.sampling_mode(SamplingMode::Flat).bench_function("egglog", |bench| {
        LazyCell::force(&egglog);
        bench.iter_custom(|count| egglog.search(count).unwrap())
    });
}

fn optimising(criterion: &mut Criterion, library: &Library, rules: &[ProvedRule]) {
    let (context, engine, text) = (Context::create(), Engine::new(library, rules), llvm_module(RECIPE));
    let read = || egret_codegen::read(&context, "generated.ll", text.as_bytes()).unwrap();
    criterion.benchmark_group("optimise").bench_function("llvm", |bench| {
        bench.iter_batched_ref(
            read,
            |module| egret_codegen::optimise(module, &engine),
            BatchSize::LargeInput,
        );
    });
}

fn proving(criterion: &mut Criterion, library: &Library) {
    let mut group = criterion.benchmark_group("prove");
    group.sample_size(10);
    for name in ["de-morgan/and", "add-two-constants", "interval-of-zext", "product-over-factor/udiv"] {
        let rule =
            library.rules().iter().find(|rule| rule.name() == name).expect("the rule is in the library");
        group.bench_function(name, |bench| {
            bench.iter(|| egret_verify::prove(library, rule, Default::default()))
        });
    }
}

fn main() {
    let (library, proofs) = (egret_dialects::library(), egret_dialects::proofs());
    let rules: Vec<ProvedRule> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    parsing(&mut criterion);
    matching(&mut criterion, &library, &rules);
    optimising(&mut criterion, &library, &rules);
    proving(&mut criterion, &library);
    criterion.final_summary();
}
