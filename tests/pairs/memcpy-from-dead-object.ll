; expect: not proved
; why: A dead object reads as poison, and one that was never written does not.
define void @src(ptr %q) {
  %p = alloca i8
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false)
  ret void
}
define void @tgt(ptr %q) {
  %p = alloca i8
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false)
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}
