; expect: not refuted
; why: A callee that writes nothing cannot keep the pointer.
declare void @unknown()
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
define i8 @src(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  %unused = call i8 @peek(ptr %p)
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
