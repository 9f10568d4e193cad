// RUN: egret opt %s

// CHECK-LABEL: @across_regions
// CHECK-SAME: (%[[X:.*]]: i32, %[[Y:.*]]: i32, %[[N:.*]]: i32)
// CHECK: %[[D:.*]] = arith.subi %[[X]], %[[Y]]
// CHECK: scf.for
// CHECK-NEXT: arith.muli %{{.*}}, %[[D]]
// CHECK-NEXT: scf.yield
func.func @across_regions(%x: i32, %y: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.for %i = %one to %n step %one iter_args(%acc = %one) -> i32 : i32 {
    %a = arith.addi %i, %x : i32
    %b = arith.addi %i, %y : i32
    %d = arith.subi %a, %b : i32
    %next = arith.muli %acc, %d : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @a_value_stays_in_its_region
// CHECK: scf.if
// CHECK: arith.divui
// CHECK: else
// CHECK: arith.divui
func.func @a_value_stays_in_its_region(%x: i32, %y: i32, %c: i1) -> (i32, i32) {
  %r = scf.if %c -> i32 {
    %q = arith.divui %x, %y : i32
    scf.yield %q : i32
  } else {
    scf.yield %x : i32
  }
  %again = arith.divui %x, %y : i32
  return %r, %again : i32, i32
}

// CHECK-LABEL: @flags_and_blocks
// CHECK: arith.addi %{{.*}} overflow<nuw> : i8
// CHECK-NOT: arith.addi
// CHECK: arith.cmpi sge
func.func @flags_and_blocks(%x: i8, %y: i8) -> (i8, i8, i1) {
  %a = arith.addi %x, %y overflow<nsw, nuw> : i8
  cf.br ^next(%a : i8)
^next(%first: i8):
  %b = arith.addi %y, %x overflow<nuw> : i8
  %true = arith.constant true
  %less = arith.cmpi slt, %x, %y : i8
  %not = arith.xori %less, %true : i1
  %seven = arith.constant 7 : i8
  %big = arith.cmpi sge, %b, %seven : i8
  %both = arith.andi %not, %big : i1
  return %first, %b, %both : i8, i8, i1
}

// The quotient depends on whether an index has 32 bits or 64.
// CHECK-LABEL: @index_folds_only_where_both_widths_agree
// CHECK-DAG: arith.constant 4294967298 : index
// CHECK-DAG: arith.divui
func.func @index_folds_only_where_both_widths_agree() -> (index, index) {
  %big = arith.constant 4294967296 : index
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %sum = arith.addi %big, %two : index
  %quotient = arith.divui %big, %three : index
  return %sum, %quotient : index, index
}

// CHECK-LABEL: @lane_by_lane
// CHECK: arith.constant dense<3> : vector<2x4xi16>
// CHECK-NEXT: arith.shli
func.func @lane_by_lane(%x: vector<2x4xi16>) -> vector<2x4xi16> {
  %eight = arith.constant dense<8> : vector<2x4xi16>
  %r = arith.muli %x, %eight : vector<2x4xi16>
  return %r : vector<2x4xi16>
}

// CHECK-LABEL: @unknown_ops_keep_their_insides
// CHECK: "other.region"
// CHECK-NEXT: arith.subi %arg0, %arg0
// CHECK-COUNT-2: "other.effect"
func.func @unknown_ops_keep_their_insides(%x: i32) {
  %same = arith.andi %x, %x : i32
  "other.region"() ({
    %zero = arith.subi %same, %same : i32
    "other.end"(%zero) : (i32) -> ()
  }) : () -> ()
  %a = "other.effect"() : () -> i32
  %b = "other.effect"() : () -> i32
  return
}

// CHECK-LABEL: @two_results
// CHECK-NEXT: %[[NO:.*]] = arith.constant false
// CHECK-NEXT: return %arg0, %[[NO]]
func.func @two_results(%x: i32) -> (i32, i1) {
  %zero = arith.constant 0 : i32
  %sum, %carry = arith.addui_extended %x, %zero : i32, i1
  return %sum, %carry : i32, i1
}

// A step of 0 is undefined if the loop runs, and MLIR refuses it if it is written out.
// CHECK-LABEL: @a_step_that_folds_to_zero
// CHECK-NOT: scf.parallel
// CHECK: return
func.func @a_step_that_folds_to_zero(%n: index, %c: i1) {
  %zero = arith.subi %n, %n : index
  scf.if %c {
    scf.parallel (%i) = (%n) to (%n) step (%zero) {
      "other.effect"(%i) : (index) -> ()
    }
  }
  return
}
