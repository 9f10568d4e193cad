// RUN: egret opt %s --passes saturate,canonicalize,cse,licm

// CHECK-LABEL: gpu.func @kernel
// CHECK-NEXT: %[[ID:.*]] = gpu.thread_id x
// CHECK-NEXT: memref.load %arg0[%[[ID]]]
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load %arg0[%[[ID]]]
gpu.module @kernels {
  gpu.func @kernel(%data: memref<?xi32>, %n: index) kernel {
    %id = gpu.thread_id x
    %further = arith.addi %id, %n : index
    %back = arith.subi %further, %n : index
    %before = memref.load %data[%back] : memref<?xi32>
    gpu.barrier
    %again = gpu.thread_id x
    %after = memref.load %data[%again] : memref<?xi32>
    %sum = arith.addi %before, %after : i32
    memref.store %sum, %data[%id] : memref<?xi32>
    gpu.return
  }
}

// What tells a thread where it is stays in the launch, and a shuffle stays in its loop.
// CHECK-LABEL: func.func @host
// CHECK: scf.for
// CHECK-NEXT: gpu.launch
// CHECK-NEXT: %[[ID:.*]] = gpu.global_id x
// CHECK-NEXT: scf.for
// CHECK-NEXT: gpu.shuffle
// CHECK-NEXT: memref.store %{{.*}}, %arg0[%[[ID]]]
func.func @host(%data: memref<?xi32>, %n: index, %x: i32) {
  %one = arith.constant 1 : index
  scf.for %i = %one to %n step %one {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
        threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) {
      scf.for %j = %one to %tx step %one {
        %id = gpu.global_id x
        %flipped = arith.xori %id, %n : index
        %same = arith.xori %flipped, %n : index
        %y, %valid = gpu.shuffle idx %x, %x, %x : i32
        memref.store %y, %data[%same] : memref<?xi32>
      }
      gpu.terminator
    }
  }
  return
}
