// Kernels in flat form that together use each kind of construct.
module attributes {gpu.container_module} {
  gpu.module @first {
    gpu.func @sum(%in: memref<?xf32> {llvm.readonly}, %out: memref<?xf32>, %n: index)
        workgroup(%partial: memref<64xf32, #gpu.address_space<workgroup>>) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c32 = arith.constant 32 : index
      %zero = arith.constant 0.0 : f32
      %thread = gpu.thread_id x
      %size = gpu.block_dim x
      %own = scf.for %i = %thread to %n step %size iter_args(%sum = %zero) -> f32 {
        %x = memref.load %in[%i] : memref<?xf32>
        %power = math.exp %x fastmath<fast> : f32
        %next = arith.addf %sum, %power : f32
        scf.yield %next : f32
      }
      memref.store %own, %partial[%thread] : memref<64xf32, #gpu.address_space<workgroup>>
      %last = scf.while (%half = %c32) : (index) -> index {
        gpu.barrier
        %more = arith.cmpi ugt, %half, %c0 : index
        scf.condition(%more) %half : index
      } do {
      ^bb0(%half: index):
        %works = arith.cmpi ult, %thread, %half : index
        scf.if %works {
          %other = arith.addi %thread, %half : index
          %x = memref.load %partial[%other] : memref<64xf32, #gpu.address_space<workgroup>>
          %old = memref.atomic_rmw addf %x, %partial[%thread] : (f32, memref<64xf32, #gpu.address_space<workgroup>>) -> f32
        }
        %next = arith.shrui %half, %c1 : index
        scf.yield %next : index
      }
      %total = memref.load %partial[%last] : memref<64xf32, #gpu.address_space<workgroup>>
      %block = gpu.block_id x
      memref.store %total, %out[%block] : memref<?xf32>
      gpu.return
    }

    gpu.func @kernel(%data: memref<?xf32>, %lane: index, %unused: f64, %flag: i1, %half: f16) kernel
        attributes {known_block_size = array<i32: 8, 4, 2>} {
      %c4 = arith.constant 4 : index
      %id = gpu.global_id y
      %at = arith.muli %id, %c4 : index
      %four = vector.load %data[%at] {alignment = 16} : memref<?xf32>, vector<4xf32>
      %two = vector.load %data[%lane] : memref<?xf32>, vector<2xf32>
      %picked = vector.extract %two[%lane] : f32 from vector<2xf32>
      %scale = arith.extf %half : f16 to f32
      %scales = vector.broadcast %scale : f32 to vector<4xf32>
      %result = scf.if %flag -> vector<4xf32> {
        %product = vector.fma %four, %scales, %four : vector<4xf32>
        scf.yield %product : vector<4xf32>
      } else {
        %changed = vector.insert %picked, %four[2] : f32 into vector<4xf32>
        scf.yield %changed : vector<4xf32>
      }
      vector.store %result, %data[%at] {alignment = 16} : memref<?xf32>, vector<4xf32>
      gpu.return
    }
  }

  gpu.module @second {
    gpu.func @kernel(%flags: memref<?xi1>, %shorts: memref<?xi16>, %longs: memref<?xi64>, %reals: memref<?xf64>, %byte: i8)
        private(%own: memref<2xi1, #gpu.address_space<private>>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %i = gpu.grid_dim z
      %flag = memref.load %flags[%i] : memref<?xi1>
      memref.store %flag, %own[%i] : memref<2xi1, #gpu.address_space<private>>
      %short = arith.extsi %byte : i8 to i16
      %old = memref.atomic_rmw maxs %short, %shorts[%i] : (i16, memref<?xi16>) -> i16
      %long = arith.extui %old : i16 to i64
      %low, %high = arith.mulsi_extended %long, %long : i64
      %zeros = math.ctlz %high : i64
      %before = memref.atomic_rmw addi %zeros, %longs[%i] : (i64, memref<?xi64>) -> i64
      %real = memref.generic_atomic_rmw %reals[%i] : memref<?xf64> {
      ^bb0(%current: f64):
        %new = math.round %current : f64
        memref.atomic_yield %new : f64
      }
      gpu.return
    }
  }
}
