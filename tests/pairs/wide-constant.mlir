// expect: not proved
// why: The two constants differ above bit 127.
func.func @src() -> i256 {
  %r = arith.constant 170141183460469231731687303715884105728 : i256
  return %r : i256
}
func.func @tgt() -> i256 {
  %r = arith.constant -170141183460469231731687303715884105728 : i256
  return %r : i256
}
