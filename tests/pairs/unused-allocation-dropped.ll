; expect: not refuted
; why: An allocation that `allockind` describes may be dropped if it is unused.
declare noalias ptr @make(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="mine" nounwind willreturn memory(inaccessiblemem: readwrite)
define void @src() {
  %p = call ptr @make(i64 4)
  ret void
}
define void @tgt() {
  ret void
}
