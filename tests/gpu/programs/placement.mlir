// Buffers that pass between the host and the device through aliases, views, loops, branches and calls.

memref.global "private" @total : memref<4xi32> = dense<[1, 2, 3, 4]>

// The operands may be the same, or overlap.
func.func @add_to(%from: memref<?xi32, strided<[1], offset: ?>>, %to: memref<?xi32, strided<[1], offset: ?>>) {
  linalg.add ins(%from, %to : memref<?xi32, strided<[1], offset: ?>>, memref<?xi32, strided<[1], offset: ?>>)
      outs(%to : memref<?xi32, strided<[1], offset: ?>>)
  return
}

func.func private @shift(%all: memref<?xi32>, %from: index, %to: index, %n: index) {
  %source = memref.subview %all[%from] [%n] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
  %target = memref.subview %all[%to] [%n] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
  call @add_to(%source, %target) : (memref<?xi32, strided<[1], offset: ?>>, memref<?xi32, strided<[1], offset: ?>>) -> ()
  return
}

func.func private @squared(%a: memref<?xi32>, %n: index) -> memref<?xi32> {
  %result = memref.alloc(%n) : memref<?xi32>
  linalg.mul ins(%a, %a : memref<?xi32>, memref<?xi32>) outs(%result : memref<?xi32>)
  return %result : memref<?xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c20 = arith.constant 20 : index
  %n = arith.constant 41 : index
  %a = call @data_i32(%n, %c1) : (index, index) -> memref<?xi32>
  call @shift(%a, %c0, %c20, %c20) : (memref<?xi32>, index, index, index) -> ()
  call @shift(%a, %c1, %c1, %c20) : (memref<?xi32>, index, index, index) -> ()
  call @shift(%a, %c0, %c1, %c20) : (memref<?xi32>, index, index, index) -> ()
  %b = call @squared(%a, %n) : (memref<?xi32>, index) -> memref<?xi32>
  // The two change places in each round, and in one the host steps in.
  %last:2 = scf.for %round = %c0 to %c5 step %c1 iter_args(%old = %a, %new = %b) -> (memref<?xi32>, memref<?xi32>) {
    func.call @shift(%old, %c20, %c0, %c20) : (memref<?xi32>, index, index, index) -> ()
    memref.copy %old, %new : memref<?xi32> to memref<?xi32>
    %steps_in = arith.cmpi eq, %round, %c2 : index
    scf.if %steps_in {
      %x = memref.load %new[%c1] : memref<?xi32>
      memref.store %x, %new[%c20] : memref<?xi32>
    }
    scf.yield %new, %old : memref<?xi32>, memref<?xi32>
  }
  %stack = memref.alloca() : memref<4xi32>
  %global = memref.get_global @total : memref<4xi32>
  %head = memref.subview %last#0[0] [4] [5] : memref<?xi32> to memref<4xi32, strided<[5]>>
  linalg.add ins(%head, %global : memref<4xi32, strided<[5]>>, memref<4xi32>) outs(%stack : memref<4xi32>)
  %first = memref.load %stack[%c0] : memref<4xi32>
  vector.print %first : i32
  %view = memref.cast %global : memref<4xi32> to memref<?xi32>
  call @shift(%view, %c0, %c2, %c2) : (memref<?xi32>, index, index, index) -> ()
  %third = memref.load %global[%c2] : memref<4xi32>
  vector.print %third : i32
  // Two blocks of columns interleave, and one is read backwards.
  %left = memref.reinterpret_cast %b to offset: [0], sizes: [5, 3], strides: [8, 1] : memref<?xi32> to memref<5x3xi32, strided<[8, 1]>>
  %right = memref.reinterpret_cast %b to offset: [4], sizes: [5, 3], strides: [8, 1] : memref<?xi32> to memref<5x3xi32, strided<[8, 1], offset: 4>>
  %back = memref.reinterpret_cast %a to offset: [20], sizes: [5, 3], strides: [-4, -1] : memref<?xi32> to memref<5x3xi32, strided<[-4, -1], offset: 20>>
  linalg.sub ins(%right, %back : memref<5x3xi32, strided<[8, 1], offset: 4>>, memref<5x3xi32, strided<[-4, -1], offset: 20>>)
      outs(%left : memref<5x3xi32, strided<[8, 1]>>)
  call @hash_i32(%a) : (memref<?xi32>) -> ()
  call @hash_i32(%b) : (memref<?xi32>) -> ()
  return
}

// Whole numbers from -5 to 5, so that sums of floats are exact in any order.
func.func private @data_i32(%size: index, %seed: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %prime = arith.constant 1009 : index
  %c5 = arith.constant 5 : i32
  %c11 = arith.constant 11 : i32
  %all = memref.alloc(%size) : memref<?xi32>
  scf.for %i = %c0 to %size step %c1 {
    %shifted = arith.addi %i, %seed : index
    %square = arith.muli %shifted, %shifted : index
    %mixed = arith.remui %square, %prime : index
    %word = arith.index_cast %mixed : index to i32
    %small = arith.remui %word, %c11 : i32
    %n = arith.subi %small, %c5 : i32
    memref.store %n, %all[%i] : memref<?xi32>
  }
  return %all : memref<?xi32>
}

// Prints a hash of all elements, which are whole numbers, and frees them.
func.func private @hash_i32(%all: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %odd = arith.constant 7919 : i32
  %size = memref.dim %all, %c0 : memref<?xi32>
  %hash = scf.for %i = %c0 to %size step %c1 iter_args(%old = %odd) -> i32 {
    %n = memref.load %all[%i] : memref<?xi32>
    %scaled = arith.muli %old, %odd : i32
    %new = arith.addi %scaled, %n : i32
    scf.yield %new : i32
  }
  vector.print %hash : i32
  memref.dealloc %all : memref<?xi32>
  return
}
