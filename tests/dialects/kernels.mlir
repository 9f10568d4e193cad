// Two kernels of one name, with each kind of argument and memory.
gpu.module @first {
  memref.global "private" constant @table : memref<2xf32> = dense<[1.5, 2.5]>
  gpu.func @"my.kernel"(%in: memref<?xf32> {llvm.readonly}, %out: memref<?xf32>, %n: index, %flag: i1, %half: f16)
      workgroup(%tile: memref<256xf32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.global_id x
    %thread = gpu.thread_id x
    %four = vector.load %in[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
    vector.store %four, %tile[%thread] {alignment = 16} : memref<256xf32, #gpu.address_space<workgroup>>, vector<4xf32>
    gpu.barrier
    %x = memref.load %tile[%n] : memref<256xf32, #gpu.address_space<workgroup>>
    %table = memref.get_global @table : memref<2xf32>
    %factor = memref.load %table[%n] : memref<2xf32>
    %bent = math.tanh %half : f16
    %wide = arith.extf %bent : f16 to f32
    %product = arith.mulf %x, %factor : f32
    %sum = arith.addf %product, %wide : f32
    cf.assert %flag, "the flag is set"
    %old = memref.atomic_rmw addf %sum, %out[%i] : (f32, memref<?xf32>) -> f32
    gpu.return
  }
}

gpu.module @second {
  gpu.func @"my.kernel"(%data: memref<?xf64>, %counts: memref<?xindex>, %small: i8) kernel {
    %zero = arith.constant 0 : index
    %i = gpu.global_id y
    %blocks = gpu.grid_dim z
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %shared = memref.view %bytes[%zero][] : memref<?xi8, #gpu.address_space<workgroup>>
        to memref<8xf64, #gpu.address_space<workgroup>>
    %x = memref.load %data[%i] : memref<?xf64>
    %y = math.sin %x : f64
    %z = arith.remf %y, %x : f64
    memref.store %z, %shared[%i] : memref<8xf64, #gpu.address_space<workgroup>>
    gpu.barrier
    %w = memref.load %shared[%blocks] : memref<8xf64, #gpu.address_space<workgroup>>
    memref.store %w, %data[%i] : memref<?xf64>
    memref.store %blocks, %counts[%i] : memref<?xindex>
    gpu.return
  }
}
