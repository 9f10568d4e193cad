// expect: proved
// why: a shift by one doubles
// says: by induction
func.func @src(%n: index, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%sum = %x) -> (i32) {
    %next = arith.addi %sum, %sum : i32
    scf.yield %next : i32
  }
  return %r : i32
}
func.func @tgt(%n: index, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%sum = %x) -> (i32) {
    %c = arith.constant 1 : i32
    %next = arith.shli %sum, %c : i32
    scf.yield %next : i32
  }
  return %r : i32
}
