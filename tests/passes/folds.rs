//! The folders that are written in Rust, held to the ops' definitions by the verifier.

use std::fmt::Write;

use crate::common::Scratch;

const INTEGER_OPS: &str = "addi subi muli divui divsi ceildivui ceildivsi floordivsi remui remsi andi ori xori \
    shli shrui shrsi minui maxui minsi maxsi";
const PREDICATES: &str = "eq ne ult ule ugt uge slt sle sgt sge";

/// A function for each op on each pair of `%x` and the constants.
fn functions(text: &mut String, ops: &[String], (ty, result): (&str, &str), constants: &[&str]) {
    let names: Vec<String> = (0..constants.len()).map(|at| format!("%c{at}")).collect();
    let pairs =
        names.iter().flat_map(|name| [["%x", name], [name, "%x"]]).chain([["%x", "%x"], ["%c0", "%c1"]]);
    for (op, [a, b]) in pairs.flat_map(|pair| ops.iter().map(move |op| (op, pair))) {
        writeln!(text, "func.func @f{}(%x: {ty}) -> {result} {{", text.len()).unwrap();
        for (name, value) in names.iter().zip(constants) {
            writeln!(text, "  {name} = arith.constant {value} : {ty}").unwrap();
        }
        writeln!(text, "  %r = arith.{op} {a}, {b} : {ty}\n  return %r : {result}\n}}").unwrap();
    }
}

#[test]
fn every_fold_on_a_neutral_or_repeated_operand_is_proved() {
    let words =
        |list: &str, form: &str| list.split(' ').map(|word| form.replace('_', word)).collect::<Vec<_>>();
    let mut text = String::new();
    for (ty, constants) in [("i1", &["0", "1"][..]), ("i4", &["-8", "-1", "0", "1"])] {
        functions(&mut text, &words(INTEGER_OPS, "_"), (ty, ty), constants);
        functions(&mut text, &words(PREDICATES, "cmpi _,"), (ty, "i1"), constants);
    }
    functions(&mut text, &words("addf subf mulf divf", "_"), ("f16", "f16"), &["1.0", "0.0", "-0.0"]);
    let scratch = Scratch::new();
    let ran = scratch.write("in.mlir", &text).egret("opt in.mlir -canonicalize --validate");
    let (count, left) = (
        text.matches("%r =").count(),
        ran.stdout.matches("= arith.").count() - ran.stdout.matches("arith.constant").count(),
    );
    ran.ended(0, &["proved"]);
    assert!(left < count * 3 / 4, "{left} of {count} ops were not folded");
}

#[test]
fn a_step_that_turns_out_not_to_be_positive_leaves_the_module_valid() {
    let text = "func.func private @loops(%n: index, %step: index) -> index {
          scf.for %i = %n to %n step %step { vector.print %i : index }
          scf.forall (%i) = (%n) to (%n) step (%step) { vector.print %i : index }
          %sum = scf.parallel (%i) = (%n) to (%n) step (%step) init (%n) -> index {
            scf.reduce(%i : index) { ^both(%a: index, %b: index): scf.reduce.return %b : index }
          }
          return %sum : index
        }
        func.func @main(%n: index, %runs: i1) -> index {
          %zero = arith.subi %n, %n : index
          scf.if %runs {
            %sum = func.call @loops(%n, %zero) : (index, index) -> index
            vector.print %sum : index
            affine.for %step = -1 to 1 { scf.parallel (%i) = (%zero) to (%n) step (%step) { vector.print %i : index } }
          }
          return %n : index
        }";
    let scratch = crate::common::Scratch::new();
    scratch.write("in.mlir", text);
    for passes in ["affine-loop-unroll{unroll-full}", "inline", "inline,saturate"] {
        scratch.egret(&format!("opt in.mlir --passes={passes} -o out.mlir")).succeeded();
        assert_eq!(scratch.egret("run out.mlir --no-saturate 7 false").succeeded(), "7\n");
        let canonical = scratch.egret("opt out.mlir -canonicalize").succeeded();
        scratch.pipe("mlir-opt-22", &[], canonical.as_bytes()).succeeded();
    }
}
