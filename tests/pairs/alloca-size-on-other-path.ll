; expect: refuted
; why: An allocation that is not reached says nothing about its size.
declare void @use(ptr)
define i8 @src(i64 %n) {
  %c = icmp slt i64 %n, 0
  br i1 %c, label %bad, label %good
good:
  %p = alloca i8, i64 %n
  call void @use(ptr %p)
  ret i8 0
bad:
  ret i8 1
}
define i8 @tgt(i64 %n) {
  %c = icmp slt i64 %n, 0
  br i1 %c, label %bad, label %good
good:
  %p = alloca i8, i64 %n
  call void @use(ptr %p)
  ret i8 0
bad:
  ret i8 2
}
