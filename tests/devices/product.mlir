// A product of two 4 x 4 matrices, with a kernel that the mock of CUDA knows.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @product(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %zero = arith.constant 0.0 : f32
      %i = gpu.block_id x
      %j = gpu.thread_id x
      %row = arith.muli %i, %c4 : index
      %sum = scf.for %k = %c0 to %c4 step %c1 iter_args(%before = %zero) -> f32 {
        %skipped = arith.muli %k, %c4 : index
        %left = arith.addi %row, %k : index
        %right = arith.addi %skipped, %j : index
        %x = memref.load %a[%left] : memref<?xf32>
        %y = memref.load %b[%right] : memref<?xf32>
        %after = math.fma %x, %y, %before : f32
        scf.yield %after : f32
      }
      %at = arith.addi %row, %j : index
      memref.store %sum, %c[%at] : memref<?xf32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %host = memref.alloc(%c16) : memref<?xf32>
    %a = gpu.alloc (%c16) : memref<?xf32>
    %b = gpu.alloc (%c16) : memref<?xf32>
    %c = gpu.alloc (%c16) : memref<?xf32>
    gpu.memcpy %a, %host : memref<?xf32>, memref<?xf32>
    gpu.memcpy %b, %host : memref<?xf32>, memref<?xf32>
    gpu.launch_func @kernels::@product blocks in (%c4, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%a : memref<?xf32>, %b : memref<?xf32>, %c : memref<?xf32>)
    gpu.memcpy %host, %c : memref<?xf32>, memref<?xf32>
    return
  }
}
