gpu.func @f() { gpu.return } // error: must be directly inside `gpu.module`

gpu.module @m {
  gpu.func @f(%x: f32) -> f32 kernel { gpu.return %x : f32 } // error: can have no results
}

gpu.module @m {
  gpu.func @f() workgroup(%b: memref<2xf32, #gpu.address_space<private>>) { gpu.return } // error: in workgroup memory
}

gpu.module @m {
  gpu.func @f() private(%b: f32) { gpu.return } // error: needs ranked memrefs
}

gpu.module @m {
  gpu.func @f() attributes {known_block_size = array<i32: 1>} { gpu.return } // error: three sizes
}

gpu.module @m {
  gpu.func @f() -> f32 {
    gpu.return // error: needs operands of type (f32)
  }
}

func.func @f(%n: index) {
  gpu.launch blocks(%a, %b) in (%c = %n, %d = %n) { gpu.terminator } // error: each of three axes
  return
}

func.func @f(%n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) // error: or in `gpu.terminator`
      threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) { gpu.yield }
  return
}

func.func @f(%n: index) {
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({ // error: an argument for each
  ^bb0(%only: index):
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  return
}

func.func @f(%n: index) {
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) // error: gpu.container_module
  return
}

module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k() { gpu.return } }
  func.func @f(%n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) // error: which is no kernel
    return
  }
}

module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } }
  func.func @f(%n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index) // error: of type (f32)
    return
  }
}

func.func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  gpu.memcpy %a, %b : memref<2xf32>, memref<3xf32> // error: of one shape
  return
}

func.func @f(%a: memref<2xf32>, %x: i32) {
  gpu.memset %a, %x : memref<2xf32>, i32 // error: needs `f32` as its `value`
  return
}

%0 = gpu.alloc () : memref<?xf32> // error: needs 1 dynamic sizes

%0 = gpu.thread_id w // error: expected one of x, y, z

%0 = gpu.dynamic_shared_memory : memref<?xi8> // error: needs the type

func.func @f(%x: f32) {
  %0 = gpu.all_reduce xor %x {} : (f32) -> f32 // error: cannot reduce `f32` by `xor`
  return
}

func.func @f(%x: f32) {
  %0 = gpu.all_reduce %x {} : (f32) -> f32 // error: either a named op or a body
  return
}

func.func @f(%x: f32) {
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32 // error: a power of two
  return
}

func.func @f(%x: f32) {
  %0:2 = gpu.rotate %x, 4, 4 : f32 // error: below its width
  return
}
