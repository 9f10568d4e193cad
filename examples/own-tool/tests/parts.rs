//! Each part changes what the command does.

use std::io::Write;
use std::process::{Command, Stdio};

fn tool(line: &str, input: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_own-tool"));
    command.args(line.split(' ')).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8(output.stdout).unwrap()
}

const TIMES_SEVEN: &str = "define i32 @f(i32 %x) {\n %r = mul i32 %x, 7\n ret i32 %r\n}";

#[test]
fn the_dialect_is_read_optimised_lowered_and_run() {
    let twice = "func.func @main(%x: i32) -> i32 {
        %once = bits.lowest %x
        %twice = bits.lowest %once
        return %twice : i32
    }";
    assert_eq!(tool("opt - --validate", twice).matches("bits.lowest").count(), 1);
    assert_eq!(tool("run - 24", twice), "8\n");
    assert_eq!(tool("verify --json", "").matches(r#""verdict":"proved""#).count(), 3);
}

#[test]
fn the_cost_model_and_the_scheduler_decide_about_the_rule() {
    assert!(tool("opt -", TIMES_SEVEN).contains("mul"));
    assert!(!tool("opt - --target no-multiplier", TIMES_SEVEN).contains("mul"));
    assert!(tool("opt - --target no-multiplier --scheduler no-products", TIMES_SEVEN).contains("mul"));
}

#[test]
fn the_analysis_knows_a_counter() {
    let counter = |step: u32| {
        let text = format!(
            "define void @f(ptr %p) {{
            entry:
              br label %loop
            loop:
              %i = phi i32 [ 8, %entry ], [ %next, %loop ]
              %low = and i32 %i, 3
              store volatile i32 %low, ptr %p
              %next = add i32 %i, {step}
              br label %loop
            }}"
        );
        // With rules alone, no built-in change looks at a phi.
        tool("opt - --no-default-rules", &text)
    };
    assert!(counter(4).contains("store volatile i32 0,"));
    assert!(counter(2).contains("store volatile i32 %low,"));
}

#[test]
fn the_extractor_serves_both_commands() {
    let graph = r#"{"root_eclasses": ["top"], "nodes": {
        "dear": {"op": "dear", "children": [], "eclass": "top", "cost": 9},
        "deep": {"op": "deep", "children": ["leaf"], "eclass": "top", "cost": 1},
        "leaf": {"op": "leaf", "children": [], "eclass": "bottom", "cost": 1}}}"#;
    assert!(tool("extract -", graph).contains(r#""top": "deep""#));
    assert!(tool("extract - --extractor shallowest", graph).contains(r#""top": "dear""#));
    assert!(tool("opt - --target no-multiplier --extractor shallowest", TIMES_SEVEN).contains("mul"));
}
