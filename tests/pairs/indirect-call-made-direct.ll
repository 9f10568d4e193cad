; expect: not refuted
; why: The pointer is known to be @f.
declare void @f()
define void @src() {
  %s = alloca ptr
  store ptr @f, ptr %s
  %p = load ptr, ptr %s
  call void %p()
  ret void
}
define void @tgt() {
  call void @f()
  ret void
}
