; expect: proved
; why: the high halves' product is shifted out
define i64 @src(i64 %x, i64 %y) {
  %xl = and i64 %x, 4294967295
  %yl = and i64 %y, 4294967295
  %xh = lshr i64 %x, 32
  %yh = lshr i64 %y, 32
  %a = mul i64 %xh, %yl
  %b = mul i64 %xl, %yh
  %c = add i64 %a, %b
  %high = shl i64 %c, 32
  %low = mul i64 %xl, %yl
  %r = add i64 %high, %low
  ret i64 %r
}
define i64 @tgt(i64 %x, i64 %y) {
  %r = mul i64 %x, %y
  ret i64 %r
}
