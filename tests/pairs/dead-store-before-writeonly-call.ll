; expect: not refuted
; why: The callee only writes, and the store is overwritten later.
declare void @f() memory(write) nounwind willreturn nofree
define void @src(ptr %p) {
  store i8 1, ptr %p
  call void @f()
  store i8 2, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  call void @f()
  store i8 2, ptr %p
  ret void
}
