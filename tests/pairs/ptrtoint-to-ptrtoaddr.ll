; expect: not proved
; why: `ptrtoaddr` does not let the callee reach the object.
declare void @f(i64)
define void @src() {
  %p = alloca i8
  %i = ptrtoint ptr %p to i64
  call void @f(i64 %i)
  ret void
}
define void @tgt() {
  %p = alloca i8
  %i = ptrtoaddr ptr %p to i64
  call void @f(i64 %i)
  ret void
}
