!shared = memref<32xf32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @empty {}
  gpu.binary @compiled [#gpu.object<#nvvm.target, "code">]
  gpu.module @kernels <#gpu.select_object<1>> [#nvvm.target<chip = "sm_90">] attributes {a.note} {
    gpu.func @all(%x: f32, %in: memref<?xf32> {llvm.readonly})
        workgroup(%tile: !shared {llvm.align = 16}, %other: memref<2xi8, 3>)
        private(%own: memref<1xf32, #gpu.address_space<private>>)
        kernel attributes {known_block_size = array<i32: 1, 2, 3>, note} {
      %0 = gpu.thread_id x upper_bound 32
      %1 = gpu.block_id y
      %2 = gpu.block_dim z {note}
      %3 = gpu.grid_dim x
      %4 = gpu.global_id y
      %5 = gpu.cluster_id x
      %6 = gpu.cluster_dim x
      %7 = gpu.cluster_dim_blocks x
      %8 = gpu.cluster_block_id x
      %9 = gpu.lane_id upper_bound 32
      %10 = gpu.subgroup_id : index
      %11 = gpu.num_subgroups upper_bound 4 : index
      %12 = gpu.subgroup_size : index
      %one = arith.constant 1 : i32
      %13 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %14 = gpu.all_reduce %x {
      ^bb0(%a: f32, %b: f32):
        gpu.yield %a : f32
      } : (f32) -> f32
      %15 = gpu.subgroup_reduce maximumf %x cluster(size = 4, stride = 2) : (f32) -> f32
      %16 = gpu.subgroup_reduce xor %one uniform cluster(size = 4) : (i32) -> i32
      %17:2 = gpu.shuffle down %x, %one, %one : f32
      %18:2 = gpu.rotate %x, 1, 16 : f32
      %19 = gpu.subgroup_broadcast %x, first_active_lane : f32
      %20 = gpu.subgroup_broadcast %x, specific_lane %one : f32
      %21 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "%f %d\n", %x, %one : f32, i32
      gpu.printf "nothing"
      gpu.barrier
      gpu.return
    }
    gpu.func @same(%x: f32) -> f32 {
      gpu.return %x : f32
    }
    gpu.func @idle() kernel {
      gpu.return
    }
  }

  func.func @host(%n: index, %m: memref<?xf32>, %f: f32, %i: i32, %any: memref<*xf32>, %stream: !llvm.ptr) {
    %t0 = gpu.wait async
    %t1 = gpu.launch async [%t0] clusters(%cx, %cy, %cz) in (%c0 = %n, %c1 = %n, %c2 = %n)
        blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
        threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
        dynamic_shared_memory_size %i module(@a) function(@b)
        workgroup(%tile: !shared) private(%own: memref<3xf32, 5>) {
      "t.effect"(%cx, %c1, %bx, %gy, %tz, %sx) : (index, index, index, index, index, index) -> ()
      %row = arith.muli %tx, %n : index
      affine.for %k = 0 to %row {
        affine.store %f, %tile[%k + symbol(%ty)] : !shared
      }
      gpu.terminator
    } {note}
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
        threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
      cf.br ^end
    ^end:
      gpu.terminator
    }
    %t2 = gpu.launch_func async [%t1] @kernels::@all clusters in (%n, %n, %n) blocks in (%n, %n, %n)
        threads in (%n, %n, %n) dynamic_shared_memory_size %i args(%f : f32, %m : memref<?xf32>)
    gpu.launch_func <%stream : !llvm.ptr> @kernels::@idle blocks in (%i, %i, %i) threads in (%i, %i, %i) : i32 {note}
    gpu.launch_func [%t0, %t1] @compiled::@any blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    %device, %t3 = gpu.alloc async [%t2] (%n) : memref<?xf32>
    %both = gpu.alloc host_shared () : memref<3xf32>
    %moved = gpu.alloc ()[%n] : memref<3xf32, strided<[1], offset: ?>>
    gpu.memcpy %device, %both : memref<?xf32>, memref<3xf32>
    %t4 = gpu.memset async %device, %f : memref<?xf32>, f32
    gpu.dealloc [%t4] %device : memref<?xf32>
    gpu.wait [%t4]
    gpu.wait
    gpu.host_register %any : memref<*xf32>
    gpu.host_unregister %any : memref<*xf32>
    gpu.set_default_device %i
    return
  }
}
