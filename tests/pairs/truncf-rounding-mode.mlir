// expect: not proved
// why: The target rounds in another direction.
func.func @src(%a: f32) -> f16 {
  %r = arith.truncf %a : f32 to f16
  return %r : f16
}
func.func @tgt(%a: f32) -> f16 {
  %r = arith.truncf %a upward : f32 to f16
  return %r : f16
}
