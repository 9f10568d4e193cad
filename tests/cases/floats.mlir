// RUN: egret opt %s --no-default-rules --rules %S/floats.rules

// CHECK-LABEL: @times_one
// CHECK-NEXT: return %arg0
func.func @times_one(%x: vector<4xbf16>) -> vector<4xbf16> {
  %one = arith.constant dense<1.0> : vector<4xbf16>
  %r = arith.mulf %one, %x : vector<4xbf16>
  return %r : vector<4xbf16>
}

// CHECK-LABEL: @flags
// CHECK-DAG: %[[HALF:.*]] = arith.constant 5.000000e-01 : f32
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %arg0, %[[ZERO]] : f32
// CHECK-NEXT: arith.mulf %[[SUM]], %[[HALF]] fastmath<nnan> : f32
func.func @flags(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %a = arith.addf %x, %zero fastmath<nsz> : f32
  %b = arith.addf %a, %zero : f32
  %r = arith.divf %b, %two fastmath<fast> : f32
  return %r : f32
}

// CHECK-LABEL: @comparison
// CHECK-NEXT: %[[C:.*]] = arith.constant -3.000000e+00 : f64
// CHECK-NEXT: arith.cmpf ogt, %arg0, %[[C]]
func.func @comparison(%x: f64) -> i1 {
  %three = arith.constant 3.0 : f64
  %n = arith.negf %x : f64
  %r = arith.cmpf ogt, %three, %n : f64
  return %r : i1
}

// CHECK-LABEL: @a_choice_outside_the_loop
// CHECK: scf.for
// CHECK-NEXT: arith.negf
func.func @a_choice_outside_the_loop(%x: f32, %n: index) {
  %three = arith.constant 3.0 : f32
  %m = arith.mulf %x, %three : f32
  scf.for %i = %n to %n step %n {
    %r = arith.negf %m : f32
    "test.use"(%r) : (f32) -> ()
  }
  return
}

// CHECK-LABEL: @a_sequence
// CHECK-NEXT: return %arg0
func.func @a_sequence(%x: index, %y: index) -> index {
  %sum = arith.addi %y, %x : index
  %r = arith.subi %sum, %y : index
  return %r : index
}

// CHECK-LABEL: @a_yield_is_no_return
// CHECK: arith.subi
func.func @a_yield_is_no_return(%x: i8, %y: i8) -> i8 {
  %r = scf.execute_region -> i8 {
    %sum = arith.addi %x, %y : i8
    %r = arith.subi %sum, %y : i8
    scf.yield %r : i8
  }
  return %r : i8
}
