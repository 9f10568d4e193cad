; expect: not refuted
; why: An object that was passed without capture is not seen by a later callee.
declare void @use(ptr captures(none))
declare void @f()
define void @src() {
  %p = alloca i8
  store i8 0, ptr %p
  call void @use(ptr %p)
  store i8 1, ptr %p
  call void @f()
  ret void
}
define void @tgt() {
  %p = alloca i8
  store i8 0, ptr %p
  call void @use(ptr %p)
  call void @f()
  ret void
}
