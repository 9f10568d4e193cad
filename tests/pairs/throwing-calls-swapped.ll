; expect: not proved
; why: Which exception is thrown depends on the order.
declare void @f() memory(none) willreturn speculatable
declare void @g() memory(none) willreturn speculatable
define void @src() {
  call void @f()
  call void @g()
  ret void
}
define void @tgt() {
  call void @g()
  call void @f()
  ret void
}
