; expect: not refuted
; why: The callee does not touch the memory of a `readnone` argument.
declare void @f(ptr readnone) memory(argmem: readwrite) nounwind willreturn nofree
define void @src(ptr %p) {
  store i8 1, ptr %p
  call void @f(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @f(ptr %p)
  store i8 1, ptr %p
  ret void
}
