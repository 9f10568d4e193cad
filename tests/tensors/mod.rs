//! Saturation of tensors, through the command. `EGRET_SEEDS=N` makes the random hunt longer.

mod programs;

use crate::common::{EGRET, Scratch, project_file};
use egret_bench::MatmulChain;
use programs::Numbers;

#[test]
fn a_chain_gets_its_best_order_but_only_where_floats_may_be_regrouped() {
    let scratch = Scratch::new();
    for (products, seed) in [(2, 1), (7, 2), (24, 3)] {
        let chain = MatmulChain::random(products, seed);
        scratch.write("chain.mlir", chain.mlir());
        let relaxed = scratch.egret("opt chain.mlir --fast-math").succeeded();
        assert_eq!(MatmulChain::multiplications(&relaxed), chain.optimum());
        for strict in ["opt chain.mlir", "opt chain.mlir --fast-math --disable-rules tensor-*"] {
            let strict = scratch.egret(strict).succeeded();
            assert_eq!(MatmulChain::multiplications(&strict), MatmulChain::multiplications(&chain.mlir()));
        }
    }
    scratch
        .egret("opt chain.mlir --fast-math --stats --explain")
        .ended(0, &["rules on tensors", "tensor-chain", "=> (matmul "]);
}

fn results_stay(numbers: Numbers, options: &str, changes: &[&str]) {
    let count = std::env::var("EGRET_SEEDS").map_or(40, |it| it.parse().unwrap());
    let scratch = Scratch::new();
    scratch.write("before.mlir", programs::module(0..count, numbers));
    scratch.egret(&format!("opt before.mlir -o after.mlir --stats{options}")).ended(0, changes);
    scratch.run("mlir-opt-22", &["after.mlir"]).succeeded();
    let [before, after] = ["before", "after"]
        .map(|it| scratch.egret(&format!("run {it}.mlir --device interpreter")).succeeded());
    assert_eq!([&before, &after].map(|it| it.lines().count() as u64), [2 * count; 2]);
    let first_wrong = before.lines().zip(after.lines()).position(|(a, b)| a != b);
    assert_eq!(first_wrong.map(|line| line / 2), None, "this seed's function gives another result");
}

#[test]
fn floats_stay_the_same_bit_for_bit() {
    results_stay(Numbers::Rounding, "", &["tensor-op-fused", "tensor-transpose-matmul"]);
}

#[test]
fn integers_stay_the_same() {
    results_stay(Numbers::Wrapping, "", &["tensor-op-fused", "tensor-chain", "tensor-factor"]);
}

#[test]
fn regrouped_floats_stay_the_same_where_nothing_rounds() {
    results_stay(Numbers::Whole, " --fast-math", &["tensor-op-fused", "tensor-chain", "tensor-factor"]);
}

#[test]
fn the_built_in_rules_are_proved_and_the_verdicts_say_how() {
    let verdicts = Scratch::new()
        .egret(&format!("verify {}", project_file("tensors/library/tensors.rules")))
        .succeeded();
    assert_eq!(
        verdicts.lines().filter(|it| it.starts_with("proved")).count(),
        egret_tensors::Rule::built_in().len()
    );
    for line in [
        "tensor-chain: over symbolic elements, at ranks 2 to 3 and every size; integers exactly, floats only over the reals",
        "tensor-transpose-twice: over symbolic elements, at ranks 2 to 4 and every size; integers exactly, floats exactly",
        "tensor-horner: through its scalar meaning, at every shape; integers exactly, floats only over the reals",
    ] {
        assert!(verdicts.contains(line), "{verdicts}");
    }
}

#[test]
fn arith_stays_arith_unless_it_is_lowered() {
    let (scratch, folder) = (Scratch::new(), project_file("examples/tensors"));
    let line = format!("{folder}/squares.mlir --rules {folder}/squares.rules --stats");
    let ran = scratch.egret(&format!("opt {line} --validate"));
    ran.ended(0, &["square-of-sum", "1 proved"]);
    assert!(!ran.stdout.contains("linalg"), "{}", ran.stdout);
    scratch.egret(&format!("compile {line}")).ended(0, &["tensor-op-fused"]);
}

#[test]
fn no_read_of_a_shared_buffer_moves_past_a_write() {
    let program = "func.func @main(%old: i32, %new: i32) -> i32 {
      %buffer = memref.alloca() : memref<4xi32>
      %first = arith.constant 0 : index
      linalg.fill ins(%old : i32) outs(%buffer : memref<4xi32>)
      %t = bufferization.to_tensor %buffer restrict : memref<4xi32> to tensor<4xi32>
      %u = tensor.from_elements %new, %new, %old, %old : tensor<4xi32>
      %tu = arith.muli %t, %u : tensor<4xi32>
      memref.store %new, %buffer[%first] : memref<4xi32>
      %uu = arith.muli %u, %u : tensor<4xi32>
      %sum = arith.addi %tu, %uu : tensor<4xi32>
      %result = tensor.extract %sum[%first] : tensor<4xi32>
      return %result : i32
    }";
    assert_eq!(Scratch::new().write("a.mlir", program).egret("run a.mlir 2 10").succeeded(), "120\n");
}

#[test]
fn an_op_that_may_give_poison_never_stands_for_one_that_may_not() {
    let program = "!t = tensor<2xf32>
    func.func @f(%a: !t, %b: !t) -> (!t, !t, !t, !t) {
      %0 = arith.addf %a, %b fastmath<nnan> : !t
      %1 = arith.negf %0 : !t
      %2 = arith.addf %a, %b : !t
      %3 = arith.negf %2 : !t
      return %0, %1, %2, %3 : !t, !t, !t, !t
    }";
    Scratch::new().write("a.mlir", program).egret("opt a.mlir --validate").ended(0, &["1 proved"]);
}

#[test]
fn rules_with_repeated_factors_or_other_ops_are_proved_at_every_size() {
    let rules = [
        "(matmul (matmul (matmul ?a ?a) ?a) ?a) :on integers => (matmul (matmul ?a ?a) (matmul ?a ?a))",
        "(mul (matvec ?a (add ?u ?v)) (matvec ?a ?u)) :on integers
         => (mul (matvec ?a ?u) (add (matvec ?a ?v) (matvec ?a ?u)))",
        "(transpose (exp ?a)) => (exp (transpose ?a))",
        "(vecmat ?v (transpose (max ?a (add ?b ?b)))) :on integers => (matvec (max (mul 2 ?b) ?a) ?v)",
    ];
    let text: String = rules.iter().enumerate().map(|(at, it)| format!("(rule r{at} {it})\n")).collect();
    Scratch::new()
        .write("right.rules", format!("(language tensors)\n{text}"))
        .egret("verify right.rules")
        .ended(0, &["4 proved"]);
}

#[test]
fn the_page_is_true() {
    let (page, scratch) = (std::fs::read_to_string(project_file("docs/tensors.md")).unwrap(), Scratch::new());
    std::fs::create_dir_all(scratch.path("examples/tensors")).unwrap();
    for name in ["project.mlir", "squares.mlir", "squares.rules"].map(|it| format!("examples/tensors/{it}")) {
        std::fs::copy(project_file(&name), scratch.path(&name)).unwrap();
    }
    for block in page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        let (commands, expected): (Vec<&str>, Vec<&str>) = block.lines().partition(|it| it.starts_with("$ "));
        let commands: Vec<&str> = commands.iter().map(|it| &it[2..]).collect();
        let script = format!("egret() {{ '{EGRET}' \"$@\"; }}; exec 2>&1; {}", commands.join("; "));
        assert_eq!(scratch.run("sh", &["-c", &script]).stdout.trim(), expected.join("\n").trim());
    }
}

#[test]
fn a_wrong_rule_is_never_proved() {
    let rules = [
        ("refuted", "(matmul ?a ?b) => (matmul ?b ?a)"),
        ("refuted", "(transpose (matmul ?a ?b)) => (matmul (transpose ?a) (transpose ?b))"),
        ("refuted", "(transpose ?a) => ?a"),
        ("refuted", "(matmul (matmul ?a ?b) ?c) => (matmul ?a (matmul ?b ?c))"),
        ("refuted", "(matmul (mul ?s ?a) ?b) :on floats :under (reassoc nsz) => (mul ?s (matmul ?a ?b))"),
        ("refuted", "(matmul ?a 0) :on floats => 0"),
        ("refuted", "(add ?x 0) => ?x"),
        ("refuted", "(sub ?x ?y) :on integers => (sub ?y ?x)"),
        ("unknown", "(matmul-onto ?c ?a ?b) :under (reassoc) => (add ?c (matmul ?a ?b))"),
        ("unknown", "(matvec ?a ?v) => (matmul ?a ?v)"),
        // This is (n - 1)(n - 2)(n - 3), for a vector of n elements.
        (
            "unknown",
            "(mul (mul (sub (dot (add (sub ?v ?v) 1) 1) 1) (sub (dot (add (sub ?v ?v) 1) 1) 2)) (sub (dot (add (sub ?v ?v) 1) 1) 3)) :on integers => 0",
        ),
    ];
    let text: String = rules.iter().enumerate().map(|(at, it)| format!("(rule r{at} {})\n", it.1)).collect();
    let ran = Scratch::new()
        .write("wrong.rules", format!("(language tensors)\n{text}"))
        .egret("verify wrong.rules --json");
    ran.ended(1, &["0 proved, 8 refuted, 3 unknown"]);
    for (line, (verdict, _)) in ran.stdout.lines().zip(rules) {
        assert!(line.contains(&format!("\"verdict\":\"{verdict}\"")), "{line}");
    }
}

#[test]
fn a_users_rule_fires_once_it_is_proved() {
    let (scratch, folder) = (Scratch::new(), project_file("examples/tensors"));
    let opt = |rules: &str| scratch.egret(&format!("opt {folder}/squares.mlir --rules {rules}"));
    assert_eq!(opt(&format!("{folder}/squares.rules")).succeeded().matches("arith.muli").count(), 1);
    for (rule, status, words) in [
        ("(matmul ?a ?b) => (matmul ?b ?a)", 1, "the rule `mine` is wrong"),
        ("(matmull ?a ?b) => ?a", 2, "did you mean `matmul`"),
        ("(transpose ?a) => ?b", 2, "`?b` is not on the left side"),
        ("(sub ?a ?a) <=> 0", 2, "only one way"),
        ("(matmul ?a ?b) => (matmul ?a 1)", 2, "has no shape"),
        ("?a => (neg (neg ?a))", 2, "must start with an operator"),
    ] {
        scratch.write("my.rules", format!("(language tensors)\n(rule mine {rule})"));
        opt("my.rules").ended(status, &["my.rules:2:", words]);
    }
}
