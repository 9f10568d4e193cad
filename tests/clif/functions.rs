//! `egret opt`, `run` and `validate` on CLIF.

use crate::common::{EGRET, Scratch, project_file};

#[test]
fn the_example_keeps_its_zero_its_trap_and_its_run_lines() {
    let scratch = Scratch::new();
    scratch.write("in.clif", std::fs::read(project_file("examples/zero.clif")).unwrap());
    scratch.egret("opt in.clif --validate -o out.clif").ended(0, &["2 proved"]);
    let text = String::from_utf8(scratch.read("out.clif")).unwrap();
    assert!(
        text.contains("f32const -0.0") && text.contains("udiv") && text.contains("ishl v0, v1"),
        "{text}"
    );
    assert!(
        !text.contains("select") && !text.contains("band") && text.starts_with(";; The two zeros"),
        "{text}"
    );
    scratch.egret("run --no-saturate out.clif").ended(0, &["2 of 2 lines hold"]);
    assert_eq!(scratch.egret("run out.clif --no-saturate --entry shift -3 1").succeeded(), "-6\n");
    scratch.egret("run out.clif --no-saturate --entry shift 0 1").ended(2, &["traps with int_divz"]);
    scratch.write("wrong.clif", text.replace("== 6", "== 7"));
    scratch.egret("run --no-saturate wrong.clif").ended(1, &["1 of 2"]);
}

#[test]
fn a_run_line_must_name_a_function() {
    let text =
        "function %one() -> i8 {\nblock0:\nv0 = iconst.i8 1\nreturn v0\n}\n; run\n; run: %one() == 1\n";
    let scratch = Scratch::new();
    scratch.write("in.clif", text).egret("run in.clif").ended(0, &["2 of 2"]);
    for (line, place) in [("; run: %two() == 1", "in.clif:8:8"), ("; print: %two()", "in.clif:8:10")] {
        scratch.write("in.clif", [text, line].concat());
        scratch.egret("run in.clif").ended(2, &[place, "no function `%two`"]);
    }
}

#[test]
fn other_instructions_pass_through() {
    let text = "function %f(i64, i32x4) -> i32, i32x4 tail {
    sig0 = (i32) -> i32 tail
    fn0 = %g sig0
block0(v0: i64, v1: i32x4):
    v2 = load.i32 v0
    v3 = load.i32 v0
    v4 = isub v2, v3
    v9 = iadd v1, v1
    try_call fn0(v4), sig0, block1(ret0, v3), [ default: block2(exn0) ]
block1(v5: i32, v6: i32):
    v7, v10 = uadd_overflow v5, v6
    return v7, v9
block2(v8: i64):
    trap user2
}";
    let output = Scratch::new().pipe(EGRET, &["opt", "-"], text.as_bytes()).succeeded();
    assert!(output.contains("iconst.i32 0") && output.matches("load").count() == 1, "{output}");
    assert!(
        ["block1(ret0, v2)", "uadd_overflow", "iadd v1, v1"].iter().all(|it| output.contains(it)),
        "{output}"
    );
}

#[test]
fn validation_knows_cranelifts_semantics() {
    let pairs = [
        ("proved", "v2 = iconst.i32 33\nv3 = ishl v0, v2\nreturn v3", "v3 = iadd v0, v0\nreturn v3"),
        ("refuted", "v2 = udiv v0, v1\nreturn v0", "return v0"),
        ("proved", "v2 = udiv v0, v1\nreturn v0", "trapz v1, int_divz\nreturn v0"),
        ("refuted", "v2 = sdiv v0, v1\nreturn v0", "trapz v1, int_divz\nreturn v0"),
        ("proved", "v2 = srem v0, v1\nreturn v0", "trapz v1, int_divz\nreturn v0"),
        ("refuted", "trapz v0, user1\nreturn v0", "trapz v0, user2\nreturn v0"),
        ("refuted", "return v0", "trapz v0, user1\nreturn v0"),
        ("refuted", "trap user1", "return v0"),
        ("refuted", "v2 = load.i32 v9\nreturn v0", "return v0"),
        ("proved", "v2 = load.i32 notrap v9\nreturn v0", "return v0"),
        ("refuted", "return v0", "v2 = load.i32 notrap v9\nreturn v0"),
        ("refuted", "store v0, v9\nreturn v0", "store v0, v9+4\nreturn v0"),
        ("unknown", "store v0, v9\nreturn v0", "store big v0, v9\nreturn v0"),
        ("unknown", "store v0, v9\nv2 = load.i32 v9\nreturn v2", "store v0, v9\nreturn v0"),
        (
            "refuted",
            "v2 = f32const 0.0\nv3 = fneg v2\nstore v3, v9\nreturn v0",
            "v2 = f32const 0.0\nstore v2, v9\nreturn v0",
        ),
        (
            "proved",
            "brif v0, block1(v0), block1(v1)\nblock1(v2: i32):\nreturn v2",
            "v2 = select v0, v0, v1\nreturn v2",
        ),
        (
            "refuted",
            "v2 = bitcast.f32 v0\nv3 = fcvt_to_sint.i32 v2\nreturn v3",
            "v2 = bitcast.f32 v0\nv3 = fcvt_to_sint_sat.i32 v2\nreturn v3",
        ),
    ];
    let function = |name: String, body| {
        format!("function %{name}(i32, i32, i64) -> i32 {{\nblock0(v0: i32, v1: i32, v9: i64):\n{body}\n}}\n")
    };
    let pair = |(number, (_, source, target))| {
        function(format!("src_{number}"), source) + &function(format!("tgt_{number}"), target)
    };
    let ran = Scratch::new()
        .write("pairs.clif", pairs.into_iter().enumerate().map(pair).collect::<String>())
        .egret("validate pairs.clif");
    for (number, (verdict, ..)) in pairs.iter().enumerate() {
        assert!(
            ran.stdout.contains(&format!("{verdict:7} @src_{number}")),
            "{number}: {}{}",
            ran.stdout,
            ran.stderr
        );
    }
}

#[test]
fn a_callee_is_known_by_its_name_and_not_by_its_number() {
    let function =
        |name, callee| format!("function %{name}() {{\nfn0 = %{callee}()\nblock0:\ncall fn0()\nreturn\n}}\n");
    let ran =
        Scratch::new().write("f.clif", function("src", "a") + &function("tgt", "b")).egret("validate f.clif");
    ran.ended(1, &["1 refuted"]);
}

#[test]
fn a_spectre_guard_does_not_trust_the_branch_above_it() {
    let function = |name| {
        format!(
            "function %{name}(i64, i64, i8) -> i64 {{\nblock0(v0: i64, v1: i64, v2: i8):\nv3 = icmp uge v0, v1
            brif v3, block1, block2\nblock1:\ntrap heap_oob\nblock2:\nv4 = iconst.i64 0\nv5 = select v3, v1, v4
            v6 = {name} v5, v4, v0\nv7 = iadd v6, v4\nreturn v7\n}}\n"
        )
    };
    let text = function("select") + &function("select_spectre_guard");
    let output = Scratch::new().pipe(EGRET, &["opt", "-"], text.as_bytes()).succeeded();
    assert!(output.contains("return v0") && output.contains("= select_spectre_guard"), "{output}");
    assert!(!output.contains("iadd"), "{output}");
}

#[test]
fn declarations_outlive_a_change() {
    let function = |declared: &str, used: &str| {
        format!(
            "function %f(i32) -> i32 {{\n{declared}\nblock0(v0: i32):\n{used}
            v1 = iconst.i32 0\nv2 = iadd v0, v1\nreturn v2\n}}\n"
        )
    };
    let symbols = "gv0 = symbol u1:2+4\ngv1 = symbol colocated u3:4";
    let text = function(symbols, "v3 = symbol_value.i64 gv0\nv4 = symbol_value.i64 gv1\nstore v3, v4");
    let unprintable = function("fn0 = userextname7()", "call fn0()")
        + &function("gv0 = dyn_scale_target_const.i32x4\ndt0 = i32x4*gv0", "v3 = splat.dt0 v0");
    let scratch = Scratch::new();
    let output = scratch.write("f.clif", text + &unprintable).egret("opt f.clif --validate").succeeded();
    assert!(symbols.lines().all(|it| output.contains(it)) && output.contains("return v0"), "{output}");
    assert!(output.ends_with(&unprintable), "{output}");
}

#[test]
fn functions_of_one_name_are_paired_in_order() {
    let function =
        |result| format!("function %f(i8, i8) -> i8 {{\nblock0(v0: i8, v1: i8):\nreturn {result}\n}}\n");
    let scratch = Scratch::new();
    scratch
        .write("a.clif", function("v0") + &function("v0"))
        .write("b.clif", function("v1") + &function("v0"));
    scratch.egret("validate a.clif b.clif").ended(1, &["1 proved, 1 refuted"]);
    scratch.egret("validate b.clif b.clif").ended(0, &["2 proved"]);
}

#[test]
fn another_stack_limit_is_not_proved() {
    let function = |name, offset| {
        format!(
            "function %{name}(i64 vmctx) {{\ngv0 = vmctx\ngv1 = load.i64 notrap aligned gv0+{offset}
            stack_limit = gv1\nblock0(v0: i64):\nreturn\n}}\n"
        )
    };
    let text = [("src_a", 8), ("tgt_a", 8), ("src_b", 8), ("tgt_b", 16)].map(|it| function(it.0, it.1));
    Scratch::new()
        .write("f.clif", text.concat())
        .egret("validate f.clif")
        .ended(3, &["1 proved", "1 unknown"]);
}

#[test]
fn a_run_has_a_bounded_stack() {
    let text = "function %depth(i32) -> i32 {
    ss0 = explicit_slot 65536
    fn0 = %depth(i32) -> i32
block0(v0: i32):
    brif v0, block1, block2(v0)
block1:
    v1 = iconst.i32 1
    v2 = isub v0, v1
    v3 = call fn0(v2)
    v4 = iadd v3, v1
    jump block2(v4)
block2(v5: i32):
    return v5
}";
    let scratch = Scratch::new();
    assert_eq!(
        scratch.write("f.clif", text).egret("run f.clif --no-saturate --entry depth 9").succeeded(),
        "9\n"
    );
    scratch.write("f.clif", text.replace("65536", "4000000000"));
    scratch.egret("run f.clif --no-saturate --entry depth 0").ended(2, &["64 MiB of stack"]);
    scratch.write(
        "f.clif",
        "function %main() {\nfn0 = %main()\nblock0:\ncall fn0()\nv99 = iconst.i8 0\nreturn\n}",
    );
    scratch.egret("run f.clif --no-saturate").ended(2, &["64 MiB of stack"]);
}

#[test]
fn targets_that_are_not_built_in_are_kept() {
    let text = "test run\ntarget x86_64\ntarget aarch64\nset opt_level=speed\ntarget s390x\nfunction %f() {\nblock0:\nreturn\n}\n";
    assert_eq!(Scratch::new().write("f.clif", text).egret("opt f.clif --passes=").succeeded(), text);
}

#[test]
fn bad_input_is_located() {
    let scratch = Scratch::new();
    let with = |line: &str| {
        scratch
            .write("f.clif", format!("function %f(i32, i8) {{\nblock0(v0: i32, v1: i8):\n{line}\nreturn\n}}"))
    };
    with("v2 = frobnicate v0").egret("opt f.clif").ended(2, &["f.clif:3:1", "frobnicate"]);
    with("v2 = iadd v0, v1").egret("opt f.clif").ended(2, &["f.clif:3:1", "i8"]);
    with("v4000000000 = iadd v0, v0").egret("opt f.clif").ended(2, &["f.clif:3:1", "digits"]);
    with("jump block4000000000").egret("opt f.clif").ended(2, &["f.clif:3:6", "digits"]);
    with("").egret("opt f.clif --emit llvm").ended(2, &["only as CLIF"]);
    Scratch::new().egret("score-clif .").ended(2, &["no .clif file"]);
    with("").egret("compile f.clif").ended(2, &["is CLIF"]);
    with("").egret("run f.clif --no-saturate --entry f 1").ended(2, &["2 argument(s)"]);
}
