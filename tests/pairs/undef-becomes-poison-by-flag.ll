; expect: not proved
; why: The flag makes poison of some of the values of `undef`.
define i8 @src() {
  %a = add i8 undef, 1
  ret i8 %a
}
define i8 @tgt() {
  %a = add nuw i8 undef, 1
  ret i8 %a
}
