func.func @main(%n: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %out = memref.alloc() : memref<1xi64>
  gpu.launch blocks(%i, %j, %k) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%bx = %c1, %by = %c1, %bz = %c1) {
    %zero = arith.constant 0 : i64
    %one = arith.constant 1 : i64
    %total = scf.for %at = %zero to %n step %one iter_args(%sum = %zero) -> i64 : i64 {
      %next = arith.addi %sum, %at : i64
      scf.yield %next : i64
    }
    memref.store %total, %out[%c0] : memref<1xi64>
    gpu.terminator
  }
  %result = memref.load %out[%c0] : memref<1xi64>
  return %result : i64
}
