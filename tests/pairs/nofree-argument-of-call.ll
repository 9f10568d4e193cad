; expect: not refuted
; why: The callee does not free its argument.
declare void @f(ptr nofree) memory(argmem: readwrite)
define void @src(ptr %p) {
  %v = load i8, ptr %p
  call void @f(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @f(ptr %p)
  %v = load i8, ptr %p
  ret void
}
