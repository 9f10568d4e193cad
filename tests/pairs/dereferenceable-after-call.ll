; expect: not refuted
; why: A `nofree` argument that is dereferenceable stays so across a call.
declare void @f()
define void @src(ptr noalias nofree dereferenceable(1) %p) {
  call void @f()
  ret void
}
define void @tgt(ptr noalias nofree dereferenceable(1) %p) {
  call void @f()
  %v = load i8, ptr %p
  ret void
}
