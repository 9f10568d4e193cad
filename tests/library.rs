//! The checked-in proofs are those of the built-in rules as they now stand.

use std::collections::BTreeSet;

use egret_rules::{ProofTable, Scalar};
use egret_verify::{Options, Verdict};

const ADVICE: &str = "run `cargo run --release -- verify --save-proofs dialects/library/proofs.txt`";

#[test]
fn every_rule_has_a_proof_and_no_proof_is_stale() {
    let (library, proofs) = (egret_dialects::library_for_targets().0, egret_dialects::proofs());
    let mut current = ProofTable::default();
    for rule in library.rules() {
        current.insert(
            rule,
            proofs.get(rule).unwrap_or_else(|| panic!("`{}` has no proof; {ADVICE}", rule.name())).proof(),
        );
    }
    assert!(current.to_string() == proofs.to_string(), "some proofs are stale; {ADVICE}");
    // This compares the checksums too, which a run does not.
    let stored = std::fs::read_to_string(crate::common::project_file("dialects/library/proofs.txt")).unwrap();
    assert!(stored == current.to_string(), "the proofs were edited; {ADVICE}");
    let meanings: BTreeSet<_> = library.rules().iter().map(|rule| rule.fingerprint()).collect();
    assert_eq!(meanings.len(), library.rules().len(), "two rules say the same");
}

/// A stale index costs only time, so nothing else would notice.
#[test]
fn the_indexes_are_fresh() {
    for (folder, index) in
        [("dialects", egret_dialects::library_index()), ("clif", egret_clif::library_index())]
    {
        let path = crate::common::project_file(&format!("{folder}/library/index.txt"));
        let is_fresh = || std::fs::read_to_string(&path).is_ok_and(|stored| stored == index);
        if std::env::var_os("EGRET_UPDATE").is_some() && !is_fresh() {
            std::fs::write(&path, &index).unwrap();
        }
        assert!(is_fresh(), "{path} is stale; run this test with EGRET_UPDATE=1");
    }
}

/// It reads each rule, which checks its line in the index.
#[test]
fn every_file_of_the_library_is_loaded() {
    let clif = egret_clif::library();
    assert!(clif.rules().iter().all(|rule| egret_clif::is_native(&clif, rule)));
    let library = egret_dialects::library_for_targets().0;
    let loaded: BTreeSet<String> =
        library.rules().iter().map(|rule| rule.place().split(':').next().unwrap().to_owned()).collect();
    let files = std::fs::read_dir(crate::common::project_file("dialects/library/rules")).unwrap();
    assert_eq!(
        loaded,
        files.map(|file| format!("dialects/library/rules/{}", file.unwrap().file_name().display())).collect()
    );
}

/// The sample is drawn from the proofs themselves, so it changes whenever the library does.
#[test]
fn a_sample_is_proved_again() {
    let (library, proofs) = (egret_dialects::library_for_targets().0, egret_dialects::proofs());
    let seed =
        proofs.to_string().bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    let sample = fastrand::Rng::with_seed(seed).choose_multiple(library.rules(), 30);
    let mut options = Options::default();
    options.timeout *= 10;
    for rule in sample {
        let verdict = egret_verify::prove(&library, rule, options).verdict;
        let Verdict::Proved(fresh) = verdict else { panic!("{}: {verdict:?}", rule.name()) };
        let stored = proofs.get(rule).unwrap().proof();
        assert_eq!(fresh.relation, stored.relation, "{}", rule.name());
        // Whether 128 bits are reached depends on the version of Z3.
        for width in 1..=64 {
            assert_eq!(
                fresh.scope.contains(Scalar::Int(width)),
                stored.scope.contains(Scalar::Int(width)),
                "{}",
                rule.name()
            );
        }
    }
}

#[test]
fn the_references_examples_are_right() {
    let reference = std::fs::read_to_string(crate::common::project_file("docs/rules.md")).unwrap();
    let examples: String =
        reference.split("```lisp\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    crate::common::Scratch::new()
        .write("examples.rules", examples)
        .egret("verify examples.rules")
        .ended(0, &["14 proved"]);
}

#[test]
fn no_rule_is_covered_by_another() {
    let listed = crate::common::Scratch::new().egret("verify").succeeded();
    assert!(listed.contains("proved ") && !listed.contains("covered by"), "{listed}");
}
