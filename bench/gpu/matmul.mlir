// a b. egret-gpu-check puts in its own inputs where these are uploaded: one store each is enough for that.
!matrix = tensor<4096x4096xf32>
!buffer = memref<4096x4096xf32>

func.func @main() -> f32 {
  %a_buffer = memref.alloc() : !buffer
  %b_buffer = memref.alloc() : !buffer
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  memref.store %one, %a_buffer[%c0, %c0] : !buffer
  memref.store %one, %b_buffer[%c0, %c0] : !buffer
  %a = bufferization.to_tensor %a_buffer restrict : !buffer to !matrix
  %b = bufferization.to_tensor %b_buffer restrict : !buffer to !matrix
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %result = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %first = func.call @first(%result) : (!matrix) -> f32
  return %first : f32
}

// In a function of its own, so that the whole result is needed.
func.func @first(%result: !matrix) -> f32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %result[%c0, %c0] : !matrix
  return %first : f32
}
