//! Which rules make another needless.

use egret_verify::covering_rule;

fn covers(general: &str, special: &str) -> bool {
    let library = crate::library(&[general, special]);
    covering_rule(&library, &library.rules()[1], &library.rules()[..1]).is_some()
}

#[track_caller]
fn assert_covers_one_way(general: &str, special: &str) {
    assert!(covers(general, special), "{general} should cover {special}");
    assert!(!covers(special, general), "{special} should not cover {general}");
}

#[test]
fn a_rule_covers_its_instances() {
    assert_covers_one_way("(sub ?x ?x) => 0", "(sub (mul ?a ?b) (mul ?a ?b)) => 0");
    assert_covers_one_way("(sub ?x ?x) => 0", "(sub (: ?x i8) ?x) => 0");
    assert_covers_one_way("(sub ?x ?x) => 0", "(sub ?x ?x) :max-width 8 => 0");
    assert_covers_one_way("(sub ?x (const ?c)) => (add ?x (const (neg ?c)))", "(sub ?x 1) => (add ?x -1)");
    assert_covers_one_way("(and ?x (or ?x ?y)) => ?x", "(and (or 5 ?a) ?a) => ?a");
}

#[test]
fn a_rule_covers_those_that_ask_more_or_give_less() {
    assert_covers_one_way("(sub (add ?x ?y) ?y) => ?x", "(sub (add :nsw ?x ?y) ?y) => ?x");
    assert_covers_one_way("(mul :nuw ?x 2) => (add :nuw ?x ?x)", "(mul :nuw ?x 2) => (add ?x ?x)");
    let mask = |guard| format!("(urem ?x (const ?c)) :when {guard} => (and ?x (const (sub ?c 1)))");
    assert_covers_one_way(&mask("(is-power-of-two ?c)"), &mask("(eq ?c int-min)"));
    assert_covers_one_way("(sext ?x) => (zext ?x)", "(sext ?x) :when (non-negative ?x) => (zext ?x)");
}

#[test]
fn a_near_miss_is_not_covered() {
    for (general, special) in [
        ("(sub ?x ?x) => 0", "(sub ?x ?y) => 0"),
        ("(sub ?x ?x) => 0", "(sub (add :nsw ?a ?b) (add ?a ?b)) => 0"),
        ("(sub ?x 0) => ?x", "(sub 0 ?x) => ?x"),
        ("(sub ?x (const ?c)) => (add ?x (const (neg ?c)))", "(sub ?x 1) => (add ?x 1)"),
        ("(sub ?x (const ?c)) => (add ?x (const (neg ?c)))", "(sub ?x ?y) => (add ?x (neg ?y))"),
        ("(select ?c ?x ?x) => ?x", "(select ?c (: ?x any) ?x) => ?x"),
        ("(select ?c (: ?x f32) ?x) => ?x", "(select ?c (: ?x f64) ?x) => ?x"),
        ("(add :nsw ?x ?y) => (add ?y ?x)", "(add (:nsw ?s) ?x ?y) => (add ?y ?x)"),
        ("(add ?x ?y) :when (non-zero ?x) => (sub ?x ?y)", "(add ?x ?y) :when (non-zero ?y) => (sub ?x ?y)"),
        ("(add ?x ?x) :when (ugt (width ?x) 1) => (shl ?x 1)", "(add ?x ?x) => (shl ?x 1)"),
    ] {
        assert!(!covers(general, special), "{general} should not cover {special}");
    }
}
