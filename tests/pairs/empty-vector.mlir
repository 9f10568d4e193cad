// expect: proved
// why: A tensor without elements has no lanes.
func.func @src(%a: tensor<0xi8>, %c: i1) -> tensor<0xi8> {
  %z = arith.constant dense<> : tensor<0xi8>
  %r = arith.addi %a, %z : tensor<0xi8>
  %s = arith.select %c, %r, %a : tensor<0xi8>
  return %s : tensor<0xi8>
}
func.func @tgt(%a: tensor<0xi8>, %c: i1) -> tensor<0xi8> {
  return %a : tensor<0xi8>
}
