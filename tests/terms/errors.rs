//! Bad rules and terms get a message with their place.

use egret_ir::Source;
use egret_terms::Theory;

use crate::common::Scratch;
use crate::terms::saturate;

/// `@` marks where the error must point, in the rules or in the term.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    ("@(version 2)", "x", "has version 2"),
    ("@(ruel r a => b)", "x", "expected `(rule …)`"),
    ("@(rule r a b)", "x", "expected `(rule NAME"),
    ("(rule r a @:if b => c)", "x", "expected `:when"),
    ("(rule r (f ?a) => (g @?b))", "x", "`?b` is not bound"),
    ("(rule r (f ?a) :when (non-zero @?b) => ?a)", "x", "`?b` is not bound"),
    ("(rule r (f ?a ?b) <=> @(g ?a))", "x", "lacks `?b`"),
    ("(rule r @(?f a) => a)", "x", "cannot be an operator"),
    ("(rule r @\"(+ ?a 0)\" => \"?a\")", "x", "without quotes"),
    ("(rule r a => b) (rule @r b => c)", "x", "already a rule"),
    ("(rule r ?a :when @(is_not_zero ?a) => b)", "x", "no guard `is_not_zero`"),
    ("(rule r ?a :when @(< ?a n) => b)", "x", "`n` has no meaning"),
    ("(rule r ?a :sort i8 :when @(positive ?a) => 1)", "x", "no such sign"),
    ("(default-sort @float)", "x", "no sort `float`"),
    ("(default-sort int) (default-sort @real)", "x", "already int"),
    ("(default-sort int) (rule r @(+ ?a true) => ?a)", "x", "no meaning from bool"),
    ("(default-sort int) (rule r (< ?a ?b) => @(floor ?a))", "x", "sort int, and bool is expected"),
    ("(defop f ((a int)) -> int :value @(f a))", "x", "not declared before"),
    ("(defop f ((a int)) -> bool :value @a)", "x", "sort int, and bool is expected"),
    ("(cost f @-1)", "x", "expected a cost"),
    ("(assume (positive x)) (assume @(negative x))", "x", "contradicts"),
    ("(default-sort int)", "(+ 1 @2.5)", "no value of sort int"),
    ("(default-sort i8)", "(+ x @256)", "no value of sort i8"),
    ("(default-sort real)", "@1/0", "expected a number"),
    ("(default-sort real)", "(+ x @.5)", "expected a number"),
    ("(default-sort int)", "(+ x @+1)", "expected a number"),
    ("(default-sort int)", "(f @(< 1 2))", "`f` has no `defop`"),
    ("(default-sort int)", "@(abs 1 2)", "takes 1 operand, not 2"),
    ("(default-sort i8)", "@(zext x)", "no meaning from i8 to i8"),
    ("(sort m) (defop f ((a m)) -> int)", "(f @(f a))", "sort int, and m is expected"),
    ("", "(f @?a)", "only a rule has variables"),
    ("", "@(f (g a)", "never closed"),
    ("", "a @b", "a second"),
    ("", "@", "expected a term"),
];

#[test]
fn each_error_has_its_place() {
    for (rules, term, message) in CASES {
        let source = |text: &str| Source::new("file", &text.replace('@', ""));
        let error = match Theory::read(&[source(rules)]) {
            Ok(theory) => theory.terms([&source(term)]).expect_err(message),
            Err(errors) => errors.as_slice()[0].clone(),
        };
        let column = rules.find('@').or(term.find('@')).unwrap() + 1;
        assert!(error.message().contains(message) && error.line_and_column() == Some((1, column)), "{error}");
    }
}

#[test]
fn the_command_shows_all_errors_at_once() {
    let scratch = Scratch::new();
    saturate(&scratch, "(rule a x => ?y)\n(rule b x => ?z)", "x", "")
        .ended(2, &["t.rules:1:14", "t.rules:2:14"]);
    saturate(&scratch, "(fact even) (rule a ?x :when (even ?x) => y)", "x", "")
        .ended(2, &["no analysis answers"]);
    saturate(&scratch, "", "x", "--only-rules a").ended(2, &["no rule matches"]);
    scratch.egret("saturate t.sexp --equal 1").ended(2, &["cannot read 1", "`(x)`"]);
}
