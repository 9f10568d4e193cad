// RUN: egret opt %s --passes cse,gpu-kernel-outlining

// The launch's own ops are merged into the host's, whose results no flat kernel can take.
// CHECK: gpu.launch_func {{.*}} args(%arg1 : i32, %arg0 : memref<4xi48>)
// CHECK: gpu.func @main_kernel
// CHECK: arith.extsi %arg0 : i32 to i48
// CHECK-NEXT: vector.broadcast
func.func @main(%data: memref<4xi48>, %x: i32) -> vector<4xi48> {
  %one = arith.constant 1 : index
  %wide = arith.extsi %x : i32 to i48
  %lanes = vector.broadcast %wide : i48 to vector<4xi48>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %own_wide = arith.extsi %x : i32 to i48
    %own_lanes = vector.broadcast %own_wide : i48 to vector<4xi48>
    %lane = vector.extract %own_lanes[%tx] : i48 from vector<4xi48>
    memref.store %lane, %data[%tx] : memref<4xi48>
    gpu.terminator
  }
  return %lanes : vector<4xi48>
}
