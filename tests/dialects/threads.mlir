// Blocks of 5 x 7 x 2 threads, so the last subgroup is not full. Each row of the result is one op's.
func.func private @turn(%x: i64, %tile: memref<70xi64, #gpu.address_space<workgroup>>, %rank: index) -> i64 {
  %last = arith.constant 69 : index
  memref.store %x, %tile[%rank] : memref<70xi64, #gpu.address_space<workgroup>>
  gpu.barrier
  %other = arith.subi %last, %rank : index
  %y = memref.load %tile[%other] : memref<70xi64, #gpu.address_space<workgroup>>
  gpu.barrier
  return %y : i64
}

func.func private @printMemrefI64(memref<*xi64>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %none = arith.constant -1 : i64
  %zero = arith.constant 0 : i64
  %start = gpu.wait async
  %out, %ready = gpu.alloc async [%start] () : memref<10x140xi64>
  gpu.memset [%ready] %out, %zero : memref<10x140xi64>, i64
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c2, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c7, %sz = %c2)
      workgroup(%tile: memref<70xi64, #gpu.address_space<workgroup>>)
      private(%own: memref<3xi64, #gpu.address_space<private>>) {
    %rank = affine.apply affine_map<(x, y, z) -> (x + y * 5 + z * 35)>(%tx, %ty, %tz)
    %at = affine.apply affine_map<(rank, block) -> (rank + block * 70)>(%rank, %by)
    %x = arith.index_cast %at : index to i64
    %sum = gpu.all_reduce add %x {} : (i64) -> i64
    affine.store %sum, %out[0, %at] : memref<10x140xi64>
    %most = gpu.all_reduce %x {
    ^bb0(%a: i64, %b: i64):
      %c = arith.maxsi %a, %b : i64
      gpu.yield %c : i64
    } : (i64) -> i64
    affine.store %most, %out[1, %at] : memref<10x140xi64>
    %turned = scf.for %i = %c0 to %c3 step %c1 iter_args(%y = %x) -> i64 {
      %z = func.call @turn(%y, %tile, %rank) : (i64, memref<70xi64, #gpu.address_space<workgroup>>, index) -> i64
      scf.yield %z : i64
    }
    affine.store %turned, %out[2, %at] : memref<10x140xi64>
    %of_subgroup = gpu.subgroup_reduce add %x : (i64) -> i64
    affine.store %of_subgroup, %out[3, %at] : memref<10x140xi64>
    %of_cluster = gpu.subgroup_reduce maxui %x cluster(size = 4, stride = 2) : (i64) -> i64
    affine.store %of_cluster, %out[4, %at] : memref<10x140xi64>
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %next, %has_next = gpu.shuffle down %x, %one, %four : i64
    %shuffled = arith.select %has_next, %next, %none : i64
    affine.store %shuffled, %out[5, %at] : memref<10x140xi64>
    %around, %is_in_ring = gpu.rotate %x, 3, 4 : i64
    %rotated = arith.select %is_in_ring, %around, %none : i64
    affine.store %rotated, %out[6, %at] : memref<10x140xi64>
    %fifth = gpu.subgroup_broadcast %x, specific_lane %four : i64
    affine.store %fifth, %out[7, %at] : memref<10x140xi64>
    %slot = arith.remui %rank, %c3 : index
    %subgroup = gpu.subgroup_id : index
    %number = arith.index_cast %subgroup : index to i64
    memref.store %number, %own[%slot] : memref<3xi64, #gpu.address_space<private>>
    gpu.barrier
    %kept = memref.load %own[%slot] : memref<3xi64, #gpu.address_space<private>>
    affine.store %kept, %out[8, %at] : memref<10x140xi64>
    %c9 = arith.constant 9 : index
    %old = memref.atomic_rmw addi %x, %out[%c9, %c0] : (i64, memref<10x140xi64>) -> i64
    gpu.terminator
  }
  %result = memref.alloc() : memref<10x140xi64>
  gpu.memcpy %result, %out : memref<10x140xi64>, memref<10x140xi64>
  gpu.dealloc %out : memref<10x140xi64>
  %any = memref.cast %result : memref<10x140xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  memref.dealloc %result : memref<10x140xi64>
  return
}
