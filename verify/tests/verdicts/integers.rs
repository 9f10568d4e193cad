//! Rules on integers and pointers.

use crate::{expect, finding, in_words};

#[test]
fn equal_is_told_from_refines() {
    expect("(xor (xor ?x -1) -1) => ?x", &["equal i1-i128"]);
    expect("(add :nsw ?x ?y) => (add ?y ?x)", &["refines"]);
    expect("(add (:nsw ?s) ?x ?y) => (add (:nsw ?s) ?y ?x)", &["equal"]);
    expect("(and ?a ?b) => (select ?a ?b false)", &["refines -"]);
    // The values agree even in poison, but ?y may stand for a term that traps.
    expect("(select true ?x ?y) => ?x", &["refines"]);
}

#[test]
fn poison_and_undefined_behaviour_may_not_be_added() {
    expect("(add ?x ?y) => (add :nuw ?x ?y)", &["refuted", "the right side poison"]);
    expect("(select ?a ?b false) => (and ?a ?b)", &["refuted", "?a = i1 0", "?b = i1 poison"]);
    expect("(mul ?x 0) => (udiv 0 ?x)", &["refuted", "undefined behaviour"]);
    expect(
        "(: (sub 0 ?x) i8) :when (sgt (signed-min ?x) int-min) => (sdiv ?x -1)",
        &["refuted", "?x = i8 poison"],
    );
    expect("(udiv ?x ?x) => 1", &["refines"]);
}

#[test]
fn a_rule_must_hold_at_every_width() {
    expect("(add ?x ?x) => (shl ?x 1)", &["refuted", "i1"]);
    expect("(and ?x 0xffffffff) => ?x", &["refuted", "i33"]);
    expect("(and ?x 0xffffffffffffffff) => ?x", &["refuted", "i128"]);
    expect("(and ?x 255) :max-width 8 => ?x", &["equal i1-i8"]);
    expect("(zext (trunc ?x)) => ?x", &["refuted"]);
}

#[test]
fn facts_say_nothing_of_poison() {
    expect("(freeze ?x) :when (eq (unsigned-max ?x) 0) => 0", &["refuted", "?x = i1 poison"]);
    expect("(freeze ?x) :when (never-poison ?x) => ?x", &["equal"]);
    expect("(and ?x 1) :when (ule (unsigned-max ?x) 2) => ?x", &["refuted", "?x = i2 2"]);
}

#[test]
fn a_choice_is_not_the_rules_to_make() {
    expect("(freeze poison) => 0", &["refuted", "(freeze poison)"]);
    expect("(sub (freeze ?x) (freeze ?x)) => 0", &["refuted"]);
}

#[test]
fn pointers_have_provenance() {
    expect("(select (eq ?x ?y) ?x ?y) => ?y", &["refines"]);
    expect("(select (eq ?x ?y) (: ?x any) ?y) => ?y", &["refuted", "into object"]);
    expect("(ptradd (ptradd ?p ?a) ?b) => (ptradd :inbounds ?p (add ?a ?b))", &["refuted"]);
}

#[test]
fn products_and_quotients_reach_64_bits() {
    expect("(udiv (mul :nuw ?x ?y) ?y) => ?x", &["refines i1-i128"]);
    expect("(udiv (mul ?x ?y) ?z) => (mul ?x (udiv ?y ?z))", &["refuted"]);
}

#[test]
fn a_rule_that_never_applies_is_not_called_proved() {
    expect("(add ?x (const ?c)) :when (ult ?c 0) => ?x", &["unknown", "guard can never hold"]);
    expect("(: (zext (: ?x i8)) i4) => 0", &["unknown", "never both well typed"]);
    expect(
        "(add ?x (const ?c)) :when (and (is-power-of-two ?c) (eq ?c 0)) => ?x",
        &["unknown", "never hold"],
    );
    expect("(add ?x ?y) :when (ugt (width ?x) 8) :max-width 8 => ?x", &["unknown", "never hold"]);
    expect("(add (: ?x i8) 0) :when (eq (width ?x) 7) => ?x", &["unknown", "never hold"]);
    expect("(add ?x 0) :when (eq (width ?x) 37) => ?x", &["equal"]);
}

#[test]
fn a_proof_says_how_it_covers_the_widths() {
    expect("(mul ?x (add ?x 3)) => (add (mul ?x ?x) (mul ?x 3))", &["equal i1-i128 algebra"]);
    expect("(mul ?x (add ?y ?z)) => (add (mul ?x ?y) (mul ?x ?z))", &["equal i1-i128"]);
    expect("(add (and ?x ?y) (or ?x ?y)) => (add ?x ?y)", &["equal i1-i128 symbolic-widths"]);
    expect("(sext (zext ?x)) => (zext ?x)", &["equal i1-i128"]);
    expect("(urem (mul :nuw ?x ?y) ?y) => 0", &["refines i1-i128 integers"]);
    expect("(bitreverse (bitreverse ?x)) => ?x", &["equal i1-i64,i128 each-type"]);
    expect(
        "(bitreverse (bitreverse (zext ?x))) => (zext ?x)",
        &["equal i1-i8,i16,i24,i32,i64,i128 each-type"],
    );
    expect("(select ?c (: ?x any) ?x) => ?x", &["refines i1-i128,f16,bf16,f32,f64,f128,ptr"]);
}

#[test]
fn one_odd_width_is_enough_to_refute() {
    for width in [5, 7, 37, 63, 101, 127] {
        let (guard, at) = (format!(":when (eq (: (width ?x) i32) {width})"), format!("?x = i{width} "));
        expect(&format!("(add ?x 1) {guard} => ?x"), &["refuted", &at]);
        expect(
            &format!("(add ?x 0) => (add ?x (const (zext (eq (: (width ?x) i32) {width}))))"),
            &["refuted", &at],
        );
    }
    expect(
        "(udiv (mul :nuw ?x ?y) ?y) => (xor ?x (const (zext (eq (: (width ?x) i32) 7))))",
        &["refuted", "i7 "],
    );
}

#[test]
fn one_odd_pair_of_widths_is_enough_to_refute() {
    let is_odd_pair = "(and (eq (: (width ?x) i32) 13) (eq (: (width ?wide) i32) 77))";
    expect(
        &format!("(: (sext ?x) ?wide) => (xor (sext ?x) (const (zext {is_odd_pair})))"),
        &["refuted", "i13 "],
    );
}

/// `bitreverse` fits no argument for all widths.
#[test]
fn a_width_that_was_not_tried_is_not_claimed() {
    let wrong_at = |width| {
        format!("(bitreverse (bitreverse ?x)) => (xor ?x (const (zext (eq (: (width ?x) i32) {width}))))")
    };
    expect(&wrong_at(37), &["refuted", "i37 "]);
    expect(&wrong_at(101), &["equal i1-i64,i128 each-type"]);
}

#[test]
fn sides_that_are_unequal_at_one_odd_width_are_not_called_equal() {
    expect(
        "(add (:nsw ?s) ?x ?y) => (add (:nsw (and ?s (ne (: (width ?x) i32) 101))) ?x ?y)",
        &["refines i1-i128"],
    );
}

#[test]
fn a_counterexample_comes_with_what_would_mend_the_rule() {
    expect(
        "(add ?x ?y) => (add :nuw ?y ?x)",
        &["refuted", "holds without `:nuw` on the right", "with `:nuw` on the left"],
    );
    expect("(lshr (shl ?x ?n) ?n) => ?x", &["refuted", "holds with `:nuw` on the left side's `(shl ?x ?n)`"]);
    expect("(add ?x ?x) => (shl ?x 1)", &["refuted", "holds with `:when (ugt (width ?x) 1)`"]);
    expect(
        "(urem ?x (const ?c)) => (and ?x (const (sub ?c 1)))",
        &["refuted", "`:when (is-power-of-two ?c)`"],
    );
    expect("(freeze ?x) => ?x", &["refuted", "`:when (never-poison ?x)`"]);
    assert!(!in_words(finding("(add ?x 1) => ?x", |_| ()).verdict).contains("it holds"));
}
