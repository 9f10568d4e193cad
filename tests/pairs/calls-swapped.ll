; expect: refuted
; why: the order of calls can be seen
; says: the source calls @f, and the target @g
define void @src() {
  call void @f()
  call void @g()
  ret void
}
define void @tgt() {
  call void @g()
  call void @f()
  ret void
}
declare void @f()
declare void @g()
