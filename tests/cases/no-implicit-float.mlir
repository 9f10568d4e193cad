// RUN: egret opt %s

// CHECK-LABEL: @__unordsf2(
// CHECK-NOT: fcmp
// CHECK: llvm.return
llvm.func @__unordsf2(%x: f32) -> i1 attributes {passthrough = ["noimplicitfloat"]} {
  %mask = llvm.mlir.constant(2147483647 : i32) : i32
  %infinity = llvm.mlir.constant(2139095040 : i32) : i32
  %bits = llvm.bitcast %x : f32 to i32
  %size = llvm.and %bits, %mask : i32
  %r = llvm.icmp "ugt" %size, %infinity : i32
  llvm.return %r : i1
}
