// max(a b + c, 0) / 2 - a, which is to become one kernel. egret-gpu-check knows the formula, and puts in its
// own inputs where these are uploaded: one store each is enough for that.
!floats = tensor<67108864xf32>
!buffer = memref<67108864xf32>

func.func @main() -> f32 {
  %a_buffer = memref.alloc() : !buffer
  %b_buffer = memref.alloc() : !buffer
  %c_buffer = memref.alloc() : !buffer
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  memref.store %one, %a_buffer[%c0] : !buffer
  memref.store %one, %b_buffer[%c0] : !buffer
  memref.store %one, %c_buffer[%c0] : !buffer
  %a = bufferization.to_tensor %a_buffer restrict : !buffer to !floats
  %b = bufferization.to_tensor %b_buffer restrict : !buffer to !floats
  %c = bufferization.to_tensor %c_buffer restrict : !buffer to !floats
  %zeros = arith.constant dense<0.0> : !floats
  %halves = arith.constant dense<0.5> : !floats
  %empty = tensor.empty() : !floats
  %product = linalg.mul ins(%a, %b : !floats, !floats) outs(%empty : !floats) -> !floats
  %sum = linalg.add ins(%product, %c : !floats, !floats) outs(%empty : !floats) -> !floats
  %positive = linalg.max ins(%sum, %zeros : !floats, !floats) outs(%empty : !floats) -> !floats
  %half = linalg.mul ins(%positive, %halves : !floats, !floats) outs(%empty : !floats) -> !floats
  %result = linalg.sub ins(%half, %a : !floats, !floats) outs(%empty : !floats) -> !floats
  %first = func.call @first(%result) : (!floats) -> f32
  return %first : f32
}

// In a function of its own, so that the whole result is needed.
func.func @first(%result: !floats) -> f32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %result[%c0] : !floats
  return %first : f32
}
