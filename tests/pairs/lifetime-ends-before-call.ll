; expect: not proved
; why: The callee may write to the object, which is dead in the target.
declare void @fill(ptr)
define void @src() {
  %p = alloca i8
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @fill(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}
define void @tgt() {
  %p = alloca i8
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @fill(ptr %p)
  ret void
}
