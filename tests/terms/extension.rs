//! A scheduler and analyses from outside, on both engines.

use std::time::Duration;

use egret::egraph::{self, Backoff, Choice, Known, Scheduler, Turn};
use egret::extract::{Budget, Tree};
use egret::ir::{Module, PrintOptions, Source};
use egret::rules::{Body, Library, ValueId};
use egret::terms::{self, Operator, Theory};

/// Skips the rules whose name starts so.
struct Without(&'static str);

impl Scheduler for Without {
    fn choose(&self, turn: Turn, _: &dyn Fn() -> f64) -> Choice {
        if turn.rule.starts_with(self.0) { Choice::Skip } else { Choice::Add }
    }
}

/// Forgets every left side, whatever it costs.
struct Forgetful;

impl Scheduler for Forgetful {
    fn choose(&self, _: Turn, _: &dyn Fn() -> f64) -> Choice {
        Choice::Replace
    }
}

/// Whether a term is known to be even.
struct Parity;

impl terms::Analysis for Parity {
    type Fact = bool;

    fn make(&self, operator: &Operator, operands: &[&bool]) -> bool {
        match operator.name() {
            "+" => operands.iter().all(|it| **it),
            "*" => operands.iter().any(|it| **it),
            _ => operator.integer().is_some_and(|number| number % 2 == 0),
        }
    }

    fn merge(&self, a: &bool, b: &bool) -> bool {
        *a || *b
    }

    fn answers(&self, guard: &str) -> bool {
        guard == "even"
    }

    fn holds(&self, _: &str, facts: &[&bool]) -> bool {
        *facts[0]
    }
}

#[test]
fn a_scheduler_and_an_analysis_work_on_terms() {
    let rules = "(default-sort int)
        (fact even ((a int)) :value (= (mod a 2) 0))
        (rule no-remainder (mod ?x 2) :when (even ?x) => 0)
        (rule double (+ ?x ?x) => (* 2 ?x))
        (rule grow (abs ?x) => (max ?x (- ?x)))";
    let theory = Theory::read(&[Source::new("rules", rules)]).unwrap();
    let rules: Vec<_> =
        theory.rules().iter().map(|it| it.prove(Duration::from_secs(60)).admitted().unwrap()).collect();
    assert!(rules.iter().all(|rule| rule.is_proved()));
    let run = |scheduler: &dyn Scheduler, text: &str| {
        let [term] = theory.terms([&Source::new("term", text)]).unwrap();
        let engine =
            terms::Engine::new(&theory, rules.clone()).with_analysis(&Parity).with_scheduler(scheduler);
        let saturation = engine.saturate(&term).unwrap();
        let best = saturation.extract(&Tree, Budget::unlimited()).unwrap().term.to_string();
        (best, *saturation.fact(), saturation.stats().has_assumed, saturation.to_json().contains("abs"))
    };
    // The sum is known to be even only once `double` has fired below it.
    let text = "(mod (+ (+ x x) 4) 2)";
    assert_eq!(run(&Without("grow"), text), ("0".into(), true, true, false));
    assert_eq!(run(&Without("double"), text), (text.into(), false, false, false));
    assert!(run(&Without("double"), "(abs x)").3 && !run(&Forgetful, "(abs x)").3);
}

/// Says of every value that it is below 16.
struct Small;

impl egraph::Analysis for Small {
    fn analyse(&self, body: &Body, _: &Library) -> Vec<(ValueId, Known)> {
        let mut known = Known::default();
        known.range = Some((0, 15));
        (0..body.insts.len() as u32).map(|number| (ValueId(number), known)).collect()
    }
}

fn optimised(body: &str, configure: impl for<'a> Fn(egraph::Engine<'a>) -> egraph::Engine<'a>) -> String {
    let text = format!("func.func @f(%x: i32, %y: i32) -> i32 {{\n{body}\nreturn %r : i32\n}}");
    let mut module = Module::parse(&Source::new("f.mlir", &text), egret::dialects::registry()).unwrap();
    let (library, proofs) = (egret::dialects::library(), egret::dialects::proofs());
    let proved: Vec<_> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();
    egret::passes::saturate(&mut module, &configure(egraph::Engine::new(&library, &proved).without_search()))
        .unwrap();
    module.print(PrintOptions::default())
}

#[test]
fn a_scheduler_works_on_functions() {
    let body = "%s = arith.addi %x, %y : i32\n%r = arith.subi %s, %y : i32";
    assert!(optimised(body, |it| it.with_scheduler(&Without(""))).contains("arith.subi"));
    assert!(optimised(body, |it| it.with_scheduler(&Forgetful)).contains("return %arg0"));

    // A match that is put off is applied later.
    struct Patient;
    impl Scheduler for Patient {
        fn match_limit(&self, turn: Turn) -> usize {
            if turn.postponements < 2 { 0 } else { usize::MAX }
        }
    }
    assert!(optimised(body, |it| it.with_scheduler(&Patient)).contains("return %arg0"));
    assert!(
        optimised(body, |it| it.with_scheduler(&Backoff { matches: 0, rounds: 1 })).contains("arith.subi")
    );
}

#[test]
fn an_analysis_of_functions_is_heard_about_leaves_only() {
    let masked = |mask: u32| {
        format!(
            "%m = arith.constant {mask} : i32\n%s = arith.addi %x, %y : i32\n%r = arith.andi %s, %m : i32"
        )
    };
    assert!(optimised(&masked(31), |it| it).contains("arith.andi"));
    assert!(!optimised(&masked(31), |it| it.with_analysis(&Small)).contains("arith.andi"));
    assert!(optimised(&masked(15), |it| it.with_analysis(&Small)).contains("arith.andi"));
}
