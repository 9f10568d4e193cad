// Chains, broadcasts and transposes, at sizes that are and are not multiples of a vector or a square.

// On tensors.
func.func private @chain(%m: index, %n: index) {
  %a_seed = arith.constant 7 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_f32(%a_size, %a_seed) : (index, index) -> memref<?xf32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  %b_seed = arith.constant 14 : index
  %b_size = arith.muli %m, %n : index
  %b_all = call @data_f32(%b_size, %b_seed) : (index, index) -> memref<?xf32>
  %b = memref.expand_shape %b_all [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  %x = bufferization.to_tensor %a restrict : memref<?x?xf32> to tensor<?x?xf32>
  %y = bufferization.to_tensor %b restrict : memref<?x?xf32> to tensor<?x?xf32>
  %product = arith.mulf %x, %y : tensor<?x?xf32>
  %sum = arith.addf %product, %x : tensor<?x?xf32>
  %bent = math.tanh %sum : tensor<?x?xf32>
  %power = math.exp %y : tensor<?x?xf32>
  %result = arith.divf %bent, %power : tensor<?x?xf32>
  bufferization.materialize_in_destination %result in writable %a : (tensor<?x?xf32>, memref<?x?xf32>) -> ()
  call @show(%a_all) : (memref<?xf32>) -> ()
  memref.dealloc %b_all : memref<?xf32>
  return
}

// On memrefs.
func.func private @broadcast(%m: index, %n: index) {
  %a_seed = arith.constant 21 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_i32(%a_size, %a_seed) : (index, index) -> memref<?xi32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xi32> into memref<?x?xi32>
  %row_seed = arith.constant 28 : index
  %row = call @data_i32(%n, %row_seed) : (index, index) -> memref<?xi32>
  %column_seed = arith.constant 35 : index
  %column = call @data_i32(%m, %column_seed) : (index, index) -> memref<?xi32>
  %rows = memref.alloc(%m, %n) : memref<?x?xi32>
  %sums = memref.alloc(%m, %n) : memref<?x?xi32>
  linalg.broadcast ins(%row : memref<?xi32>) outs(%rows : memref<?x?xi32>) dimensions = [0]
  linalg.mul ins(%a, %rows : memref<?x?xi32>, memref<?x?xi32>) outs(%a : memref<?x?xi32>)
  linalg.add ins(%a, %rows : memref<?x?xi32>, memref<?x?xi32>) outs(%sums : memref<?x?xi32>)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%column, %sums : memref<?xi32>, memref<?x?xi32>) outs(%a : memref<?x?xi32>) {
  ^bb0(%x: i32, %y: i32, %old: i32):
    %new = arith.subi %y, %x : i32
    linalg.yield %new : i32
  }
  memref.dealloc %rows : memref<?x?xi32>
  memref.dealloc %sums : memref<?x?xi32>
  call @hash_i32(%a_all) : (memref<?xi32>) -> ()
  memref.dealloc %row : memref<?xi32>
  memref.dealloc %column : memref<?xi32>
  return
}

func.func private @transpose(%b: index, %m: index, %n: index) {
  %from_seed = arith.constant 42 : index
  %from_size0 = arith.muli %b, %m : index
  %from_size = arith.muli %from_size0, %n : index
  %from_all = call @data_f32(%from_size, %from_seed) : (index, index) -> memref<?xf32>
  %from = memref.expand_shape %from_all [[0, 1, 2]] output_shape [%b, %m, %n] : memref<?xf32> into memref<?x?x?xf32>
  %to_seed = arith.constant 49 : index
  %to_size0 = arith.muli %b, %n : index
  %to_size = arith.muli %to_size0, %m : index
  %to_all = call @data_f32(%to_size, %to_seed) : (index, index) -> memref<?xf32>
  %to = memref.expand_shape %to_all [[0, 1, 2]] output_shape [%b, %n, %m] : memref<?xf32> into memref<?x?x?xf32>
  linalg.transpose ins(%from : memref<?x?x?xf32>) outs(%to : memref<?x?x?xf32>) permutation = [0, 2, 1]
  call @hash_f32(%to_all) : (memref<?xf32>) -> ()
  memref.dealloc %from_all : memref<?xf32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c31 = arith.constant 31 : index
  %c33 = arith.constant 33 : index
  %c64 = arith.constant 64 : index
  %c68 = arith.constant 68 : index
  %c97 = arith.constant 97 : index
  %c131 = arith.constant 131 : index
  %c203 = arith.constant 203 : index
  %c301 = arith.constant 301 : index
  call @chain(%c0, %c3) : (index, index) -> ()
  call @chain(%c1, %c1) : (index, index) -> ()
  call @chain(%c3, %c7) : (index, index) -> ()
  call @chain(%c9, %c131) : (index, index) -> ()
  call @broadcast(%c4, %c0) : (index, index) -> ()
  call @broadcast(%c1, %c1) : (index, index) -> ()
  call @broadcast(%c7, %c5) : (index, index) -> ()
  call @broadcast(%c33, %c68) : (index, index) -> ()
  call @broadcast(%c301, %c203) : (index, index) -> ()
  call @transpose(%c1, %c0, %c2) : (index, index, index) -> ()
  call @transpose(%c1, %c1, %c1) : (index, index, index) -> ()
  call @transpose(%c3, %c31, %c33) : (index, index, index) -> ()
  call @transpose(%c2, %c64, %c97) : (index, index, index) -> ()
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
