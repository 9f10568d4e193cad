//! The custom form and the verifiers, with mlir-opt as the oracle.

#[path = "../../ir/tests/common/mod.rs"]
mod common;

use common::{assert_errors, assert_round_trip, read};
use egret_dialects::{arith_flags, registry};

const INPUTS: [&str; 2] = [include_str!("inputs/arith.mlir"), include_str!("inputs/control.mlir")];

#[test]
fn every_op_comes_back_the_same() {
    INPUTS.iter().for_each(|text| assert_round_trip(text, registry()));
}

#[test]
fn the_ops_of_the_other_dialects_come_back_the_same() {
    for name in ["affine", "bufferization", "gpu", "linalg", "math", "memref", "pdl", "tensor", "vector"] {
        let path = format!("{}/tests/inputs/{name}.mlir", env!("CARGO_MANIFEST_DIR"));
        assert_round_trip(&std::fs::read_to_string(path).unwrap(), registry());
    }
}

#[test]
fn every_op_is_printed_in_its_custom_form() {
    for text in INPUTS {
        let printed = read(text, registry()).unwrap().to_string();
        assert_eq!(
            printed.matches("\"(").count(),
            printed.matches("\"t.effect\"(").count() + printed.matches("order\"(").count()
        );
    }
}

#[test]
fn what_the_custom_form_cannot_say_is_printed_generically() {
    let text = r#"
        "func.func"() <{sym_name = "f", function_type = (index, i128) -> (), arg_attrs = [{}, {}]}> ({
        ^entry(%i: index, %wide: i128):
          scf.parallel (%j) = (%i) to (%i) step (%i) { "scf.reduce"() {note} : () -> () }
          "cf.switch"(%wide)[^end, ^end] <{case_values = dense<36893488147419103232> : vector<1xi128>,
            case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i128) -> ()
        ^end:
          func.return
        }) : () -> ()"#;
    assert_round_trip(text, registry());
    let printed = read(text, registry()).unwrap().to_string();
    assert!(["\"func.func\"", "\"scf.reduce\"", "\"cf.switch\""].iter().all(|name| printed.contains(name)));
}

#[test]
fn flags_are_read_in_any_spelling() {
    let text = r#"
        %a = arith.constant 1 : i8
        %f = arith.constant 1.0 : f32
        "arith.addi"(%a, %a) <{overflowFlags = #arith<overflow<nuw,nsw>>}> : (i8, i8) -> i8
        arith.divui %a, %a exact : i8
        arith.negf %f fastmath<nsz, nnan> : f32"#;
    let module = read(text, registry()).unwrap();
    let flags: Vec<Vec<_>> =
        module.ops(module.body()).iter().map(|&op| arith_flags(module.op(op)).collect()).collect();
    assert_eq!(flags[1..], [&[][..], &["nsw", "nuw"], &["exact"], &["nnan", "nsz"]]);
}

#[test]
fn errors_name_their_line() {
    assert_errors(include_str!("inputs/invalid.mlir"), registry());
    assert_errors(include_str!("inputs/affine-invalid.mlir"), registry());
    assert_errors(include_str!("inputs/gpu-invalid.mlir"), registry());
    assert_errors(include_str!("inputs/pdl-invalid.mlir"), registry());
}
