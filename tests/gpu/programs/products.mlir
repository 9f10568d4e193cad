// Matrix products and a convolution, at sizes that are and are not multiples of a vector or a tile.

func.func private @matmul(%m: index, %n: index, %k: index) {
  %a_seed = arith.constant 112 : index
  %a_size = arith.muli %m, %k : index
  %a_all = call @data_f32(%a_size, %a_seed) : (index, index) -> memref<?xf32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %k] : memref<?xf32> into memref<?x?xf32>
  %b_seed = arith.constant 119 : index
  %b_size = arith.muli %k, %n : index
  %b_all = call @data_f32(%b_size, %b_seed) : (index, index) -> memref<?xf32>
  %b = memref.expand_shape %b_all [[0, 1]] output_shape [%k, %n] : memref<?xf32> into memref<?x?xf32>
  %c_seed = arith.constant 126 : index
  %c_size = arith.muli %m, %n : index
  %c_all = call @data_f32(%c_size, %c_seed) : (index, index) -> memref<?xf32>
  %c = memref.expand_shape %c_all [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  call @hash_f32(%c_all) : (memref<?xf32>) -> ()
  memref.dealloc %a_all : memref<?xf32>
  memref.dealloc %b_all : memref<?xf32>
  return
}

// Of bytes, into 32 bits. The right operands are stored by columns.
func.func private @batch() {
  %size = arith.constant 3774 : index
  %results = arith.constant 4107 : index
  %seed = arith.constant 3 : index
  %a_all = call @data_i32(%size, %seed) : (index, index) -> memref<?xi32>
  %c_all = call @data_i32(%results, %seed) : (index, index) -> memref<?xi32>
  %a = memref.reinterpret_cast %a_all to offset: [0], sizes: [3, 37, 34], strides: [1258, 34, 1] : memref<?xi32> to memref<3x37x34xi32>
  %c = memref.reinterpret_cast %c_all to offset: [0], sizes: [3, 37, 37], strides: [1369, 37, 1] : memref<?xi32> to memref<3x37x37xi32>
  %bytes = memref.alloc() : memref<3x37x34xi8>
  linalg.copy ins(%a : memref<3x37x34xi32>) outs(%bytes : memref<3x37x34xi8>)
  linalg.batch_matmul indexing_maps = [affine_map<(b, i, j, k) -> (b, i, k)>, affine_map<(b, i, j, k) -> (b, j, k)>, affine_map<(b, i, j, k) -> (b, i, j)>]
      ins(%bytes, %bytes : memref<3x37x34xi8>, memref<3x37x34xi8>) outs(%c : memref<3x37x37xi32>)
  memref.dealloc %bytes : memref<3x37x34xi8>
  call @hash_i32(%c_all) : (memref<?xi32>) -> ()
  memref.dealloc %a_all : memref<?xi32>
  return
}

func.func private @convolution(%n: index, %h: index, %w: index, %c: index) {
  %f = arith.constant 20 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %twice = arith.muli %h, %c2 : index
  %height = arith.addi %twice, %c1 : index
  %width = arith.addi %w, %c2 : index
  %image_seed = arith.constant 133 : index
  %image_size0 = arith.muli %n, %height : index
  %image_size1 = arith.muli %image_size0, %width : index
  %image_size = arith.muli %image_size1, %c : index
  %image_all = call @data_f32(%image_size, %image_seed) : (index, index) -> memref<?xf32>
  %image = memref.expand_shape %image_all [[0, 1, 2, 3]] output_shape [%n, %height, %width, %c] : memref<?xf32> into memref<?x?x?x?xf32>
  %filter_seed = arith.constant 140 : index
  %filter_size0 = arith.muli %c3, %c2 : index
  %filter_size1 = arith.muli %filter_size0, %c : index
  %filter_size = arith.muli %filter_size1, %f : index
  %filter_all = call @data_f32(%filter_size, %filter_seed) : (index, index) -> memref<?xf32>
  %filter = memref.expand_shape %filter_all [[0, 1, 2, 3]] output_shape [3, 2, %c, 20] : memref<?xf32> into memref<3x2x?x20xf32>
  %result_seed = arith.constant 147 : index
  %result_size0 = arith.muli %n, %h : index
  %result_size1 = arith.muli %result_size0, %w : index
  %result_size = arith.muli %result_size1, %f : index
  %result_all = call @data_f32(%result_size, %result_seed) : (index, index) -> memref<?xf32>
  %result = memref.expand_shape %result_all [[0, 1, 2, 3]] output_shape [%n, %h, %w, 20] : memref<?xf32> into memref<?x?x?x20xf32>
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%image, %filter : memref<?x?x?x?xf32>, memref<3x2x?x20xf32>) outs(%result : memref<?x?x?x20xf32>)
  call @hash_f32(%result_all) : (memref<?xf32>) -> ()
  memref.dealloc %image_all : memref<?xf32>
  memref.dealloc %filter_all : memref<?xf32>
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
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c11 = arith.constant 11 : index
  %c19 = arith.constant 19 : index
  %c36 = arith.constant 36 : index
  %c67 = arith.constant 67 : index
  %c68 = arith.constant 68 : index
  %c72 = arith.constant 72 : index
  %c131 = arith.constant 131 : index
  %c8200 = arith.constant 8200 : index
  call @matmul(%c0, %c3, %c2) : (index, index, index) -> ()
  call @matmul(%c3, %c0, %c2) : (index, index, index) -> ()
  call @matmul(%c3, %c2, %c0) : (index, index, index) -> ()
  call @matmul(%c1, %c1, %c1) : (index, index, index) -> ()
  call @matmul(%c67, %c131, %c19) : (index, index, index) -> ()
  call @matmul(%c68, %c72, %c36) : (index, index, index) -> ()
  call @matmul(%c5, %c4, %c8200) : (index, index, index) -> ()
  call @batch() : () -> ()
  call @convolution(%c0, %c1, %c1, %c1) : (index, index, index, index) -> ()
  call @convolution(%c1, %c1, %c1, %c1) : (index, index, index, index) -> ()
  call @convolution(%c2, %c5, %c7, %c3) : (index, index, index, index) -> ()
  call @convolution(%c1, %c9, %c11, %c8) : (index, index, index, index) -> ()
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
