//! Rules whose verdicts are known, one for each thing that a proof must take into account.

mod cache;
mod covering;
mod directed;
mod integers;
mod options;

use egret_ir::Source;
use egret_rules::{Library, Proof};
use egret_verify::{Finding, Options, Verdict, prove};

/// A library with these rules, each given without its name.
fn library(rules: &[&str]) -> Library {
    let mut library = egret_dialects::definitions();
    let text: String =
        rules.iter().zip(0..).map(|(rule, number)| format!("(rule r{number} {rule})\n")).collect();
    library.load(&Source::new("test.rules", &text)).unwrap_or_else(|errors| panic!("{errors}"));
    library
}

fn finding(rule: &str, configure: impl FnOnce(&mut Options)) -> Finding<Proof> {
    let (library, mut options) = (library(&[rule]), Options::default());
    options.timeout *= 10;
    configure(&mut options);
    prove(&library, &library.rules()[0], options)
}

fn in_words(verdict: Verdict<Proof>) -> String {
    match verdict {
        Verdict::Proved(proof) => format!("{} {} {}", proof.relation, proof.scope, proof.argument),
        Verdict::Refuted(example) => format!("refuted {example}"),
        Verdict::Unknown(reason) => format!("unknown {reason}"),
    }
}

/// The verdict starts with the first of `words`, and has the others.
#[track_caller]
fn expect(rule: &str, words: &[&str]) {
    // Looking for mends takes long, and matters only if the counterexample is read.
    let verdict = in_words(finding(rule, |options| options.explain = words.len() > 1).verdict);
    assert!(
        verdict.starts_with(words[0]) && words.iter().all(|word| verdict.contains(word)),
        "{rule}: {verdict}"
    );
}

#[test]
fn the_solver_is_new_enough() {
    egret_verify::check_solver().unwrap();
}
