; expect: not proved
; why: `stackrestore` frees what was allocated since the `stacksave`.
define i8 @src(i8 %x) {
  %s = call ptr @llvm.stacksave.p0()
  br label %next
next:
  %p = alloca i8
  store i8 %x, ptr %p
  %v = load i8, ptr %p
  call void @llvm.stackrestore.p0(ptr %s)
  ret i8 %v
}
define i8 @tgt(i8 %x) {
  %s = call ptr @llvm.stacksave.p0()
  br label %next
next:
  %p = alloca i8
  store i8 %x, ptr %p
  call void @llvm.stackrestore.p0(ptr %s)
  %v = load i8, ptr %p
  ret i8 %v
}
