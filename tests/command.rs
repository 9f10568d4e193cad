//! The command's contract: exit statuses, messages, files and repeatability.

use crate::common::{EGRET, Scratch};
use egret_bench::{Recipe, llvm_module, mlir_module};

const LLVM: &str =
    "define i8 @f(i8 %x, i8 %y) {\n  %a = add i8 %x, %y\n  %b = sub i8 %a, %y\n  ret i8 %b\n}\n";
const MLIR: &str = "func.func @main(%x: i8) -> i8 {\n  %a = arith.andi %x, %x : i8\n  return %a : i8\n}\n";
const RIGHT: &str = "(rule cancel (sub (add ?y ?x) ?y) => ?x)\n";
const WRONG: &str = "(rule halve-double\n  (lshr (shl ?x 1) 1) => ?x)\n";

/// Too hard for a solver in a fraction of a second, and true.
const HARD: &str = "(rule hard (: (urem (mul (urem ?x ?m) 3) ?m) i64) :when (ult (unsigned-max ?x) 1000000007)\n\
                    => (urem (mul ?x 3) ?m))";

#[test]
fn bad_input_is_located_and_leaves_the_output_alone() {
    let scratch = Scratch::new();
    scratch.write("good.ll", LLVM).egret("opt good.ll -o good.bc").succeeded();
    let bitcode = scratch.read("good.bc");
    let cases: [(&str, Vec<u8>, &str); 10] = [
        ("syntax.ll", LLVM.replace("sub", "sbu").into(), "syntax.ll:3:8"),
        ("type.ll", LLVM.replace("ret i8", "ret i16").into(), "type.ll:4:11"),
        ("order.ll", LLVM.replace("%x, %y", "%x, %b").into(), "order.ll:2:3"),
        ("cut.ll", LLVM[..40].into(), "cut.ll:2:"),
        ("cut.bc", bitcode[..bitcode.len() / 8 * 4].into(), "cut.bc: this bitcode is damaged"),
        ("empty.bc", Vec::new(), "empty.bc does not start"),
        ("type.mlir", MLIR.replace("%x : i8", "%x : i16").into(), "type.mlir:2:"),
        ("cut.mlir", MLIR[..50].into(), "cut.mlir:2:"),
        ("latin1.mlir", b"// caf\xe9\n".into(), "latin1.mlir:1:7"),
        ("source.c", "int x;".into(), "clang-22"),
    ];
    for (name, content, place) in cases {
        scratch
            .write(name, content)
            .write("out", "precious")
            .egret(&format!("opt {name} -o out"))
            .ended(2, &[place]);
        assert_eq!(scratch.read("out"), b"precious");
    }
    scratch.egret("opt missing.ll").ended(2, &["cannot read missing.ll"]);
    scratch.egret("opt good.ll -o no/such/folder.ll").ended(2, &["cannot write no/such/folder.ll"]);
    scratch.egret("opt good.ll --passes gvn").ended(2, &["there is no pass `gvn`"]);
    scratch.egret("opt good.ll --only-rules nothing*").ended(2, &["no rule matches"]);
    scratch.write("prefix.ll", "define void @f() prefix i8 1 { ret void }");
    scratch.egret("opt prefix.ll --emit mlir").ended(2, &["cannot hold `prefix`"]);
}

#[test]
fn an_invalid_module_with_debug_info_is_bad_input() {
    let text = LLVM.replace("%x, %y", "%x, %b")
        + "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n";
    Scratch::new().write("in.ll", text).egret("opt in.ll").ended(2, &["in.ll:2:3", "does not dominate"]);
}

#[test]
fn invalid_debug_info_alone_is_dropped() {
    let text = LLVM.replace(") {", ") !dbg !0 {")
        + "!0 = distinct !DISubprogram(name: \"f\", spFlags: DISPFlagDefinition)\n";
    let ran = Scratch::new().write("in.ll", text).egret("opt in.ll");
    ran.ended(0, &["dropping invalid debug info"]);
    assert!(ran.stdout.contains("ret i8 %x") && !ran.stdout.contains("!dbg"));
}

#[test]
fn damaged_bitcode_never_crashes() {
    let scratch = Scratch::new();
    scratch.write("good.ll", llvm_module(Recipe { seed: 1, functions: 3, size: 20, narrow: 8, wide: 32 }));
    scratch.egret("opt good.ll --passes= -o good.bc").succeeded();
    let (good, mut random) = (scratch.read("good.bc"), fastrand::Rng::with_seed(1));
    for _ in 0..150 {
        let mut bytes = good.clone();
        bytes[random.usize(4..good.len())] ^= 1 << random.u8(..8);
        let ran = scratch.write("bad.bc", bytes).egret("opt bad.bc --passes= -o out.bc");
        assert!(ran.status == Some(0) || ran.status == Some(2) && ran.stderr.contains("bad.bc"), "{ran:?}");
    }
}

#[test]
fn files_from_other_editors_are_ordinary_input() {
    let scratch = Scratch::new();
    let foreign =
        |comment: &str, text: &str| format!("\u{feff}{comment} 最適化 — café\n{text}").replace('\n', "\r\n");
    scratch
        .write("in.ll", foreign(";", LLVM))
        .write("in.mlir", foreign("//", MLIR))
        .write("my.rules", foreign(";", RIGHT));
    assert!(scratch.egret("opt in.ll --no-default-rules --rules my.rules").succeeded().contains("ret i8 %x"));
    assert!(scratch.egret("opt in.mlir").succeeded().contains("return %arg0"));
}

#[test]
fn standard_input_is_known_by_its_content() {
    let scratch = Scratch::new();
    scratch.write("in.ll", LLVM).egret("opt in.ll --passes= -o in.bc").succeeded();
    assert!(scratch.pipe(EGRET, &["opt", "-"], LLVM.as_bytes()).succeeded().contains("ret i8 %x"));
    assert!(scratch.pipe(EGRET, &["opt", "-"], MLIR.as_bytes()).succeeded().contains("return %arg0"));
    assert!(
        scratch
            .pipe(EGRET, &["opt", "-", "--emit", "llvm"], &scratch.read("in.bc"))
            .succeeded()
            .contains("ret i8 %x")
    );
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let (scratch, recipe) =
        (Scratch::new(), Recipe { seed: 7, functions: 60, size: 60, narrow: 32, wide: 64 });
    scratch.write("in.ll", llvm_module(recipe)).write("in.mlir", mlir_module(recipe));
    for (input, output) in [("in.ll", "out.ll"), ("in.ll", "out.bc"), ("in.mlir", "out.mlir")] {
        let [one, two, many] = [1, 2, 7].map(|jobs| {
            scratch.egret(&format!("opt {input} --jobs {jobs} -o {output}")).succeeded();
            scratch.read(output)
        });
        assert!(one == two && one == many, "{output}");
    }
}

#[test]
fn a_function_that_cannot_be_improved_is_untouched() {
    let scratch = Scratch::new();
    scratch.write(
        "in.ll",
        "define i1 @f(i8 %x) {\n  %a = sub nsw i8 %x, 3\n  %r = icmp uge i8 9, %a\n  ret i1 %r\n}\n",
    );
    assert_eq!(scratch.egret("opt in.ll").succeeded(), scratch.egret("opt in.ll --passes=").succeeded());
}

#[test]
fn stats_name_the_limit() {
    let scratch = Scratch::new();
    scratch
        .write("in.ll", LLVM)
        .write("grow.rules", "(rule grow (: (add ?x ?y) i8) => (add (add ?x 1) (add ?y -1)))");
    scratch.egret("opt in.ll --stats").ended(0, &["3 -> 1", "no limit"]);
    let endless = "opt in.ll --stats --no-default-rules --rules grow.rules";
    scratch
        .egret(&format!("{endless} --iter-limit 2"))
        .ended(0, &["the iteration limit in 1", "3 -> 3", "grow"]);
    scratch.egret(&format!("{endless} --iter-limit 1000")).ended(0, &["the node limit in 1", "3 -> 3"]);
}

#[test]
fn verify_reports_each_verdict_and_the_worst_status() {
    let scratch = Scratch::new();
    scratch.write("right.rules", RIGHT).write("wrong.rules", WRONG).write("hard.rules", HARD);
    assert!(
        scratch
            .egret("verify right.rules")
            .succeeded()
            .starts_with("proved  cancel: refines at i1-i128, all at once")
    );
    scratch.egret("verify right.rules").ended(0, &["1 from stored proofs"]);
    scratch.egret("verify right.rules hard.rules --timeout 0.2").ended(3, &["1 unknown"]);
    let all = scratch.egret("verify right.rules wrong.rules --json");
    all.ended(1, &["1 refuted"]);
    let lines: Vec<serde_json::Value> =
        all.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&lines[0]["name"], &lines[0]["verdict"]), (&"cancel".into(), &"proved".into()));
    assert_eq!((&lines[1]["verdict"], &lines[1]["place"]), (&"refuted".into(), &"wrong.rules:1".into()));
    assert!(lines[1]["counterexample"]["inputs"]["?x"].as_str().unwrap().starts_with("i2 "));
    scratch.egret("verify").ended(0, &["0 refuted, 0 unknown"]);
}

#[test]
fn no_unproved_rule_fires() {
    let scratch = Scratch::new();
    scratch
        .write("in.ll", LLVM)
        .write("right.rules", RIGHT)
        .write("wrong.rules", WRONG)
        .write("hard.rules", HARD);
    scratch
        .egret("opt --rules right.rules wrong.rules in.ll -o out.ll --trust")
        .ended(1, &["wrong.rules:1:7", "?x = i2"]);
    scratch
        .egret("opt in.ll --rules hard.rules --timeout 0.2 -o out.ll")
        .ended(3, &["hard.rules:1:7", "--trust"]);
    assert!(!scratch.path("out.ll").exists());
    scratch
        .egret("opt in.ll --rules hard.rules --timeout 0.2 --trust")
        .ended(0, &["trusting the rule `hard`"]);
}

#[test]
fn a_damaged_cache_is_not_believed() {
    let scratch = Scratch::new();
    scratch.write("right.rules", RIGHT).egret("verify right.rules").succeeded();
    let cache = String::from_utf8(scratch.read("cache/egret/proofs-2.txt")).unwrap();
    scratch.write("cache/egret/proofs-2.txt", cache.replace("refines", "equal"));
    let again = scratch.egret("verify right.rules");
    assert!(again.stdout.contains("refines") && !again.stderr.contains("stored"), "{again:?}");
}

#[test]
fn run_and_compile() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", MLIR.replace("@main", "@same")).write("in.ll", LLVM);
    assert_eq!(scratch.egret("run in.mlir --entry same -5").succeeded(), "-5\n");
    assert_eq!(scratch.egret("run in.ll --entry f 7 100").succeeded(), "7\n");
    scratch.egret("run in.mlir 1").ended(2, &["main"]);
    assert!(scratch.egret("compile in.mlir --emit llvm --no-saturate").succeeded().contains("and i8"));
    assert!(!scratch.egret("compile in.mlir --emit llvm").succeeded().contains("and i8"));
    assert!(scratch.egret("compile in.mlir --emit asm").succeeded().contains("same:"));
    assert!(scratch.egret("compile in.mlir --emit ptx").succeeded().contains(".target sm_90"));
    scratch.egret("compile in.mlir -o same.o").succeeded();
    scratch.write("main.c", "char same(char); int main(void) { return same(42); }");
    scratch.run("clang-22", &["main.c", "same.o", "-o", "program"]).succeeded();
    scratch.run(scratch.path("program").to_str().unwrap(), &[]).ended(42, &[]);
}

#[test]
fn addresses_are_computed_for_the_final_machine() {
    let scratch = Scratch::new();
    let function = "define ptr @f(ptr %p) {\n  %field = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1\n  \
                    %high = getelementptr i8, ptr %field, i64 4\n  ret ptr %high\n}\n";
    scratch.write("in.ll", format!("target datalayout = \"e-i64:32\"\n{function}"));
    assert!(scratch.egret("opt in.ll").succeeded().contains("i64 8"));
    assert!(scratch.egret("compile in.ll --triple x86_64-linux-gnu").succeeded().contains("i64 12"));
}

#[test]
fn messages_that_cannot_be_written_change_nothing_else() {
    let scratch = Scratch::new();
    scratch.write("in.ll", "define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}");
    let run = |line: &str| scratch.run("sh", &["-c", &format!("\"$0\" {line} 2>/dev/full"), EGRET]);
    assert!(run("opt in.ll --stats --explain").succeeded().contains("ret i8 %x"));
    run("opt missing.ll").ended(2, &[]);
}
