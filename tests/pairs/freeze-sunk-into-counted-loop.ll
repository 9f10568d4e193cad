; expect: refuted
; why: Each of the two rounds may freeze to another value.
declare void @f(i8)
define void @src(i8 %x) {
entry:
  %v = freeze i8 %x
  br label %loop
loop:
  %c = phi i1 [ true, %entry ], [ false, %loop ]
  call void @f(i8 %v)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt(i8 %x) {
entry:
  br label %loop
loop:
  %c = phi i1 [ true, %entry ], [ false, %loop ]
  %v = freeze i8 %x
  call void @f(i8 %v)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
