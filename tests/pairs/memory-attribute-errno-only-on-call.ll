; expect: not proved
; why: The target promises that the callee touches no visible memory but `errno`.
declare void @f()
define void @src() {
  call void @f()
  ret void
}
define void @tgt() {
  call void @f() memory(errnomem: readwrite, inaccessiblemem: readwrite)
  ret void
}
