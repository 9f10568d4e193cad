; expect: not proved
; why: `noundef` is added to a value that comes from `undef`.
define i8 @src() {
  %a = add i8 undef, 1
  ret i8 %a
}
define noundef i8 @tgt() {
  %a = add i8 undef, 1
  ret i8 %a
}
