// to[i] += from[i] * factor + shift
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%from: memref<?xf32>, %to: memref<?xf32>, %factor: f32, %shift: i8) kernel {
      %i = gpu.global_id x
      %x = memref.load %from[%i] : memref<?xf32>
      %old = memref.load %to[%i] : memref<?xf32>
      %scaled = arith.mulf %x, %factor : f32
      %term = arith.sitofp %shift : i8 to f32
      %shifted = arith.addf %scaled, %term : f32
      %new = arith.addf %old, %shifted : f32
      memref.store %new, %to[%i] : memref<?xf32>
      gpu.return
    }
  }

  memref.global "private" constant @numbers : memref<6xf32> = dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]>

  func.func @main(%blocks: index, %threads: index, %factor: f32, %shift: i8) -> memref<6xf32> {
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %hundred = arith.constant 100.0 : f32
    %numbers = memref.get_global @numbers : memref<6xf32>
    %from = gpu.alloc (%c6) : memref<?xf32>
    %to = gpu.alloc (%c6) : memref<?xf32>
    gpu.memcpy %from, %numbers : memref<?xf32>, memref<6xf32>
    gpu.memset %to, %hundred : memref<?xf32>, f32
    gpu.launch_func @kernels::@scale blocks in (%blocks, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%from : memref<?xf32>, %to : memref<?xf32>, %factor : f32, %shift : i8)
    %result = memref.alloc() : memref<6xf32>
    gpu.memcpy %result, %to : memref<6xf32>, memref<?xf32>
    gpu.dealloc %from : memref<?xf32>
    gpu.dealloc %to : memref<?xf32>
    return %result : memref<6xf32>
  }
}
