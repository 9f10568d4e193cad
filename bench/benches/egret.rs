//! Parsing, matching, whole optimisation and proving. `docs/performance.md` has the figures.

use criterion::{BatchSize, Criterion, Throughput};
use egret_bench::{Recipe, StockGraph, StockRules, llvm_module, mlir_module};
use egret_codegen::Context;
use egret_egraph::Engine;
use egret_egraph::measure::Snapshot;
use egret_ir::{Module, Source};
use egret_rules::{Library, ProvedRule};

const RECIPE: Recipe = Recipe { seed: 1, functions: 20, size: 200, narrow: 32, wide: 64 };

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    group.bench_function("rule library", |bench| bench.iter(egret_dialects::library));
    let source = Source::new("generated.mlir", &mlir_module(RECIPE));
    group.throughput(Throughput::Bytes(source.text().len() as u64));
    group.bench_function("mlir", |bench| {
        bench.iter(|| Module::parse(&source, egret_dialects::registry()).unwrap())
    });
}

/// Both search the same saturated graphs, whole, for the same left sides.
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
