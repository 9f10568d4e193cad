//! `egret saturate` beside stock egg, on the same rules and terms. Each run saturates, and extracts the
//! smallest tree. The size of both graphs and both results is printed before the times.

use std::time::Duration;

use criterion::Criterion;
use egg::{AstSize, Pattern, RecExpr, Rewrite, Runner, SimpleScheduler, SymbolLang};
use egret_extract::{Budget, Tree};
use egret_ir::Source;
use egret_terms::{Admitted, Engine, Simple, Theory};

/// High enough for neither engine to meet it, so that both build the same graph.
const NODE_LIMIT: usize = 1_000_000;

/// The first three reorder sums.
const RULES: &[(&str, &str)] = &[
    ("(+ ?a ?b)", "(+ ?b ?a)"),
    ("(+ ?a (+ ?b ?c))", "(+ (+ ?a ?b) ?c)"),
    ("(+ ?a 0)", "?a"),
    ("(* ?a ?b)", "(* ?b ?a)"),
    ("(* ?a (* ?b ?c))", "(* (* ?a ?b) ?c)"),
    ("(* ?a 1)", "?a"),
    ("(* ?a (+ ?b ?c))", "(+ (* ?a ?b) (* ?a ?c))"),
    ("(+ (* ?a ?b) (* ?a ?c))", "(* ?a (+ ?b ?c))"),
];

fn measure(criterion: &mut Criterion, name: &str, text: &str, rules: &[(&str, &str)], rounds: usize) {
    let file: String =
        rules.iter().zip(0..).map(|((left, right), n)| format!("(rule r{n} {left} => {right})\n")).collect();
    let theory = Theory::read(&[Source::new("bench.rules", &file)]).unwrap();
    let [term] = theory.terms([&Source::new(name, text)]).unwrap();
    let engine = Engine::new(&theory, theory.rules().iter().map(Admitted::assumed))
        .with_scheduler(&Simple)
        .with_iteration_limit(rounds)
        .with_node_limit(NODE_LIMIT);
    let ours = || {
        let saturation = engine.saturate(&term).unwrap();
        let best = saturation.extract(&Tree, Budget::unlimited()).unwrap();
        (saturation.stats().nodes, saturation.stats().classes, best.term.cost() as usize)
    };

    let pattern = |text: &str| text.parse::<Pattern<SymbolLang>>().unwrap();
    let rewrite =
        |(&(left, right), n): (_, u32)| Rewrite::new(format!("r{n}"), pattern(left), pattern(right)).unwrap();
    let rewrites: Vec<Rewrite<SymbolLang, ()>> = rules.iter().zip(0..).map(rewrite).collect();
    let expression: RecExpr<SymbolLang> = text.parse().unwrap();
    let theirs = || {
        let runner = Runner::default().with_scheduler(SimpleScheduler).with_time_limit(Duration::MAX);
        let runner =
            runner.with_iter_limit(rounds).with_node_limit(NODE_LIMIT).with_expr(&expression).run(&rewrites);
        let (cost, _) = egg::Extractor::new(&runner.egraph, AstSize).find_best(runner.roots[0]);
        (runner.egraph.total_number_of_nodes(), runner.egraph.number_of_classes(), cost)
    };

    println!("\n{name} (nodes, classes, cost): Egret {:?}, egg {:?}", ours(), theirs());
    let mut group = criterion.benchmark_group(format!("terms/{name}"));
    group.bench_function("egret", |bench| bench.iter(ours));
    group.bench_function("stock egg", |bench| bench.iter(theirs));
}

/// A balanced term of operators that no rule has, with a little to do at each leaf.
fn wide(depth: u32, number: u32) -> String {
    match depth {
        0 => format!("(+ 0 (* 1 (* x{number} (+ y z))))"),
        _ => format!("(pair {} {})", wide(depth - 1, 2 * number), wide(depth - 1, 2 * number + 1)),
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let sum = (1..8).fold("x0".to_owned(), |sum, number| format!("(+ x{number} {sum})"));
    measure(&mut criterion, "introduction", "(+ 0 (* 1 foo))", &[RULES[0], RULES[2], RULES[3], RULES[5]], 30);
    measure(&mut criterion, "sum of 8", &sum, &RULES[..3], 30);
    measure(&mut criterion, "product of sums", "(* (+ a b) (* (+ c d) (+ e f)))", RULES, 30);
    measure(&mut criterion, "256 leaves", &wide(8, 0), RULES, 4);
    criterion.final_summary();
}
