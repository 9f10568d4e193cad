; expect: refuted
; why: Each round may freeze to another value.
declare void @f(i8)
define void @src(i8 %x, i1 %c) {
entry:
  %v = freeze i8 %x
  br label %loop
loop:
  call void @f(i8 %v)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt(i8 %x, i1 %c) {
entry:
  br label %loop
loop:
  %v = freeze i8 %x
  call void @f(i8 %v)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
