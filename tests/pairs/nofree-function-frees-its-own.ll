; expect: not proved
; why: A `nofree` function may free what it has allocated itself.
declare ptr @malloc(i64)
declare void @free(ptr)
define void @src() nofree {
  %p = call ptr @malloc(i64 1)
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret void
}
define void @tgt() nofree {
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret void
}
