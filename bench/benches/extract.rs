//! Every registered extractor on generated graphs, and on the `egraph-serialize` files in the folder that
//! `EGRET_EGRAPHS` names. The cost and the bound of each answer are printed before its time.

use criterion::Criterion;
use egret_extract::{Budget, Problem, STRATEGIES, Serialized};

/// Work and not time, so that a run that does not finish can be timed too.
const WORK: u64 = 20_000_000;

/// Cycles and sharing. 64 classes are as many as one instruction's window can reach.
fn generated(classes: u32) -> Problem {
    let (mut problem, mut random) = (Problem::default(), fastrand::Rng::with_seed(1));
    problem.add_root(classes - 1);
    problem.add_node(0, 0.0, &[]);
    for class in 1..classes {
        for reach in [class, class, classes] {
            let children = [random.u32(class.saturating_sub(8)..class), random.u32(..reach)];
            problem.add_node(class, random.u32(1..4).into(), &children);
        }
    }
    problem
}

fn measure(criterion: &mut Criterion, name: &str, problem: &Problem) {
    let mut group = criterion.benchmark_group(format!("extract/{name}"));
    for strategy in STRATEGIES {
        let run = || problem.extract(strategy.extractor, Budget::work(WORK)).unwrap();
        let mut is_reported = false;
        group.bench_function(strategy.name, |bench| {
            if !std::mem::replace(&mut is_reported, true) {
                let found = run();
                println!(
                    "\n{name}, {}: cost {}, lower bound {}",
                    strategy.name, found.dag, found.lower_bound
                );
            }
            bench.iter(run);
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for classes in [64, 256] {
        measure(&mut criterion, &format!("{classes} classes"), &generated(classes));
    }
    let entries = std::env::var_os("EGRET_EGRAPHS").into_iter().flat_map(|it| std::fs::read_dir(it).unwrap());
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    for path in files {
        let (name, json) = (path.file_stem().unwrap().to_string_lossy(), std::fs::read(&path).unwrap());
        measure(&mut criterion, &name, Serialized::from_json(&json).unwrap().problem());
    }
    criterion.final_summary();
}
