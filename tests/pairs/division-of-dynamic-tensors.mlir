// expect: not proved
// why: The target may divide by zero.
func.func @src(%a: tensor<?xi8>) {
  return
}
func.func @tgt(%a: tensor<?xi8>) {
  %r = arith.divui %a, %a : tensor<?xi8>
  return
}
