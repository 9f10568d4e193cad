define i32 @f(i32 %x) {
  %product = mul i32 %x, 17
  ret i32 %product
}
