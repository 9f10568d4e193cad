; expect: not refuted
; why: Two `unnamed_addr` constants with the same contents may be one.
@a = private unnamed_addr constant i8 1
@b = private unnamed_addr constant i8 1
declare void @f(ptr)
define void @src() {
  call void @f(ptr @a)
  call void @f(ptr @b)
  ret void
}
define void @tgt() {
  call void @f(ptr @a)
  call void @f(ptr @a)
  ret void
}
