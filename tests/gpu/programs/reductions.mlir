// Reductions along rows, along columns and to one number; one that must keep its order; softmax.

func.func private @rows(%m: index, %n: index) {
  %a_seed = arith.constant 56 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_f32(%a_size, %a_seed) : (index, index) -> memref<?xf32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  %sums_seed = arith.constant 63 : index
  %sums = call @data_f32(%m, %sums_seed) : (index, index) -> memref<?xf32>
  linalg.reduce { arith.addf } ins(%a : memref<?x?xf32>) outs(%sums : memref<?xf32>) dimensions = [1]
  call @hash_f32(%sums) : (memref<?xf32>) -> ()
  memref.dealloc %a_all : memref<?xf32>
  return
}

func.func private @columns(%m: index, %n: index) {
  %a_seed = arith.constant 70 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_i32(%a_size, %a_seed) : (index, index) -> memref<?xi32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xi32> into memref<?x?xi32>
  %sums_seed = arith.constant 77 : index
  %sums = call @data_i32(%n, %sums_seed) : (index, index) -> memref<?xi32>
  linalg.reduce { arith.addi } ins(%a : memref<?x?xi32>) outs(%sums : memref<?xi32>) dimensions = [0]
  call @hash_i32(%sums) : (memref<?xi32>) -> ()
  memref.dealloc %a_all : memref<?xi32>
  return
}

func.func private @horner(%m: index, %n: index) {
  %a_seed = arith.constant 84 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_i32(%a_size, %a_seed) : (index, index) -> memref<?xi32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xi32> into memref<?x?xi32>
  %values_seed = arith.constant 91 : index
  %values = call @data_i32(%m, %values_seed) : (index, index) -> memref<?xi32>
  %base = arith.constant 3 : i32
  linalg.reduce ins(%a : memref<?x?xi32>) outs(%values : memref<?xi32>) dimensions = [1] (%x: i32, %old: i32) {
    %scaled = arith.muli %old, %base : i32
    %new = arith.addi %scaled, %x : i32
    linalg.yield %new : i32
  }
  call @hash_i32(%values) : (memref<?xi32>) -> ()
  memref.dealloc %a_all : memref<?xi32>
  return
}

func.func private @softmax(%m: index, %n: index) {
  %a_seed = arith.constant 98 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_f32(%a_size, %a_seed) : (index, index) -> memref<?xf32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  %weights_seed = arith.constant 105 : index
  %weights_size = arith.muli %m, %n : index
  %weights_all = call @data_f32(%weights_size, %weights_seed) : (index, index) -> memref<?xf32>
  %weights = memref.expand_shape %weights_all [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  linalg.softmax dimension(1) ins(%a : memref<?x?xf32>) outs(%weights : memref<?x?xf32>)
  call @show(%weights_all) : (memref<?xf32>) -> ()
  memref.dealloc %a_all : memref<?xf32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c17 = arith.constant 17 : index
  %c19 = arith.constant 19 : index
  %c37 = arith.constant 37 : index
  %c45 = arith.constant 45 : index
  %c131 = arith.constant 131 : index
  %c301 = arith.constant 301 : index
  %c20011 = arith.constant 20011 : index
  %c70001 = arith.constant 70001 : index
  call @rows(%c0, %c5) : (index, index) -> ()
  call @rows(%c5, %c0) : (index, index) -> ()
  call @rows(%c1, %c1) : (index, index) -> ()
  call @rows(%c37, %c3) : (index, index) -> ()
  call @rows(%c19, %c301) : (index, index) -> ()
  call @rows(%c1, %c70001) : (index, index) -> ()
  call @rows(%c3, %c20011) : (index, index) -> ()
  call @columns(%c0, %c5) : (index, index) -> ()
  call @columns(%c5, %c0) : (index, index) -> ()
  call @columns(%c1, %c1) : (index, index) -> ()
  call @columns(%c301, %c45) : (index, index) -> ()
  call @columns(%c20011, %c3) : (index, index) -> ()
  call @horner(%c2, %c0) : (index, index) -> ()
  call @horner(%c1, %c1) : (index, index) -> ()
  call @horner(%c131, %c17) : (index, index) -> ()
  call @horner(%c2, %c20011) : (index, index) -> ()
  call @softmax(%c0, %c4) : (index, index) -> ()
  call @softmax(%c1, %c1) : (index, index) -> ()
  call @softmax(%c5, %c131) : (index, index) -> ()
  return
}

// Whole numbers from -5 to 5, so that sums of floats are exact in any order.
func.func private @data_f32(%size: index, %seed: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %prime = arith.constant 1009 : index
  %c5 = arith.constant 5 : i32
  %c11 = arith.constant 11 : i32
  %all = memref.alloc(%size) : memref<?xf32>
  scf.for %i = %c0 to %size step %c1 {
    %shifted = arith.addi %i, %seed : index
    %square = arith.muli %shifted, %shifted : index
    %mixed = arith.remui %square, %prime : index
    %word = arith.index_cast %mixed : index to i32
    %small = arith.remui %word, %c11 : i32
    %n = arith.subi %small, %c5 : i32
    %x = arith.sitofp %n : i32 to f32
    memref.store %x, %all[%i] : memref<?xf32>
  }
  return %all : memref<?xf32>
}

// Prints a hash of all elements, which are whole numbers, and frees them.
func.func private @hash_f32(%all: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %odd = arith.constant 7919 : i32
  %size = memref.dim %all, %c0 : memref<?xf32>
  %hash = scf.for %i = %c0 to %size step %c1 iter_args(%old = %odd) -> i32 {
    %x = memref.load %all[%i] : memref<?xf32>
    %n = arith.fptosi %x : f32 to i32
    %scaled = arith.muli %old, %odd : i32
    %new = arith.addi %scaled, %n : i32
    scf.yield %new : i32
  }
  vector.print %hash : i32
  memref.dealloc %all : memref<?xf32>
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

// Prints all elements, and frees them.
func.func private @show(%all: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %all, %c0 : memref<?xf32>
  scf.for %i = %c0 to %size step %c1 {
    %x = memref.load %all[%i] : memref<?xf32>
    vector.print %x : f32
  }
  memref.dealloc %all : memref<?xf32>
  return
}
