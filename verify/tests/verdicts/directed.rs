//! Rules on floats, and sequences.

use crate::expect;

const EVERY_FLOAT: &str = "refines f16,bf16,f32,f64,f128";

#[test]
fn zeros_have_signs_unless_nsz_says_otherwise() {
    expect("(fadd ?x -0.0) => ?x", &[EVERY_FLOAT]);
    expect("(fadd ?x 0.0) => ?x", &["refuted", "?x = f16 -0.0", "with `:nsz` on the left"]);
    expect("(fadd :nsz ?x 0.0) => ?x", &[EVERY_FLOAT]);
    expect("(fadd ?x -0.0) => (fadd :nsz ?x -0.0)", &["refuted"]);
    expect("(select (foeq ?x 0.0) 0.0 ?x) => ?x", &["refuted", "-0.0"]);
}

#[test]
fn nans_and_infinities_count_unless_flags_say_otherwise() {
    expect("(foeq ?x ?x) => true", &["refuted", "nan"]);
    expect("(foeq :nnan ?x ?x) => true", &[EVERY_FLOAT]);
    expect("(fmul :nsz ?x 0.0) => 0.0", &["refuted"]);
    expect("(fmul :nnan :nsz ?x 0.0) => 0.0", &[EVERY_FLOAT]);
    expect("(fmul :nnan ?x 0.0) => 0.0", &["refuted"]);
    expect("(fneg ?x) => (fneg :ninf ?x)", &["refuted", "inf", "poison"]);
}

#[test]
fn the_left_side_may_choose_its_nan_and_the_right_may_not() {
    expect("(fmul ?x 1.0) => ?x", &[EVERY_FLOAT]);
    expect("(fneg (fneg ?x)) => (fmul ?x 1.0)", &["refuted", "nan"]);
    expect("(fsub -0.0 ?x) => (fneg ?x)", &[EVERY_FLOAT]);
    expect("(fneg ?x) => (fsub -0.0 ?x)", &["refuted", "nan"]);
    expect("(fadd ?x ?y) => (fadd ?y ?x)", &[EVERY_FLOAT]);
}

#[test]
fn a_payload_comes_only_from_an_operand() {
    expect("(fadd ?x nan) => nan", &[EVERY_FLOAT]);
    expect("(fadd (: ?x f16) nan) => (bitcast (: 0x7e01 i16))", &["refuted", "nan(0x1)"]);
    expect("(select (funo ?x ?x) nan ?x) => ?x", &["refuted", "nan"]);
}

#[test]
fn rounding_counts() {
    expect("(fdiv ?x 2.0) => (fmul ?x 0.5)", &[EVERY_FLOAT]);
    expect("(fdiv :nnan ?x 10.0) => (fmul ?x 0.1)", &["refuted"]);
    expect("(fadd (fadd ?x ?y) ?z) => (fadd ?x (fadd ?y ?z))", &["refuted"]);
    expect("(fmuladd (: ?x f16) ?y ?z) => (fma ?x ?y ?z)", &["refines"]);
    expect("(fma ?x ?y ?z) => (fmuladd ?x ?y ?z)", &["refuted"]);
}

#[test]
fn what_reassoc_allows_is_unknown() {
    let rule = "(fadd :reassoc (fadd :reassoc ?x ?y) ?z) => (fadd ?x (fadd ?y ?z))";
    expect(rule, &["unknown", "`reassoc`"]);
}

#[test]
fn a_sequence_must_leave_the_same_memory() {
    expect("(seq (store (: ?a i16) ?p) (store (: ?b i16) ?p)) => (seq (store ?b ?p))", &["refines"]);
    expect("(seq (store (: ?a i16) ?p) (store (: ?b i8) ?p)) => (seq (store ?b ?p))", &["refuted"]);
    let two_stores = "(seq (store (: ?a i8) ?p) (store (: ?b i8) ?q))";
    expect(&format!("{two_stores} => (seq (store ?b ?q) (store ?a ?p))"), &["refuted"]);
}

#[test]
fn a_sequence_must_load_and_return_the_same() {
    expect("(seq (store (: ?a i8) ?p) (load (: ?v i8) ?p)) => (seq (store ?a ?p) (let ?v ?a))", &["refines"]);
    expect("(seq (store (: ?a i8) ?p) (load (: ?v i8) ?q)) => (seq (store ?a ?p) (let ?v ?a))", &["refuted"]);
    expect("(seq (assume (eq ?x (const ?c))) (ret ?x)) :max-width 8 => (seq (ret ?c))", &["refines i1-i8"]);
    expect("(seq (assume (ule ?x (const ?c))) (ret ?x)) => (seq (ret ?c))", &["refuted"]);
}

#[test]
fn a_sequence_must_hold_in_both_byte_orders() {
    let rule = "(seq (store (: ?a i16) ?p) (load (: ?v i8) ?p)) => (seq (store ?a ?p) (let ?v (trunc ?a)))";
    expect(rule, &["refuted", "big-endian"]);
}

#[test]
fn a_sequence_that_never_applies_is_not_called_proved() {
    expect(
        "(seq (ret (add (: ?x i8) (const ?c)))) :when (ult ?c 0) => (seq (ret ?x))",
        &["unknown", "never hold"],
    );
}
