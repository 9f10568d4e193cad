// RUN: egret opt %s --passes gpu-launch-sink-index-computations,gpu-kernel-outlining

memref.global "private" @counts : memref<4xi32> = dense<0>

func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

// CHECK: module attributes {gpu.container_module}
// CHECK-LABEL: func.func @main
// CHECK: %[[COUNTS:.*]] = memref.get_global @counts
// CHECK: gpu.launch_func @main_kernel::@main_kernel {{.*}} args(%arg0 : memref<?xi32>, %[[COUNTS]] : memref<4xi32>)
// CHECK: gpu.launch_func async @main_kernel_0::@named blocks in (%arg1,
// CHECK: gpu.func @main_kernel(%arg0: memref<?xi32>, %arg1: memref<4xi32>) workgroup(%arg2 : memref<4xi32, 3>) kernel
// CHECK-SAME: attributes {known_block_size = array<i32: 4, 1, 1>}
// CHECK-NEXT: gpu.thread_id x
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: memref.dim %arg0
// CHECK: gpu.return
// CHECK: func.func private @twice
// CHECK: gpu.module @main_kernel_0
// CHECK-NEXT: gpu.func @named() kernel {
func.func @main(%data: memref<?xi32>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %size = memref.dim %data, %zero : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %four, %sy = %one, %sz = %one) workgroup(%tile: memref<4xi32, 3>) {
    %inside = arith.cmpi ult, %tx, %size : index
    scf.if %inside {
      %x = memref.load %data[%tx] : memref<?xi32>
      %y = func.call @twice(%x) : (i32) -> i32
      %counts = memref.get_global @counts : memref<4xi32>
      memref.store %y, %counts[%tx] : memref<4xi32>
    }
    gpu.terminator
  }
  %done = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) function(@named) {
    gpu.terminator
  }
  gpu.wait [%done]
  return
}
