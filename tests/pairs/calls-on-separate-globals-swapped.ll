; expect: not refuted
; why: Each callee touches only its own argument, and returns.
@a = global i8 0
@b = global i8 0
declare void @f(ptr) memory(argmem: readwrite) nounwind willreturn
define void @src() {
  call void @f(ptr @a)
  call void @f(ptr @b)
  ret void
}
define void @tgt() {
  call void @f(ptr @b)
  call void @f(ptr @a)
  ret void
}
