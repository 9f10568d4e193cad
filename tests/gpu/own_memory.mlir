// Launches that use dynamic workgroup memory in both its spellings, and transfers.

!shared = memref<8xi32, #gpu.address_space<workgroup>>
memref.global "private" @unsized : memref<0xi32, 3>

func.func @main() -> tensor<3x8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %bytes = arith.constant 40 : i32
  %out = memref.alloc() : memref<3x8xi32>
  gpu.launch blocks(%i, %j, %k) in (%gi = %c1, %gj = %c1, %gk = %c1) threads(%x, %y, %z) in (%sx = %c8, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes {
    %own = arith.index_cast %x : index to i32
    %other = arith.subi %c7, %x : index
    %all = memref.get_global @unsized : memref<0xi32, 3>
    %row = memref.reinterpret_cast %all to offset: [0], sizes: [8], strides: [1] : memref<0xi32, 3> to memref<8xi32, 3>
    memref.store %own, %row[%x] : memref<8xi32, 3>
    gpu.barrier
    %found = memref.load %row[%other] : memref<8xi32, 3>
    memref.store %found, %out[%c0, %x] : memref<3x8xi32>
    gpu.terminator
  }
  // The views are two elements apart.
  gpu.launch blocks(%i, %j, %k) in (%gi = %c1, %gj = %c1, %gk = %c1) threads(%x, %y, %z) in (%sx = %c8, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes {
    %own = arith.index_cast %x : index to i32
    %all = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %row = memref.view %all[%c8][] : memref<?xi8, #gpu.address_space<workgroup>> to !shared
    %longer = memref.view %all[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<10xi32, #gpu.address_space<workgroup>>
    memref.store %own, %row[%x] : !shared
    gpu.barrier
    %other = affine.apply affine_map<(x) -> (9 - x)>(%x)
    %found = memref.load %longer[%other] : memref<10xi32, #gpu.address_space<workgroup>>
    memref.store %found, %out[%c1, %x] : memref<3x8xi32>
    gpu.terminator
  }
  // Transfers that run past the end of a row, in blocks that are out of order.
  gpu.launch blocks(%i, %j, %k) in (%gi = %c1, %gj = %c1, %gk = %c1) threads(%x, %y, %z) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    cf.br ^first
  ^second:
    %padding = arith.constant -1 : i32
    %from = affine.apply affine_map<(x) -> (x * 4 + 2)>(%x)
    %to = affine.apply affine_map<(x) -> (5 - x * 5)>(%x)
    %lanes = vector.transfer_read %out[%c0, %from], %padding : memref<3x8xi32>, vector<5xi32>
    vector.transfer_write %lanes, %last[%to] : vector<5xi32>, memref<8xi32, strided<[1], offset: 16>>
    gpu.terminator
  ^first:
    %last = memref.subview %out[2, 0] [1, 8] [1, 1] : memref<3x8xi32> to memref<8xi32, strided<[1], offset: 16>>
    %is_inside = arith.cmpi ult, %x, %c2 : index
    cf.cond_br %is_inside, ^second, ^idle
  ^idle:
    gpu.terminator
  }
  %result = bufferization.to_tensor %out restrict : memref<3x8xi32> to tensor<3x8xi32>
  return %result : tensor<3x8xi32>
}
