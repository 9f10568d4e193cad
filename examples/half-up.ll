; Half of n, rounded up, as people write it when n + 1 might overflow.
define i32 @src(i32 %n) {
  %low = and i32 %n, 1
  %down = lshr i32 %n, 1
  %up = add i32 %down, %low
  ret i32 %up
}

; What is left when the smaller half is taken away.
define i32 @tgt(i32 %n) {
  %down = lshr i32 %n, 1
  %up = sub i32 %n, %down
  ret i32 %up
}
