; expect: refuted
; why: An allocation that is never reached does not make the pair hold.
define i8 @src(i1 %c) {
  ret i8 0
}
define i8 @tgt(i1 %c) {
  %t = or i1 %c, true
  %f = freeze i1 %t
  br i1 %f, label %exit, label %rare
rare:
  %p = alloca i8, i64 -1
  br label %exit
exit:
  ret i8 1
}
