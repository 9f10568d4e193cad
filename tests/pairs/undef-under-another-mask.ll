; expect: not proved
; why: With %x zero the source gives 0, and the target any value.
define i8 @src(i8 %x, i8 noundef %y) {
  %a = and i8 undef, %x
  %r = xor i8 %a, %a
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 noundef %y) {
  %a = and i8 undef, %y
  %r = xor i8 %a, %a
  ret i8 %r
}
