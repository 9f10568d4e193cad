; expect: not proved
; why: Memory that was never written is not well defined.
define void @src() {
  %p = alloca i8
  %a = load i8, ptr %p
  ret void
}
define void @tgt() {
  %p = alloca i8
  %a = load i8, ptr %p, !noundef !0
  ret void
}
!0 = !{}
