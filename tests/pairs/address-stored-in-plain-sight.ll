; expect: refuted
; why: The callee finds the pointer, and writes through it.
declare void @unknown()
define i8 @src(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  store ptr %p, ptr %q
  call void @unknown()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  store ptr %p, ptr %q
  call void @unknown()
  ret i8 1
}
