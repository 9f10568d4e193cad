//! Cost models: the built-in ones against LLVM's models of their machines, and users' files.

use crate::common::Scratch;
use egret_bench::{Machine, Recipe, llvm_module, mlir_module};

/// A step of a hash function, whose factor has two bits.
const MIX: &str = "define i64 @mix(i64 %x, i64 %y) {
  %product = mul i64 %x, 1048704
  %sum = add i64 %product, %y
  %high = lshr i64 %sum, 29
  %mixed = xor i64 %sum, %high
  ret i64 %mixed
}";

/// `body` is the lines of a function from `%x` and `%y` to `%r`, all of one type.
fn function(ty: &str, body: &str) -> String {
    format!("define T @f(T %x, T %y) {{\n{body}\nret T %r\n}}\n").replace('T', ty)
}

/// `input` is MLIR if it starts so. `model` is a file after its version.
fn optimised(model: &str, input: &str) -> String {
    let (scratch, name) = (Scratch::new(), if input.starts_with("func.") { "in.mlir" } else { "in.ll" });
    scratch.write("my.target", format!("version 1\n{model}\n")).write(name, input);
    scratch.egret(&format!("opt {name} --target my.target")).succeeded()
}

#[test]
fn each_target_gets_the_code_that_is_faster_on_it() {
    let scratch = Scratch::new();
    scratch.write("mix.ll", MIX);
    let machines = &Machine::ALL[..2];
    let results: Vec<String> = machines
        .iter()
        .map(|it| scratch.egret(&format!("opt mix.ll --target {}", it.name)).succeeded())
        .collect();
    assert!(results[0].contains("mul i64") && !results[1].contains("mul i64"), "{results:#?}");
    for (own, machine) in machines.iter().enumerate() {
        let code: Vec<_> = results.iter().flat_map(|module| machine.compile(module).unwrap()).collect();
        let runs = machine.simulate(&code, 100).unwrap();
        let (own, other) = (runs[own], runs[1 - own]);
        assert!(own.cycles < other.cycles && own.throughput < other.throughput, "{}: {runs:?}", machine.name);
    }
}

#[test]
fn random_functions_are_refined_for_every_target() {
    let scratch = Scratch::new();
    scratch.write("latency.target", "version 1\nbase aarch64\nobjective latency");
    let slow = "udiv|sdiv|urem|srem|mul|select|fshl|fshr * = 9 9 9";
    scratch.write("slow.target", format!("version 1\nobjective throughput\nrules *\n{slow}"));
    let names = Machine::ALL.map(|machine| machine.name).into_iter().chain(["latency.target", "slow.target"]);
    for (name, seed) in names.zip(0..) {
        scratch.write("in.ll", llvm_module(Recipe { seed, functions: 40, size: 16, narrow: 4, wide: 8 }));
        let ran = scratch.egret(&format!("opt in.ll --validate --target {name}"));
        ran.ended(0, &[" 0 refuted, 0 unknown"]);
        assert!(!ran.stderr.starts_with("0 proved"), "{name}: {ran:?}");
    }
}

#[test]
fn division_by_constants_gives_the_same_without_a_divider() {
    let divisors = [3, 7, 10, 16, 100, -10];
    let cases = ["i8", "i32", "i64"].map(|ty| ["udiv", "sdiv", "urem", "srem"].map(|op| (ty, op)));
    let (mut functions, mut body, mut sum) = (String::new(), String::new(), "0".to_owned());
    for (n, ((ty, op), by)) in
        cases.concat().into_iter().flat_map(|it| divisors.map(|by| (it, by))).enumerate()
    {
        let [down, up] = if ty == "i64" { ["bitcast"; 2] } else { ["trunc", "zext"] };
        functions += &format!("define {ty} @f{n}({ty} %x) {{\n%r = {op} {ty} %x, {by}\nret {ty} %r\n}}\n");
        body += &format!("%a{n} = {down} i64 %x to {ty}\n%b{n} = call {ty} @f{n}({ty} %a{n})\n");
        body += &format!("%c{n} = {up} {ty} %b{n} to i64\n%d{n} = mul i64 {sum}, 1000003\n");
        body += &format!("%e{n} = xor i64 %c{n}, %d{n}\n");
        sum = format!("%e{n}");
    }
    let scratch = Scratch::new();
    scratch.write("in.ll", format!("{functions}define i64 @f(i64 %x) {{\n{body}ret i64 {sum}\n}}"));
    scratch.write(
        "my.target",
        "version 1\nobjective throughput\nrules divide-*\nudiv|sdiv|urem|srem * = 40 40 1",
    );
    let result = scratch.egret("opt in.ll --target my.target").succeeded();
    assert!(
        !result.contains("div i") && !result.contains("rem i") && result.contains("mul i128"),
        "{result}"
    );
    scratch.write("out.ll", result);
    for x in ["12345678987654321", "-9223372036854775808", "-1"] {
        let run = |file| scratch.egret(&format!("run {file} --no-saturate --entry f {x}")).succeeded();
        assert_eq!(run("out.ll"), run("in.ll"), "{x}");
    }
}

#[test]
fn a_result_is_the_same_for_any_number_of_threads() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", mlir_module(Recipe { seed: 1, functions: 30, size: 20, narrow: 32, wide: 64 }));
    let result = |jobs| scratch.egret(&format!("opt in.mlir --target riscv64 --jobs {jobs}")).succeeded();
    assert_eq!(result(1), result(3));
}

#[test]
fn a_later_entry_overrides_the_base_and_rules_are_switched() {
    let dear = "base x86-64\nmul i64 = 9 9 1";
    assert!(!optimised(dear, MIX).contains("mul i64"));
    assert!(optimised(&format!("{dear}\nleast-gain 90"), MIX).contains("mul i64"));
    assert!(optimised(&format!("{dear}\nrules none"), MIX).contains("mul i64"));
    assert!(optimised(&format!("{dear}\nmul i64 _ u21 = 0.5 1 1"), MIX).contains("mul i64"));
    assert!(!optimised(&format!("{dear}\nmul i64 _ u20 = 0.5 1 1"), MIX).contains("mul i64"));
}

#[test]
fn a_rule_on_floats_is_held_to_the_least_gain_too() {
    let input =
        "define float @f(float %x) {\n%a = fmul float %x, 1.0\n%r = fdiv float %a, 3.0\nret float %r\n}";
    assert!(!optimised("base x86-64", input).contains("fmul"));
    assert!(optimised("base x86-64\nleast-gain 90", input).contains("fmul"));
}

#[test]
fn a_shift_is_free_only_where_it_fuses() {
    let model = "objective throughput\nrules multiply-*\nmul i32 = 1.5 1 1\nadd i32 _ [shl:1..3] = 1 1 1";
    assert!(optimised(model, &function("i32", "%r = mul T %x, 9")).contains("shl i32 %x, 3"));
    assert!(optimised(model, &function("i32", "%r = mul T %x, 17")).contains("mul i32 %x, 17"));
}

#[test]
fn an_operand_may_be_an_unsigned_number_or_one_of_several_types() {
    let multiplies = |operands: &str| {
        let model = format!("objective throughput\nrules multiply-*\nmul i8 {operands} = 9 9 9");
        optimised(&model, &function("i8", "%r = mul T %x, 130")).contains("mul i8")
    };
    assert_eq!(["_ -126", "_ 130", "_ 128..255", "i8|i16"].map(multiplies), [false; 4]);
    assert_eq!(["_ 126", "_ u7", "i16|i32"].map(multiplies), [true; 3]);
}

#[test]
fn a_logical_select_keeps_its_test() {
    for arms in ["i1 true, i1 %b", "i1 %b, i1 false"] {
        let input = format!(
            "define i1 @f(i32 %x, i32 %y) {{
              %a = icmp eq i32 %x, 0
              %b = icmp eq i32 %y, 10
              %r = select i1 %a, {arms}
              ret i1 %r
            }}"
        );
        for machine in Machine::ALL {
            let result = optimised(&format!("base {}", machine.name), &input);
            assert!(result.contains(&format!("select i1 %a, {arms}")), "{}: {result}", machine.name);
        }
    }
}

#[test]
fn a_test_becomes_a_phi_only_in_the_place_of_another() {
    let folds = |stored: &str| {
        let input = "define i1 @f(i32 %x, ptr %p) {
          entry:
            switch i32 %x, label %join [ i32 5, label %five i32 9, label %nine ]
          five:
            br label %join
          nine:
            br label %join
          join:
            %kind = phi i32 [ 0, %entry ], [ 1, %five ], [ 3, %nine ]
            store i32 STORED, ptr %p
            %r = icmp eq i32 %kind, 0
            ret i1 %r
          }";
        optimised("base x86-64", &input.replace("STORED", stored)).contains("phi i1")
    };
    assert_eq!(["%x", "%kind"].map(folds), [true, false]);
}

#[test]
fn the_objective_chooses_between_throughput_latency_and_size() {
    let multiplies = |objective: &str, body: &str| {
        let model = format!(
            "objective {objective}\nrules multiply-*\nadd|shl|udiv * = 1 1 1\nmul * = 1 2.5 4\nudiv * = 1 9 1"
        );
        optimised(&model, &function("i32", body)).contains("mul i32")
    };
    // The two shifts run side by side, so only the path is shorter than the product's.
    let alone = "%r = mul T %x, 1040";
    assert_eq!(["throughput", "latency", "size"].map(|it| multiplies(it, alone)), [true, false, false]);
    assert!(multiplies("latency", "%m = mul T %x, 1040\n%q = udiv T %y, %x\n%r = xor T %m, %q"));
}

#[test]
fn work_moves_out_of_a_loop_by_its_weight() {
    let input = "define void @f(i32 %x, i32 %y, ptr %p) {
      br label %loop
    loop:
      %v = load volatile i32, ptr %p
      %a = mul i32 %v, %x
      store volatile i32 %a, ptr %p
      %b = mul i32 %v, %y
      %r = add i32 %a, %b
      store i32 %r, ptr %p
      br label %loop
    }";
    // `v * (x + y)` has as many instructions, but its sum is the same in each round.
    let factors = |weight| optimised(&format!("base size\nloop-weight {weight}\nmul * = 1 1 1"), input);
    let is_hoisted = |text: String| text.find("add i32") < text.find("loop:");
    assert_eq!([1, 8].map(factors).map(is_hoisted), [false, true]);
}

#[test]
fn a_tensor_costs_as_many_registers_as_it_fills() {
    let multiplies = |shape: &str| {
        let input = "func.func @f(%x: T) -> T {
          %c = arith.constant dense<17> : T
          %r = arith.muli %x, %c : T
          return %r : T
        }";
        // Products go element by element, and the rest by the register.
        let model =
            "objective throughput\nvector-bits 128\nrules multiply-*\nmul i8 = 0.5 1 1\nadd|shl vi8 = 1 1 1";
        optimised(model, &input.replace('T', shape)).contains("arith.muli")
    };
    assert_eq!(["vector<2xi8>", "tensor<1x3xi8>", "tensor<8x8xi8>"].map(multiplies), [true, true, false]);
}

#[test]
fn a_product_fuses_only_under_contract() {
    let fuses = |model, flag: &str| {
        let body = format!("%m = fmul {flag} T %x, %y\n%r = fsub contract T %m, %y");
        optimised(model, &function("double", &body)).contains("fmuladd")
    };
    let cheap = "base aarch64\nfneg f64 = 0 0 0";
    assert_eq!(
        [fuses(cheap, "contract"), fuses(cheap, "nnan"), fuses("base size", "contract")],
        [true, false, false]
    );
}

#[test]
fn contract_excuses_nothing_but_the_fusion() {
    let rules = "(rule a (fadd (fmul ?x ?y) ?z) :under (contract) => (fmuladd ?x ?z ?y))
        (rule b (fsub ?z (fmul ?x ?y)) :under (contract) => (fneg (fmuladd ?x ?y (fneg ?z))))
        (rule c (fsub ?z (fmul ?x ?y)) :under (contract) => (fmuladd ?x ?y (fneg ?z)))
        (rule d (fadd (fmul ?x ?y) ?z) :under (arcp) => (fmuladd ?x ?y ?z))
        (rule e (fadd (fadd ?x ?y) ?z) :under (contract) => (fadd ?x (fadd ?y ?z)))";
    Scratch::new().write("my.rules", rules).egret("verify my.rules").ended(3, &["0 proved", "5 unknown"]);
}

#[test]
fn a_faulty_model_is_refused_with_its_place() {
    let scratch = Scratch::new();
    scratch
        .write("in.ll", MIX)
        .egret("opt in.ll --target x86")
        .ended(2, &["cannot read x86", "x86-64, aarch64"]);
    let refused = |text: &str, words: &[&str]| {
        scratch.write("my.target", text).egret("opt in.ll --target my.target").ended(2, words)
    };
    refused("", &["my.target:1:1", "starts with `version 1`"]);
    refused("version 2", &["my.target:1:9", "reads up to 1"]);
    refused("version 1\nrules divide-* devide-*", &["my.target:2:16", "no optional rule matches `devide-*`"]);
    let lines = [
        ("base z80", "2:6", "no built-in cost model `z80`"),
        ("add|mull i32 = 1 1 1", "3:5", "no op `mull`"),
        ("add int = 1 1 1", "4:5", "expected a type"),
        ("add i32 = 1 NaN 1", "5:13", "expected a number"),
        ("add i32 = 1", "6:9", "three figures"),
        ("add i32 _ _ 1 = 1 1 1", "7:13", "`add` has no operand 3"),
        ("add i32 _ [shl:3..1] = 1 1 1", "8:16", "expected constants"),
        ("loop-weight 0", "9:13", "from 1 to 64"),
        ("base size", "10:1", "right after `version`"),
    ];
    let text = lines.iter().fold("version 1".to_owned(), |text, line| text + "\n" + line.0);
    refused(&text, &lines.iter().flat_map(|line| [line.1, line.2]).collect::<Vec<_>>());
}

#[test]
fn the_pages_example_is_a_model() {
    let page = std::fs::read_to_string(crate::common::project_file("docs/targets.md")).unwrap();
    let example = page.split("```text\nversion 1\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(!optimised(example, MIX).contains("mul i64"));
}
