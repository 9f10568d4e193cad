; expect: proved
; why: the second byte in memory is bits 8 to 15
define i8 @src(i32 %x) {
  %p = alloca i32
  store i32 %x, ptr %p
  %q = getelementptr inbounds i8, ptr %p, i64 1
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt(i32 %x) {
  %high = lshr i32 %x, 8
  %v = trunc i32 %high to i8
  ret i8 %v
}
