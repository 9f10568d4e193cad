//! The ops that only MLIR has.

use crate::common::Scratch;

/// LLVM does not fold these, so the ops run on the machine, and Egret folds them.
#[test]
fn folding_agrees_with_running() {
    let mut lines = Vec::new();
    let pairs = (-8..8).flat_map(|a| (-8..8).map(move |b| (a, b)));
    for (a, b) in pairs.filter(|&(a, b)| b != 0 && (a, b) != (-8, -1)) {
        let n = lines.len();
        lines.push(format!("%a{n} = arith.constant {a} : i4\n%b{n} = arith.constant {b} : i4"));
        for op in ["ceildivsi", "ceildivui", "floordivsi"] {
            lines.push(format!("%r{} = arith.{op} %a{n}, %b{n} : i4", lines.len()));
        }
        for op in ["mului_extended", "mulsi_extended"] {
            lines.push(format!("%low{0}, %r{0} = arith.{op} %a{n}, %b{n} : i4", lines.len()));
        }
    }
    let results: Vec<String> =
        (0..lines.len()).filter(|line| line % 6 != 0).map(|line| format!("%r{line}")).collect();
    let types = vec!["i4"; results.len()].join(", ");
    let scratch = Scratch::new();
    scratch.write(
        "in.mlir",
        format!(
            "func.func @main() -> ({types}) {{\n{}\nreturn {} : {types}\n}}",
            lines.join("\n"),
            results.join(", ")
        ),
    );
    let folded = scratch.egret("opt in.mlir").succeeded();
    assert!(!folded.contains("div") && !folded.contains("extended"));
    assert_eq!(
        scratch.egret("run in.mlir").succeeded(),
        scratch.egret("run in.mlir --no-saturate").succeeded()
    );
}
