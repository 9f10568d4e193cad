//! What the reader and the type checker say of faulty files.

use egret_ir::Source;
use egret_rules::Library;

const DEFINITIONS: &str = "
(defop add ((a ?t) (b ?t)) -> ?t :flags (nsw) :traits (commutative)
  :value (add a b) :poison (and nsw (sadd-overflows a b)))
(defop eq ((a ?t) (b ?t)) -> i1 :value (eq a b))
(defop zext ((a ?s)) -> ?t :where (ult (width ?s) (width ?t)) :value (zext a))
(defop freeze ((a ?t)) -> ?t :traits (lazy) :value (freeze a))
(defop fadd ((a ?f) (b ?f)) -> ?f :traits (any-nan fast-math) :value (fadd a b))
(define (twice ?a) (add ?a ?a))
(define (forever ?a) (forever ?a))
(define-pattern (double ?a) (add ?a ?a))
(spell arith.addi add :flag-set (overflowFlags \"#arith.overflow\" nsw))
(rule sample :for ($op add addi) ($op (:nsw ?s) ?x (const ?c)) :when (eq ?c (known-ones ?x)) => (double ?x))
(rule flags (fadd :afn (:arcp ?a) (fadd :afn (:arcp ?b) ?x 1.0) ?y) => (fadd :afn (:arcp (and ?b ?a)) ?x ?y))
(rule steps (seq (load (: ?v i8) ?p) (store ?v ?p) (ret null)) => (seq (load ?w ?p) (let ?v ?w) (ret null)))
(rewrite ((Store (Add nsw i8 (Load i8 (ptr p)) (i8 0)) (ptr p)) (Ret (ICmp eq i8 (i8 x) (i8 x)))) ((Ret (i1 true))))";

fn load(text: &str) -> Result<Library, egret_ir::Diagnostics> {
    let mut library = Library::default();
    library.load(&Source::new("ops.rules", DEFINITIONS)).unwrap();
    library.load(&Source::new("test.rules", text)).map(|()| library)
}

/// Each text has `‸` where the error must point.
#[test]
fn each_error_says_what_and_where() {
    let cases = [
        ("‸(rule r (add ?x ?y) => ?x", "never closed"),
        ("(rule r (add ?x ?y) => ?x)‸)", "closes nothing"),
        ("(version ‸2)", "has version 2"),
        ("(rule ‸r (add ?x ?y) ?x)", "expected `(rule name"),
        ("(rule r ‸(dad ?x ?y) => ?x)", "did you mean `add`?"),
        ("(rule r ‸(add ?x) => ?x)", "takes 2 operands, not 1"),
        ("(rule r (add ?x ?y) => ‸?z)", "nothing binds `?z`"),
        ("(rule r ‸?x => ?x)", "a left side is an op"),
        ("(rule r (add ‸:nuw ?x ?y) => ?x)", "has no flag `:nuw`; it has :nsw"),
        ("(rule r (add ?x ‸:nsw ?y) => ?x)", "flags come before"),
        ("(rule r (eq (: ?x i8) ?y) => ‸?x)", "expected `i1` here, but this is `i8`"),
        ("(rule r (add (: ?x i8) ‸(: ?y ptr)) => ?x)", "expected `i8` here, but this is `ptr`"),
        ("(rule r (add ?x ?y) :when (eq ‸?y 0) => ?x)", "`?y` is not a constant"),
        ("(rule r (add ?x (const ?c)) :when (eq (known-ones ‸?c) 0) => ?x)", "a fact is about"),
        ("(rule r (eq ?x ?y) => (eq ‸(zext ?x) 0))", "nothing determines this type"),
        ("(rule r (add ?x ?y) => ‸(freeze ?x))", "may not create one"),
        ("(rule r (add ?x ‸340282366920938463463374607431768211456) => ?x)", "at most 128 bits"),
        ("(rule r (add ?x (const ?c)) => (const ‸(forever ?c)))", "expands too deeply"),
        ("(rule r (add ?x 0) => ?x) (rule ‸r (add ?x 0) => ?x)", "already a rule `r`, at test.rules:1"),
        ("(rule r :for (($a $b) ‸(add)) ($a ?x 0) => ?x)", "a row of 2"),
        ("(define (leak ?a) (add ?a ‸?x))", "not a parameter"),
        ("(defop ‸add ((a ?t)) -> ?t :value a)", "already defined"),
        ("(defop sub ((a ?t) (b ?t)) -> ?t :traits (‸commutative) :value (sub a b))", "reads the same"),
        ("(defop f ((a ?t)) -> ?t :flags (g) :value ‸(ite g a 0))", "only `:poison` may read a flag"),
        ("(defop f ((a ?t)) -> ?t :flags (g) :value a :poison ‸(not g))", "may only add poison"),
        ("(defop f ((a i8)) -> i1 :value ‸(eq (freeze a) 5))", "one choice"),
        ("(defop f ((a ?t) (b ?t)) -> ?t :value ‸(sub (freeze a) (freeze b)))", "one choice"),
        ("(spell my.pair ‸(add eq) :flag (nsw nsw))", "several results"),
        ("(rule r ‸(add nsw ?x 0) => ?x)", "as `:nsw`"),
        ("(rule r ‸(icmp eq ?x ?x) => true)", "`eq` is one by itself"),
        ("(rule r (add ?x 0) => ?x ‸:when true)", "guards go before"),
        ("(rule r (seq (ret ?x)) => ‸?x)", "must be one too"),
        ("(rule r ‸(seq) => (seq))", "at least one"),
        ("(rule r (seq ‸(add ?x ?y)) => (seq))", "expected a step"),
        ("(rule r ‸(store ?x ?p) => ?x)", "`store` is no term"),
        ("(rule r (seq ‸(store ?x)) => (seq))", "takes 2 operands"),
        ("(rule r (seq (ret) ‸(assume ?c)) => (seq (ret)))", "no step may follow"),
        ("(rule r (seq (ret ?x)) => ‸(seq (ret)))", "must end alike"),
        ("(rule r (seq (assume ?c)) => ‸(seq (ret)))", "must end alike"),
        ("(rule r (seq (load ?v ?p)) => ‸(seq))", "bind it again"),
        ("(rule r (seq (load ?v ?p)) => (seq (store ‸?v ?p) (load ?v ?p)))", "before it uses it"),
        ("(rule r (seq (load ?v ?p)) => (seq (let ?v 0) (let ‸?v 1)))", "already bound"),
        ("(rule r (seq (store ?v ?p) (load ‸?v ?p)) => (seq))", "already bound"),
        ("(rule r (seq ‸(let ?v 0)) => (seq))", "only the right side"),
        ("(rule r (seq (store ?a ?p)) => (seq (load ‸?v ?p)))", "nothing determines this type"),
        ("(rule ‸r (seq (load ?v ?p)) :when (never-poison ?v) => (seq (let ?v 0)))", "no facts about `?v`"),
        ("(rule r (eq ?p ‸null) => false)", "only a sequence"),
        ("(rewrite (‸(Call f)) ())", "expected `(Store"),
        ("(rewrite ((Ret ‸(Dad i8 (i8 x) (i8 1)))) ((Ret (i8 x))))", "did you mean `add`?"),
        ("(rewrite ((Ret (Add i8 (i16 ‸x) (i8 1)))) ((Ret (i8 x))))", "expected `i8` here"),
        ("(rewrite ((Ret (i8 x))) ((Ret (i8 ‸y))))", "nothing binds `?y`"),
        ("(rewrite ((Ret (i8 ‸undef))) ((Ret (i8 0))))", "`undef`"),
        ("(rule r (fadd (fadd :reassoc ?x ?y) ?z) => ‸(fadd :reassoc ?x ?y))", "each of them has it"),
        ("(rule r (fadd (:afn ?a) (fadd (:afn ?b) ?x ?y) ?z) => ‸(fadd (:afn ?a) ?x ?y))", "`:afn` may be"),
        ("(rule r (fadd (:arcp ?a) ?x ?y) => ‸(fadd (:arcp (not ?a)) ?x ?y))", "`:arcp` may be"),
        ("(rule r (seq (ret (: ?x f32))) => ‸(seq (ret (fadd :contract ?x ?x))))", "`:contract` may be"),
        ("(defop f ((a ?t)) -> ?t :where ‸(eq a 0) :value a)", "only widths"),
    ];
    for (marked, words) in cases {
        let errors = load(&marked.replace('‸', "")).expect_err(marked);
        let error = &errors.as_slice()[0];
        assert!(error.message().contains(words), "{marked}: {error}");
        assert_eq!(error.line_and_column(), Some((1, marked.find('‸').unwrap() + 1)), "{marked}: {error}");
    }
}

#[test]
fn several_errors_show_their_lines() {
    let errors = load("(rule a (add ?x) => ?x)\n(rule b (add ?x 0) => ?x)\n(rule c (add ?x 0) => ?y)")
        .unwrap_err()
        .to_string();
    assert!(
        errors.contains("test.rules:1:9") && errors.contains("3 | (rule c (add ?x 0) => ?y)"),
        "{errors}"
    );
}

#[test]
fn growth_is_refused() {
    let doubling =
        format!("(rule r (add ?x (const ?c)) => (const {}?c{}))", "(twice ".repeat(40), ")".repeat(40));
    assert!(load(&doubling).unwrap_err().to_string().contains("expands to more than"));
    assert!(load(&"(".repeat(100_000)).unwrap_err().to_string().contains("nest at most"));
}

#[test]
fn a_fingerprint_follows_the_meaning() {
    let of = |rule: &str| load(&format!("(rule r {rule})")).unwrap().rules().last().unwrap().fingerprint();
    assert_eq!(of("(add ?x ?x) => ?x"), of("(double ?other) ; a comment\n => ?other"));
    let different =
        ["(add ?x ?y) => ?x", "(add ?x ?y) => ?y", "(add :nsw ?x ?y) => ?x", "(add (: ?x i8) ?y) => ?x"]
            .into_iter()
            .chain([
                "(add ?x (const ?y)) => ?x",
                "(add ?x ?y) :when (never-poison ?y) => ?x",
                "(add ?x ?y) :max-width 8 => ?x",
                "(seq (ret (add ?x ?y))) => (seq (ret ?x))",
                "(seq (store ?x ?p) (store (: ?y ?x) ?p)) => (seq (store ?x ?p))",
                "(seq (store ?x ?p) (store (: ?y ?x) ?p)) => (seq (store ?y ?p))",
                "(seq (store ?x ?p) (load (: ?y ?x) ?p)) => (seq (let ?y ?x))",
                "(seq (store ?x ?p) (load (: ?y ?x) ?p)) => (seq (load ?y ?p))",
            ]);
    assert_eq!(different.map(of).collect::<std::collections::BTreeSet<_>>().len(), 12);
}
