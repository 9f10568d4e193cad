//! Rules and passes that would go on for ever stop at a budget, and what they give is right.

use super::capped;
use crate::common::Scratch;

const ENDLESS: &str = "--no-default-rules --rules grow.rules --iter-limit 1000000 --stats";

/// The report of the run.
fn optimise(name: &str, program: &str, rules: &str, options: &str) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write(name, program).write("grow.rules", rules);
    let ran = capped(&scratch, &format!("egret opt {name} {ENDLESS} {options} -o out-{name}"));
    ran.ended(0, &[]);
    (scratch, ran.stderr)
}

#[test]
fn rules_on_functions() {
    let function =
        "define i8 @f(i8 %x, i8 %y) { %a = add i8 %x, %y  %b = sub i8 %a, %y  %c = add i8 %b, %y ret i8 %c }";
    let rules = "(rule grow (: (add ?x ?y) i8) => (add (add ?x 1) (add ?y -1)))
        (rule cancel (: (sub (add ?x ?y) ?y) i8) => ?x)";
    for scheduler in ["simple", "backoff", "greedy"] {
        let (_, report) = optimise("in.ll", function, rules, &format!("--scheduler {scheduler} --validate"));
        assert!(report.contains("4 -> 2") && report.contains("1 proved"), "{report}");
        assert_eq!(report.contains("the node limit in 1"), scheduler != "greedy", "{report}");
    }
}

#[test]
fn directed_rules() {
    let function = "define void @f(i16 %x, ptr %p) { %a = add i16 %x, 1  %b = sub i16 %a, 1 store i16 %b, ptr %p ret void }";
    let rules = "(rule count (seq (store (sub (add (: ?x i16) (const ?c)) (const ?c)) ?p))
          => (seq (store (sub (add ?x (const (add ?c 1))) (const (add ?c 1))) ?p)))
        (rule grow (seq (store (: ?x i16) ?p)) => (seq (store (xor (xor ?x 5) 5) ?p)))";
    let (_, report) = optimise("in.ll", function, rules, "--validate");
    assert!(report.contains("4 -> 4") && report.contains("1 proved") && report.contains("count"), "{report}");
}

#[test]
fn rules_on_tensors() {
    let program = "func.func @main() -> tensor<2xi32> {
        %a = call @pair() : () -> tensor<2xi32>
        %b = arith.muli %a, %a : tensor<2xi32>
        %c = arith.addi %a, %b : tensor<2xi32>
        return %c : tensor<2xi32> }
      func.func @pair() -> tensor<2xi32> { %a = arith.constant dense<[2, 3]> : tensor<2xi32> return %a : tensor<2xi32> }";
    let rules = "(language tensors) (rule grow (add ?a ?b) :on integers => (add (add ?a ?b) (sub ?b ?b)))
        (rule spread (add ?a ?b) :on integers => (add (sub ?a ?b) (add ?b ?b)))";
    let (scratch, report) = optimise("in.mlir", program, rules, "--node-limit 300");
    assert!(report.contains("the limits on tensors"), "{report}");
    assert_eq!(scratch.egret("run out-in.mlir --device interpreter").succeeded(), "[6, 12]\n");
}

#[test]
fn rules_on_terms() {
    let scratch = Scratch::new();
    scratch.write("grow.rules", "(rule grow (f ?x) => (f (g ?x))) (rule done (h (f (g (g ?x)))) => (k ?x))");
    scratch.write("in.sexp", "(h (f a))");
    let ran =
        capped(&scratch, "egret saturate in.sexp --rules grow.rules --iter-limit 1000000 --node-limit 300");
    ran.ended(0, &["node"]);
    assert_eq!(ran.stdout, "(k a)\n");
}

/// A lowering that is not done has no result.
#[test]
fn lowerings_and_templates() {
    let op = "(dialect d) (op d.same :operands ((a i8)) :results ((r i8)) :traits (pure))";
    let lowering =
        "(defop d.same ((a i8)) -> i8 :value a) (lowering twice (d.same ?x) => (d.same (d.same ?x)))";
    for endless in [lowering, "(template d.same d.same)"] {
        let scratch = Scratch::new();
        scratch.write("d.rules", format!("{op} {endless}"));
        scratch.write(
            "in.mlir",
            "func.func @f(%x: i8) -> i8 { %r = \"d.same\"(%x) : (i8) -> i8 return %r : i8 }",
        );
        let ran = capped(&scratch, "egret opt in.mlir --dialect d.rules --passes apply-lowerings");
        ran.ended(2, &["in.mlir:1:", "not lowered after 1000 steps"]);
    }
}

#[test]
fn inlining() {
    let level = |n: usize| {
        let call = |from| format!("call @f{n}({from}) : (i32) -> i32");
        format!(
            "func.func @f{}(%x: i32) -> i32 {{ %a = {} %b = {} return %b : i32 }}\n",
            n + 1,
            call("%x"),
            call("%a")
        )
    };
    let first = "func.func @f0(%x: i32) -> i32 { %a = arith.muli %x, %x : i32 return %a : i32 }\n";
    let scratch = Scratch::new();
    scratch.write("in.mlir", first.to_owned() + &(0..40).map(level).collect::<String>());
    for (options, most) in [("", 1000), ("{max-size=-1}", 10_500), ("{max-growth=0}", 1)] {
        let out = capped(&scratch, &format!("egret opt in.mlir --passes 'inline{options}'")).succeeded();
        let copies = out.matches("arith.muli").count();
        assert!((most / 3..=most).contains(&copies) && out.contains("call @f"), "{options}: {copies}");
    }
}
