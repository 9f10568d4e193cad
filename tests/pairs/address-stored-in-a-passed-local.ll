; expect: refuted
; why: The callee finds the pointer through two others.
declare void @take(ptr)
define i8 @src(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  %box = alloca ptr
  %outer = alloca ptr
  store ptr %p, ptr %box
  store ptr %box, ptr %outer
  call void @take(ptr %outer)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  %box = alloca ptr
  %outer = alloca ptr
  store ptr %p, ptr %box
  store ptr %box, ptr %outer
  call void @take(ptr %outer)
  ret i8 1
}
