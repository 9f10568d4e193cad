; expect: not refuted
; why: The callee writes only an object that nobody reads.
declare void @f(ptr captures(none)) memory(argmem: write) nounwind willreturn
define void @src() {
  %p = alloca i8
  call void @f(ptr %p)
  ret void
}
define void @tgt() {
  ret void
}
