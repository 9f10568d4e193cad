; expect: refuted
; why: An object without `lifetime.start` is alive from the beginning.
define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  %v = load i8, ptr %p
  call void @llvm.lifetime.end.p0(ptr %p)
  ret i8 %v
}
define i8 @tgt() {
  ret i8 2
}
