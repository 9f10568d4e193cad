// Each thread fills a row of 8: loops that differ between threads, arrays, vectors, and a buffer under two names.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @rows(%out: memref<?xi32>, %again: memref<?xi32>, %flag: i1, %byte: i8, %half: f16, %real: f64)
        workgroup(%odd: memref<6xi1, #gpu.address_space<workgroup>>)
        private(%own: memref<2xi16, #gpu.address_space<private>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %three = arith.constant 3 : i32
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %width = gpu.block_dim x
      %above = arith.muli %y, %width : index
      %thread = arith.addi %above, %x : index
      %id = arith.index_cast %thread : index to i32
      %row = arith.muli %thread, %c8 : index

      // The carried values swap in each iteration.
      %a, %b = scf.for %i = %c0 to %thread step %c1 iter_args(%p = %zero, %q = %one) -> (i32, i32) {
        %sum = arith.addi %p, %q : i32
        scf.yield %q, %sum : i32, i32
      }
      %first = arith.addi %id, %three : i32
      %steps = scf.while (%n = %first, %count = %zero) : (i32, i32) -> i32 {
        %more = arith.cmpi ult, %count, %n : i32
        %next = arith.addi %count, %one : i32
        scf.condition(%more) %next : i32
      } do {
      ^bb0(%count: i32):
        %is_odd = arith.trunci %count : i32 to i1
        %n = scf.if %is_odd -> i32 {
          scf.yield %first : i32
        } else {
          %less = arith.subi %first, %b : i32
          %bounded = arith.maxsi %less, %zero : i32
          scf.yield %bounded : i32
        }
        scf.yield %n, %count : i32, i32
      }
      %low = arith.constant 120 : i8
      %stride = arith.constant 7 : i8
      %laps = scf.for unsigned %i = %low to %byte step %stride iter_args(%count = %zero) -> i32 : i8 {
        %next = arith.addi %count, %one : i32
        scf.yield %next : i32
      }
      %front = vector.from_elements %a, %b, %steps, %laps : vector<4xi32>
      vector.store %front, %out[%row] {alignment = 16} : memref<?xi32>, vector<4xi32>

      %parity = arith.trunci %b : i32 to i1
      memref.store %parity, %odd[%thread] : memref<6xi1, #gpu.address_space<workgroup>>
      gpu.barrier
      %c5 = arith.constant 5 : index
      %mirror = arith.subi %c5, %thread : index
      %theirs = memref.load %odd[%mirror] : memref<6xi1, #gpu.address_space<workgroup>>
      %picks = arith.andi %theirs, %flag : i1
      %slot = arith.index_castui %picks : i1 to index
      %from_half = arith.fptosi %half : f16 to i16
      %from_real = arith.fptosi %real : f64 to i16
      %shorts = vector.from_elements %from_half, %from_real : vector<2xi16>
      vector.store %shorts, %own[%c0] : memref<2xi16, #gpu.address_space<private>>, vector<2xi16>
      %short = memref.load %own[%slot] : memref<2xi16, #gpu.address_space<private>>
      %picked = arith.extsi %short : i16 to i32

      %their_row = arith.muli %mirror, %c8 : index
      %seen = vector.load %again[%their_row] {alignment = 8} : memref<?xi32>, vector<4xi32>
      %threes = vector.broadcast %three : i32 to vector<4xi32>
      %scaled = arith.muli %seen, %threes : vector<4xi32>
      %lane = arith.remui %thread, %c4 : index
      %back = vector.insert %picked, %scaled[%lane] : i32 into vector<4xi32>
      %middle = arith.addi %row, %c4 : index
      vector.store %back, %out[%middle] : memref<?xi32>, vector<4xi32>
      gpu.return
    }
  }

  func.func @fill(%out: memref<?xi32>, %width: index, %height: index) attributes {no_inline} {
    %c1 = arith.constant 1 : index
    %flag = arith.constant true
    %byte = arith.constant 200 : i8
    %half = arith.constant -37.5 : f16
    %real = arith.constant 1234.5 : f64
    gpu.launch_func @kernels::@rows blocks in (%c1, %c1, %c1) threads in (%width, %height, %c1)
        args(%out : memref<?xi32>, %out : memref<?xi32>, %flag : i1, %byte : i8, %half : f16, %real : f64)
    return
  }

  func.func @main() -> tensor<48xi32> {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %out = memref.alloc() : memref<48xi32>
    %flat = memref.cast %out : memref<48xi32> to memref<?xi32>
    call @fill(%flat, %c3, %c2) : (memref<?xi32>, index, index) -> ()
    %all = bufferization.to_tensor %out restrict : memref<48xi32> to tensor<48xi32>
    return %all : tensor<48xi32>
  }
}
