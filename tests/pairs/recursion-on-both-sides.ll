; expect: not refuted
; why: Each side calls itself in the same way.
define void @src(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @src(i1 false)
  ret void
b:
  ret void
}
define void @tgt(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @tgt(i1 false)
  ret void
b:
  ret void
}
