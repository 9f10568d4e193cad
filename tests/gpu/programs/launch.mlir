// A hand-written launch with workgroup memory, a view, a global and a call.

memref.global "private" constant @weights : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

func.func private @weigh(%x: i32, %i: index) -> i32 {
  %all = memref.get_global @weights : memref<2x2xi32>
  %c2 = arith.constant 2 : index
  %row = affine.apply affine_map<(i) -> ((i floordiv 2) mod 2)>(%i)
  %column = arith.remui %i, %c2 : index
  %weight = memref.load %all[%row, %column] : memref<2x2xi32>
  %weighed = arith.muli %x, %weight : i32
  return %weighed : i32
}

// Reverses and weighs each row, of at most 64 elements.
func.func private @reverse(%m: index, %n: index) {
  %a_seed = arith.constant 154 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_i32(%a_size, %a_seed) : (index, index) -> memref<?xi32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xi32> into memref<?x?xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%i, %by, %bz) in (%gx = %m, %gy = %c1, %gz = %c1) threads(%j, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
      workgroup(%kept : memref<1x64xi32, #gpu.address_space<workgroup>>) {
    %length = memref.dim %a, %c1 : memref<?x?xi32>
    %row = memref.subview %a[%i, 0] [1, %length] [1, 1] : memref<?x?xi32> to memref<?xi32, strided<[1], offset: ?>>
    %is_inside = arith.cmpi ult, %j, %length : index
    scf.if %is_inside {
      %x = memref.load %row[%j] : memref<?xi32, strided<[1], offset: ?>>
      memref.store %x, %kept[%c0, %j] : memref<1x64xi32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    scf.if %is_inside {
      %mirror = affine.apply affine_map<(j, n) -> (n - 1 - j)>(%j, %length)
      %x = memref.load %kept[%c0, %mirror] : memref<1x64xi32, #gpu.address_space<workgroup>>
      %y = func.call @weigh(%x, %j) : (i32, index) -> i32
      memref.store %y, %row[%j] : memref<?xi32, strided<[1], offset: ?>>
    }
    gpu.terminator
  }
  call @hash_i32(%a_all) : (memref<?xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c37 = arith.constant 37 : index
  call @reverse(%c0, %c3) : (index, index) -> ()
  call @reverse(%c1, %c1) : (index, index) -> ()
  call @reverse(%c5, %c37) : (index, index) -> ()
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
