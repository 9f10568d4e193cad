//! Lowered MLIR computes what mlir-runner computes.

mod common;

use common::{lower, tool};
use inkwell::context::Context;

fn run(text: &str, arguments: &[&str]) -> String {
    let context = Context::create();
    let module = lower(&context, text).unwrap_or_else(|error| panic!("{error}"));
    let results =
        unsafe { egret_codegen::run(&module, "f", arguments) }.unwrap_or_else(|error| panic!("{error}"));
    results.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

/// Calls each of the functions `(i64, i64) -> i64` on each pair, here and under mlir-runner.
fn assert_agrees(functions: &str, names: &[String], pairs: &[(i64, i64)]) {
    let cases: Vec<_> = names.iter().flat_map(|name| pairs.iter().map(move |pair| (name, pair))).collect();
    let (mut calls, mut prints) = (String::new(), String::new());
    for (n, (name, (a, b))) in cases.iter().enumerate() {
        calls += &format!(
            "%a{n} = arith.constant {a} : i64\n%b{n} = arith.constant {b} : i64
             %r{n} = func.call @{name}(%a{n}, %b{n}) : (i64, i64) -> i64\n"
        );
        prints += &format!("vector.print %r{n} : i64\n");
    }
    let passes = [
        "mlir-opt-22",
        "--arith-expand",
        "--convert-scf-to-cf",
        "--convert-vector-to-llvm",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ];
    let lowered =
        tool(&passes, format!("{functions}\nfunc.func @main() {{ {calls} {prints} return }}").as_bytes());
    let libraries = tool(&["llvm-config-22", "--libdir"], b"");
    let printer = format!("--shared-libs={}/libmlir_c_runner_utils.so.22.1", libraries.trim());
    let expected = tool(&["mlir-runner-22", "--entry-point-result=void", &printer], lowered.as_bytes());

    let results = (0..cases.len()).map(|n| format!("%r{n}")).collect::<Vec<_>>().join(", ");
    let types = vec!["i64"; cases.len()].join(", ");
    let actual = run(
        &format!("{functions}\nfunc.func @f() -> ({types}) {{ {calls} return {results} : {types} }}"),
        &[],
    );
    assert_eq!(expected.lines().count(), cases.len());
    for ((case, actual), expected) in cases.iter().zip(actual.split(' ')).zip(expected.lines()) {
        assert_eq!(actual, expected, "{case:?}");
    }
}

/// As [`assert_agrees`], for bodies that compute `%r` from `%a` and `%b`.
fn assert_bodies_agree(bodies: &[String], pairs: &[(i64, i64)]) {
    let names: Vec<_> = (0..bodies.len()).map(|n| format!("body{n}")).collect();
    let define =
        |(name, body)| format!("func.func @{name}(%a: i64, %b: i64) -> i64 {{\n{body}\nreturn %r : i64 }}\n");
    assert_agrees(&names.iter().zip(bodies).map(define).collect::<String>(), &names, pairs);
}

#[test]
fn control_flow_agrees() {
    let names = ["calls", "branches", "loops", "choices", "reductions"].map(String::from);
    assert_agrees(include_str!("inputs/control.mlir"), &names, &[(3, 9), (-7, 6), (5, 2), (0, 0), (0, 11)]);
}

#[test]
fn integer_ops_agree() {
    let binary = "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi ori xori maxsi maxui minsi minui";
    let mut bodies: Vec<_> = binary.split(' ').map(|op| format!("%r = arith.{op} %a, %b : i64")).collect();
    for op in ["shli", "shrsi", "shrui"] {
        bodies.push(format!("%n = arith.constant 3 : i64\n%r = arith.{op} %a, %n : i64"));
    }
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
        bodies.push(format!("%c = arith.cmpi {predicate}, %a, %b : i64\n%r = arith.extsi %c : i1 to i64"));
    }
    for op in ["mulsi_extended", "mului_extended"] {
        bodies.push(format!("%p:2 = arith.{op} %a, %b : i64\n%r = arith.subi %p#0, %p#1 : i64"));
    }
    for op in ["index_cast", "index_castui"] {
        bodies.push(format!("%n = arith.trunci %a : i64 to i5\n%i = arith.{op} %n : i5 to index\n%r = arith.{op} %i : index to i64"));
    }
    bodies.push("%s, %c = arith.addui_extended %a, %b : i64, i1\n%r = arith.select %c, %s, %a : i64".into());
    assert_bodies_agree(&bodies, &[(7, 2), (-7, 2), (7, -2), (-7, -2), (0, -3), (6, 6), (i64::MAX, 5)]);
}

#[test]
fn float_ops_agree() {
    let on_floats = |body: String| {
        format!("%x = arith.bitcast %a : i64 to f64\n%y = arith.bitcast %b : i64 to f64\n{body}")
    };
    let to_bits = |body: &str| on_floats(format!("{body}\n%r = arith.bitcast %z : f64 to i64"));
    let binary = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf".split(' ');
    let mut bodies: Vec<_> = binary.map(|op| to_bits(&format!("%z = arith.{op} %x, %y : f64"))).collect();
    bodies.extend(
        [
            "%z = arith.negf %x : f64",
            "%h = arith.truncf %x : f64 to f16\n%z = arith.extf %h : f16 to f64",
            "%n = arith.fptosi %x : f64 to i8\n%z = arith.uitofp %n : i8 to f64",
            "%p = arith.mulf %x, %x : f64\n%n = arith.fptoui %p : f64 to i8\n%z = arith.sitofp %n : i8 to f64",
        ]
        .map(to_bits),
    );
    let bits = |(x, y): (f64, f64)| (x.to_bits() as i64, y.to_bits() as i64);
    assert_bodies_agree(&bodies, &[(1.1, 2.5), (-12.3, 0.7), (3.0, 3.0)].map(bits));
    let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ');
    let compare = |predicate| {
        on_floats(format!("%c = arith.cmpf {predicate}, %x, %y : f64\n%r = arith.extui %c : i1 to i64"))
    };
    let pairs = [(1.0, 2.0), (2.0, 1.0), (0.0, -0.0), (f64::NAN, 1.0)].map(bits);
    assert_bodies_agree(&predicates.map(compare).collect::<Vec<_>>(), &pairs);
}

#[test]
fn narrowing_rounds_as_asked() {
    let modes = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];
    let body: String =
        modes.iter().map(|mode| format!("%{mode} = arith.truncf %x {mode} : f32 to f16\n")).collect();
    let types = ["f16"; 5].join(", ");
    let text =
        format!("func.func @f(%x: f32) -> ({types}) {{ {body} return %{} : {types} }}", modes.join(", %"));
    // From 2048 on, halves are two apart.
    assert_eq!(run(&text, &["2049"]), "2048.0 2048.0 2050.0 2048.0 2050.0");
    assert_eq!(run(&text, &["-2051.5"]), "-2052.0 -2052.0 -2050.0 -2050.0 -2052.0");
    assert_eq!(run(&text, &["1e9"]), "inf 65504.0 inf 65504.0 inf");
}

#[test]
fn vectors_and_wide_integers_work() {
    let text = "func.func @f(%v: vector<3xi8>) -> (vector<3xi8>, vector<3xi1>, vector<2xf32>, i128) {
        %k = arith.constant dense<[2, -2, 100]> : vector<3xi8>
        %low, %high = arith.mulsi_extended %v, %k : vector<3xi8>
        %q = arith.floordivsi %low, %k : vector<3xi8>
        %c = arith.cmpi slt, %high, %k : vector<3xi8>
        %f = arith.constant dense<0.1> : vector<2xf32>
        %wide = arith.constant -0x300000000000000000000000000000000 : i200
        %by = arith.constant 64 : i200
        %shifted = arith.shrsi %wide, %by : i200
        %w = arith.trunci %shifted : i200 to i128
        return %q, %c, %f, %w : vector<3xi8>, vector<3xi1>, vector<2xf32>, i128
    }";
    assert_eq!(run(text, &["1,2,3"]), "[1, 2, 0] [1, 0, 1] [0.1, 0.1] -55340232221128654848");
}

#[test]
fn forall_runs_once_for_every_point() {
    // `rand` is the only state at hand, so the count of calls shows in what it gives next.
    let text = |bounds: &str| {
        format!(
            "func.func private @rand() -> i32
             func.func private @srand(i32)
             func.func @f(%n: index, %seed: i32) -> i32 {{
               call @srand(%seed) : (i32) -> ()
               scf.forall {bounds} {{ %r = func.call @rand() : () -> i32 }}
               %r = call @rand() : () -> i32
               return %r : i32
             }}"
        )
    };
    let after = |bounds| run(&text(bounds), &["7", "1"]);
    assert_eq!(after("(%i, %j) = (1, 0) to (%n, 4) step (2, 1)"), after("(%i) in (12)"));
    assert_ne!(after("(%i) in (11)"), after("(%i) in (12)"));
}

#[test]
fn the_first_of_equal_cases_wins() {
    let text = "func.func @f(%a: i8, %b: i8) -> i8 {
        cf.switch %a : i8, [default: ^other, 1: ^end(%b : i8), 1: ^end(%a : i8), 2: ^end(%a : i8)]
    ^end(%r: i8):
        return %r : i8
    ^other:
        ub.unreachable
    }";
    assert_eq!([run(text, &["1", "9"]), run(text, &["2", "9"])], ["9", "2"]);
}

#[test]
fn flags_reach_llvm() {
    let text = "func.func @f(%a: i32, %x: f32) {
        %0 = arith.addi %a, %a overflow<nsw, nuw> : i32
        %1 = arith.shrui %a, %a exact : i32
        %2 = arith.trunci %a overflow<nuw> : i32 to i8
        %3 = arith.mulf %x, %x fastmath<fast> : f32
        %4 = arith.maxnumf %x, %x fastmath<nnan,nsz> : f32
        %5 = arith.cmpf olt, %x, %x fastmath<ninf> : f32
        return
    }";
    let llvm = lower(&Context::create(), text).unwrap().print_to_string().to_string();
    for expected in ["add nuw nsw", "lshr exact", "trunc nuw", "fmul fast", "call nnan nsz", "fcmp ninf olt"]
    {
        assert!(llvm.contains(expected), "{expected} in {llvm}");
    }
}

#[test]
fn what_cannot_be_lowered_is_named_with_its_place() {
    for (text, message, place) in [
        ("func.func @f() {\n \"t.op\"() : () -> ()\n return }", "`t.op` cannot be lowered", (2, 2)),
        ("func.func @f() {\n \"t.end\"() : () -> () }", "`t.end` cannot be lowered", (2, 2)),
        ("\nfunc.func private @f(tuple<f32>)", "the type `tuple<f32>` of `func.func`", (2, 1)),
        ("func.func @f() {\n%p = ub.poison : tuple<i8>\n return }", "the type `tuple<i8>`", (2, 6)),
        ("%c = arith.constant 1 : i8", "outside a function", (1, 6)),
        ("func.func @f() -> i8 {\n return }", "needs operands of type (i8)", (2, 2)),
    ] {
        let error = lower(&Context::create(), text).unwrap_err();
        assert!(error.message().contains(message) && error.line_and_column() == Some(place), "{error}");
    }
}
