; expect: not refuted
; why: A callee that writes only `errno` leaves an escaped object on the stack alone.
declare void @keep(ptr)
declare void @f() memory(errnomem: write)
define i8 @src() {
  %p = alloca i8
  call void @keep(ptr %p)
  store i8 1, ptr %p
  call void @f()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt() {
  %p = alloca i8
  call void @keep(ptr %p)
  store i8 1, ptr %p
  call void @f()
  ret i8 1
}
