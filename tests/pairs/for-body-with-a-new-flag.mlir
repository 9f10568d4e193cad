// expect: refuted
// why: doubling can overflow
// says: poison in the target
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
    %next = arith.addi %sum, %sum overflow<nsw> : i32
    scf.yield %next : i32
  }
  return %r : i32
}
