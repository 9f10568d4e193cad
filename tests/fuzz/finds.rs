//! What the fuzzer has found, with the right results.

use crate::common::Scratch;

#[test]
fn a_memref_is_cast_to_one_of_a_vector() {
    let text = "func.func @main() -> i32 {
      %seven = arith.constant 7 : i32
      %all = memref.alloca() {alignment = 16} : memref<4xi32>
      affine.for %i = 0 to 4 { affine.store %seven, %all[%i] : memref<4xi32> }
      %cast = vector.type_cast %all : memref<4xi32> to memref<vector<4xi32>>
      %lanes = memref.load %cast[] : memref<vector<4xi32>>
      %sum = vector.reduction <add>, %lanes : vector<4xi32> into i32
      return %sum : i32 }";
    assert_eq!(Scratch::new().write("in.mlir", text).egret("run in.mlir").succeeded(), "28\n");
}

#[test]
fn files_with_byte_order_marks_can_be_joined() {
    let scratch = Scratch::new();
    scratch
        .write("t.rules", "\u{feff}(rule a (f ?x) => ?x)\n\u{feff}(rule b (g ?x) => ?x)")
        .write("t.sexp", "(f (g y))");
    assert_eq!(scratch.egret("saturate t.sexp --rules t.rules").succeeded(), "y\n");
}

#[test]
fn a_clif_function_needs_no_space_before_its_name() {
    let text = "function%main() -> i8 {\nblock0:\nv0 = iconst.i8 3\nreturn v0\n}\n";
    assert!(Scratch::new().write("in.clif", text).egret("opt in.clif").succeeded().contains("iconst.i8 3"));
}
