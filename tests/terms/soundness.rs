//! Folding against Z3, and saturation against folding.

use std::time::Duration;

use egret_extract::{Budget, Tree};
use egret_ir::Source;
use egret_terms::{Admitted, Backoff, Destructive, Engine, Scheduler, Simple, Stop, Term, Theory, Verdict};
use fastrand::Rng;

use crate::terms::example;

const TIMEOUT: Duration = Duration::from_secs(60);

fn theory(text: &str) -> Theory {
    Theory::read(&[Source::new("rules", text)]).unwrap()
}

fn term(theory: &Theory, text: &str) -> Term {
    let [term] = theory.terms([&Source::new("term", text)]).unwrap();
    term
}

/// The literal that `text` folds to.
fn value(theory: &Theory, text: &str) -> Option<String> {
    let saturation = Engine::new(theory, []).saturate(&term(theory, text)).unwrap();
    Some(saturation.extract(&Tree, Budget::unlimited()).unwrap().term.to_string())
        .filter(|it| !it.starts_with('('))
}

#[test]
fn folding_and_proofs_agree_on_every_primitive() {
    let tables = [
        ("int", "-7 -2 0 1 3", "- abs to-real", "+ - * / % div mod min max << >> = != < <= > >="),
        ("real", "-7/2 -1 0 1/3 2.5", "- abs floor", "+ - * / min max = != < <= > >="),
        (
            "i4",
            "0 1 3 8 15",
            "- not",
            "+ - * << lshr ashr udiv urem sdiv srem and or xor = != ult ule slt sle",
        ),
        ("bool", "false true", "not", "and or xor = !="),
    ];
    for (sort, values, unary, binary) in tables {
        let values: Vec<String> = values.split(' ').map(|it| format!("(: {it} {sort})")).collect();
        let mut calls = Vec::new();
        for a in &values {
            calls.extend(unary.split(' ').map(|op| format!("({op} {a})")));
            let widths = ["(: (zext @) i9)", "(: (sext @) i9)", "(: (trunc @) i2)"];
            calls.extend(widths.iter().filter(|_| sort == "i4").map(|it| it.replace('@', a)));
            for b in &values {
                calls.extend(binary.split(' ').map(|op| format!("({op} {a} {b})")));
                calls.push(format!("(if (= {a} {b}) {a} {b})"));
            }
        }
        let theory = theory(&format!("(default-sort {sort})"));
        let (mut claims, mut undefined) = (Vec::new(), Vec::new());
        for call in calls {
            match value(&theory, &call) {
                Some(value) => claims.push(format!("(= {call} {value})")),
                None => undefined.push(format!("(= {call} {call})")),
            }
        }
        // Whichever of the rest is picked, it is undefined.
        let (nothing, picks) = ("(= (: (/ 1 0) int) 0)", undefined.iter().zip(0..));
        let any =
            picks.fold(nothing.to_owned(), |rest, (it, n)| format!("(if (= (: n int) {n}) {it} {rest})"));
        for (left, right) in [(format!("(and {})", claims.join(" ")), "true"), (any, nothing)] {
            let verdict = theory.compare([&term(&theory, &left), &term(&theory, right)], TIMEOUT);
            assert!(matches!(verdict, Verdict::Proved), "{sort}: {verdict:?}");
        }
    }
}

fn random_term(random: &mut Rng, depth: u32) -> String {
    let op = ["+", "-", "*", "*", "/", "/", "min", "max", "abs"][random.usize(..9)];
    if depth == 0 || random.u8(..5) == 0 {
        return ["X", "Y", "0", "1", "-2"][random.usize(..5)].to_owned();
    }
    let first = random_term(random, depth - 1);
    match op {
        "abs" => format!("(abs {first})"),
        _ if random.u8(..4) == 0 => format!("({op} {first} {first})"),
        _ => format!("({op} {first} {})", random_term(random, depth - 1)),
    }
}

#[test]
fn every_step_keeps_the_value_and_where_it_is_undefined() {
    let more =
        "(rule abs (abs ?a) :when (non-negative ?a) => ?a) (rule min (min ?a 0) :when (positive ?a) => 0)";
    let theory = theory(&(example("field") + more));
    let rules: Vec<Admitted> =
        theory.rules().iter().map(|rule| rule.prove(TIMEOUT).admitted().unwrap()).collect();
    let values = |text: &str| {
        [("0", "1"), ("-1", "0"), ("2", "2"), ("1/2", "-3")]
            .map(|(x, y)| value(&theory, &text.replace('X', x).replace('Y', y)))
    };
    let schedulers: [&dyn Scheduler; 3] = [&Simple, &Backoff { matches: 4, rounds: 1 }, &Destructive];
    let mut step_count = 0;
    for seed in 0..240 {
        let text = random_term(&mut Rng::with_seed(seed), 4);
        let engine = || {
            Engine::new(&theory, rules.clone())
                .with_scheduler(schedulers[seed as usize % 3])
                .with_node_limit(200)
        };
        let input = term(&theory, &text);
        let mut saturation = engine().with_steps().saturate(&input).unwrap();
        assert_eq!(saturation.stats().nodes, engine().saturate(&input).unwrap().stats().nodes);
        assert_ne!(saturation.stats().stop, Stop::MatchLimit);
        let best = saturation.extract(&Tree, Budget::unlimited()).unwrap().term;
        let (steps, expected) = (saturation.steps([&input, &best]).unwrap().unwrap(), values(&text));
        assert!(best.cost() <= input.cost());
        assert_eq!(steps.last().map_or(&text, |step| &step.term), &best.to_string());
        for step in &steps {
            assert!(step.is_proved() && values(&step.term) == expected, "{text} became {}", step.term);
        }
        step_count += steps.len();
    }
    assert!(step_count > 300);
}

#[test]
fn a_deep_term_needs_no_deep_stack() {
    let theory = theory("(default-sort int) (rule r (g ?a) => ?a)");
    let nested = |inner: &str| "(f ".repeat(20_000) + inner + &")".repeat(20_000);
    let (input, output) = (term(&theory, &nested("(g (+ 1 2))")), nested("3"));
    let engine = Engine::new(&theory, theory.rules().iter().map(Admitted::assumed)).with_steps();
    let mut saturation = engine.saturate(&input).unwrap();
    let best = saturation.extract(&Tree, Budget::unlimited()).unwrap().term;
    assert!(best.to_string() == output);
    assert!(saturation.steps([&input, &best]).unwrap().unwrap().pop().unwrap().term == output);
}
