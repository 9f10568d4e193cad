; expect: not refuted
; why: The only pointer to the object is in another that no callee can reach.
declare void @unknown()
define i8 @src(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @unknown()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  call void @unknown()
  ret i8 1
}
