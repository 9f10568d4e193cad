; expect: proved
; why: four equal bytes are one word
define void @src(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret void
}
define void @tgt(ptr %p) {
  store i32 16843009, ptr %p, align 1
  ret void
}
