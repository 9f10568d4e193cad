//! The settings of a proof: its time, its solver, and the queries that it keeps.

use std::time::Duration;

use z3::SatResult;

use crate::{finding, in_words};

/// Each with the start of its verdict.
const RULES: [(&str, &str); 9] = [
    ("(add (and ?x ?y) (or ?x ?y)) :max-width 8 => (add ?x ?y)", "equal"),
    ("(add :nsw ?x ?y) :max-width 8 => (add ?y ?x)", "refines"),
    ("(urem (mul :nuw ?x ?y) ?y) :max-width 4 => 0", "refines"),
    ("(sext (zext ?x)) :max-width 4 => (zext ?x)", "equal"),
    ("(and ?x 7) => ?x", "refuted"),
    ("(fmul (: ?x f16) 1.0) => ?x", "refines"),
    ("(fadd (: ?x f16) 0.0) => ?x", "refuted"),
    ("(seq (store (: ?a i8) ?p) (store (: ?b i8) ?p)) => (seq (store ?b ?p))", "refines"),
    ("(seq (store (: ?a i8) ?p) (store (: ?b i8) ?q)) => (seq (store ?b ?q))", "refuted"),
];

#[test]
fn running_out_of_time_is_unknown() {
    for rule in ["(udiv (mul :nuw ?x ?y) ?y) => ?x", "(fmuladd ?x ?y ?z) => (fma ?x ?y ?z)"] {
        let verdict = in_words(finding(rule, |options| options.timeout = Duration::ZERO).verdict);
        assert!(verdict.starts_with("unknown timed out"), "{verdict}");
    }
    // Right, since the constant is a prime, but far too hard.
    let rule = "(eq (mul :nuw (: ?x i128) ?y) 0x7fffffffffffffffffffffffffffffff)
                :when (and (ugt (unsigned-min ?x) 1) (ugt (unsigned-min ?y) 1)) => false";
    let verdict = in_words(finding(rule, |options| options.timeout = Duration::from_millis(200)).verdict);
    assert!(verdict.starts_with("unknown timed out"), "{verdict}");
}

#[test]
fn z3_alone_gives_the_same_verdicts() {
    for (rule, expected) in RULES {
        let verdict =
            in_words(finding(rule, |options| (options.only_z3, options.explain) = (true, false)).verdict);
        assert!(verdict.starts_with(expected), "{rule}: {verdict}");
    }
}

#[test]
fn z3_reads_each_kept_query_and_agrees() {
    let in_integers = ("(urem (mul :nuw ?x ?y) ?y) => 0", "refines i1-i128 integers");
    for (rule, expected) in RULES.into_iter().chain([in_integers]) {
        let finding = finding(rule, |options| (options.keep_queries, options.explain) = (true, false));
        let (verdict, mut names) = (in_words(finding.verdict), std::collections::BTreeSet::new());
        assert!(verdict.starts_with(expected) && !finding.queries.is_empty(), "{rule}: {verdict}");
        for query in &finding.queries {
            assert!(names.insert(&query.name), "{rule}: two queries are named `{}`", query.name);
            let (before, script) = query.script.split_once("(set-info :status ").unwrap();
            let (status, script) = script.split_once(')').unwrap();
            let solver = z3::Solver::new();
            solver.from_string(format!("{before}{script}"));
            assert!(!solver.get_assertions().is_empty(), "Z3 cannot read\n{}", query.script);
            let expected = if status == "sat" { SatResult::Sat } else { SatResult::Unsat };
            assert_eq!(solver.check(), expected, "{rule}: {} is `{status}`", query.name);
        }
    }
}

#[test]
fn queries_are_kept_only_on_request() {
    assert!(finding(RULES[0].0, |_| ()).queries.is_empty());
}
