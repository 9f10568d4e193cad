; expect: not proved
; why: Two reads of memory that was never written may differ.
define i8 @src() {
  ret i8 0
}
define i8 @tgt() {
  %p = alloca i8
  %a = load i8, ptr %p
  %b = load i8, ptr %p
  %r = sub i8 %a, %b
  ret i8 %r
}
