// Copies and fills of every kind.
!rows = memref<2x2xi32, strided<[4, 1], offset: 5>>
!column = memref<3xi32, strided<[4], offset: 3>>

memref.global "private" constant @table : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>

// A window is read, and a column is filled, between which the rest stays.
func.func @gaps() -> (memref<2x2xi32>, memref<3x4xi32>) {
  %table = memref.get_global @table : memref<3x4xi32>
  %device = gpu.alloc () : memref<3x4xi32>
  gpu.memcpy %device, %table : memref<3x4xi32>, memref<3x4xi32>
  %rows = memref.subview %device[1, 1] [2, 2] [1, 1] : memref<3x4xi32> to !rows
  %window = memref.alloc() : memref<2x2xi32>
  gpu.memcpy %window, %rows : memref<2x2xi32>, !rows
  %column = memref.subview %device[0, 3] [3, 1] [1, 1] : memref<3x4xi32> to !column
  %minus = arith.constant -1 : i32
  gpu.memset %column, %minus : !column, i32
  %other = gpu.alloc () : memref<3x4xi32>
  gpu.memcpy %other, %device : memref<3x4xi32>, memref<3x4xi32>
  %all = memref.alloc() : memref<3x4xi32>
  gpu.memcpy %all, %other : memref<3x4xi32>, memref<3x4xi32>
  return %window, %all : memref<2x2xi32>, memref<3x4xi32>
}

// The two sides overlap, and then the source runs backwards.
func.func @overlap() -> memref<12xi32> {
  %table = memref.get_global @table : memref<3x4xi32>
  %flat = memref.collapse_shape %table [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %device = gpu.alloc () : memref<12xi32>
  gpu.memcpy %device, %flat : memref<12xi32>, memref<12xi32>
  %low = memref.subview %device[0] [8] [1] : memref<12xi32> to memref<8xi32, strided<[1]>>
  %high = memref.subview %device[2] [8] [1] : memref<12xi32> to memref<8xi32, strided<[1], offset: 2>>
  gpu.memcpy %high, %low : memref<8xi32, strided<[1], offset: 2>>, memref<8xi32, strided<[1]>>
  %back = memref.reinterpret_cast %device to offset: [11], sizes: [12], strides: [-1]
      : memref<12xi32> to memref<12xi32, strided<[-1], offset: 11>>
  %all = memref.alloc() : memref<12xi32>
  gpu.memcpy %all, %back : memref<12xi32>, memref<12xi32, strided<[-1], offset: 11>>
  return %all : memref<12xi32>
}

// Fills that are no whole words, with tokens that go through a loop and a call.
func.func @fills(%count: index) -> (memref<?xi8>, memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i8
  %half = arith.constant 0.5 : f64
  %start = gpu.wait async
  %bytes, %allocated = gpu.alloc async [%start] (%count) : memref<?xi8, #gpu.address_space<global>>
  %filled = scf.for %i = %c0 to %count step %c1 iter_args(%before = %allocated) -> !gpu.async.token {
    %after = gpu.memset async [%before] %bytes, %seven : memref<?xi8, #gpu.address_space<global>>, i8
    scf.yield %after : !gpu.async.token
  }
  func.call @wait(%filled) : (!gpu.async.token) -> ()
  %doubles = gpu.alloc (%count) : memref<?xf64>
  gpu.memset %doubles, %half : memref<?xf64>, f64
  %first = memref.alloc(%count) : memref<?xi8>
  %second = gpu.alloc host_shared (%count) : memref<?xf64>
  gpu.memcpy %first, %bytes : memref<?xi8>, memref<?xi8, #gpu.address_space<global>>
  gpu.memcpy %second, %doubles : memref<?xf64>, memref<?xf64>
  return %first, %second : memref<?xi8>, memref<?xf64>
}

func.func private @wait(%token: !gpu.async.token) {
  gpu.wait [%token]
  return
}

// More than goes through the staging buffer at once.
func.func @large() -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %last = arith.constant 4999999 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %from = memref.alloc() : memref<5000000xi32>
  %to = memref.alloc() : memref<5000000xi32>
  memref.store %one, %from[%c0] : memref<5000000xi32>
  memref.store %two, %from[%last] : memref<5000000xi32>
  %device = gpu.alloc () : memref<5000000xi32>
  gpu.memcpy %device, %from : memref<5000000xi32>, memref<5000000xi32>
  gpu.memcpy %to, %device : memref<5000000xi32>, memref<5000000xi32>
  %first = memref.load %to[%c0] : memref<5000000xi32>
  %second = memref.load %to[%last] : memref<5000000xi32>
  return %first, %second : i32, i32
}
