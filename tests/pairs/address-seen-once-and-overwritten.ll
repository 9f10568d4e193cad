; expect: refuted
; why: The first callee keeps the pointer for the second.
declare void @unknown()
define i8 @src(ptr %q) {
  %p = alloca i8
  store ptr %p, ptr %q
  call void @unknown()
  store ptr null, ptr %q
  store i8 1, ptr %p
  call void @unknown()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  %p = alloca i8
  store ptr %p, ptr %q
  call void @unknown()
  store ptr null, ptr %q
  store i8 1, ptr %p
  call void @unknown()
  ret i8 1
}
