// A launch on the host's own memory: a constant, and two windows of one buffer, of which the kernel reads one after
// it has written the other.
!window = memref<4xi32, strided<[1], offset: ?>>

memref.global "private" constant @terms : memref<4xi32> = dense<[10, 20, 30, 40]>

func.func private @spread(%terms: memref<4xi32>, %from: !window, %to: !window) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    scf.for %at = %c0 to %c4 step %c1 {
      %old = memref.load %from[%at] : !window
      %term = memref.load %terms[%at] : memref<4xi32>
      %new = arith.addi %old, %term : i32
      memref.store %new, %to[%at] : !window
    }
    gpu.terminator
  }
  return
}

func.func @main(%first: index, %second: index) -> memref<6xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %terms = memref.get_global @terms : memref<4xi32>
  %all = memref.alloc() : memref<6xi32>
  scf.for %at = %c0 to %c6 step %c1 {
    %number = arith.index_cast %at : index to i32
    memref.store %number, %all[%at] : memref<6xi32>
  }
  %unranked = memref.cast %all : memref<6xi32> to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>
  %from = memref.subview %all[%first] [4] [1] : memref<6xi32> to !window
  %to = memref.subview %all[%second] [4] [1] : memref<6xi32> to !window
  func.call @spread(%terms, %from, %to) : (memref<4xi32>, !window, !window) -> ()
  return %all : memref<6xi32>
}
