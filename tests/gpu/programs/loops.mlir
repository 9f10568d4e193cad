// Parallel loops with steps, a call and a reduction, and affine loops without dependences.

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

func.func private @loops(%m: index, %n: index) {
  %a_seed = arith.constant 161 : index
  %a_size = arith.muli %m, %n : index
  %a_all = call @data_i32(%a_size, %a_seed) : (index, index) -> memref<?xi32>
  %a = memref.expand_shape %a_all [[0, 1]] output_shape [%m, %n] : memref<?xi32> into memref<?x?xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %start = arith.constant 17 : i32
  scf.forall (%i, %j) = (0, 1) to (%m, %n) step (1, 2) {
    %x = memref.load %a[%i, %j] : memref<?x?xi32>
    %y = func.call @weigh(%x, %i) : (i32, index) -> i32
    memref.store %y, %a[%i, %j] : memref<?x?xi32>
  }
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i, %j] : memref<?x?xi32>
      %y = arith.addi %x, %start : i32
      affine.store %y, %a[%i, %j] : memref<?x?xi32>
    }
  }
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c2, %c1) init (%start) -> i32 {
    %x = memref.load %a[%i, %j] : memref<?x?xi32>
    scf.reduce(%x : i32) {
    ^bb0(%left: i32, %right: i32):
      %both = arith.addi %left, %right : i32
      scf.reduce.return %both : i32
    }
  }
  vector.print %sum : i32
  call @hash_i32(%a_all) : (memref<?xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c203 = arith.constant 203 : index
  %c301 = arith.constant 301 : index
  call @loops(%c0, %c3) : (index, index) -> ()
  call @loops(%c1, %c1) : (index, index) -> ()
  call @loops(%c7, %c9) : (index, index) -> ()
  call @loops(%c301, %c203) : (index, index) -> ()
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
