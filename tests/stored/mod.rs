//! What users stored with a release still opens. Each folder has files as that release read or wrote them,
//! and is never edited: a change that fails here needs a migration.

use crate::common::{Scratch, project_file};

fn files_of_0_1() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("cp", &["-r", &project_file("tests/stored/0.1/."), "."]).succeeded();
    scratch
}

#[test]
fn rules_and_their_proofs() {
    files_of_0_1().egret("verify own.rules").ended(0, &["3 proved", "3 from stored proofs"]);
}

#[test]
fn a_dialect() {
    let result = files_of_0_1().egret("opt dialect.mlir --dialect dialect.rules").succeeded();
    assert_eq!(result.matches("own.relu").count(), 1, "{result}");
}

#[test]
fn a_cost_model() {
    let result = files_of_0_1().egret("opt product.ll --target slow-product.target").succeeded();
    assert!(result.contains(" shl ") && !result.contains(" mul "), "{result}");
}

#[test]
fn rules_on_terms() {
    let scratch = files_of_0_1();
    scratch.write("in.sexp", "(* 1 a)");
    assert_eq!(scratch.egret("saturate in.sexp --rules terms.rules").succeeded(), "a\n");
}

#[test]
fn a_lattice_model() {
    assert_eq!(files_of_0_1().egret("run model.lattice 2").succeeded(), "4.5\n");
}

#[test]
fn an_experiment_and_its_results() {
    let scratch = files_of_0_1();
    scratch.egret("experiment report experiment.toml --results results").succeeded();
    let table = String::from_utf8(scratch.read("results/report/results.csv")).unwrap();
    assert_eq!(table.lines().filter(|row| row.contains(",ok,")).count(), 4, "{table}");
}
