; expect: refuted
; why: Undefined behaviour after the loop does not excuse a round that never gets there.
declare void @f(i8)
define void @src(i1 %c) {
entry:
  br label %loop
loop:
  call void @f(i8 0)
  br i1 %c, label %loop, label %exit
exit:
  unreachable
}
define void @tgt(i1 %c) {
entry:
  br label %loop
loop:
  call void @f(i8 1)
  br i1 %c, label %loop, label %exit
exit:
  unreachable
}
