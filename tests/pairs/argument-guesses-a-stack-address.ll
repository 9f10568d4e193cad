; expect: not refuted
; why: The source may put its object where the argument does not point.
define i8 @src(ptr %q) {
  %p = alloca i8
  %same = icmp eq ptr %p, %q
  %v = zext i1 %same to i8
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  ret i8 0
}
