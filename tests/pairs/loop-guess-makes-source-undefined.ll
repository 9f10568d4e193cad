; expect: refuted
; why: Two phis that start apart may not be taken for one, though the source would then divide by zero.
define i8 @src(i1 %c) {
entry:
  br label %loop
loop:
  %a = phi i8 [ 0, %entry ], [ %a1, %loop ]
  %b = phi i8 [ 1, %entry ], [ %b1, %loop ]
  %d = sub i8 %b, %a
  %q = udiv i8 7, %d
  %a1 = add i8 %a, 1
  %b1 = add i8 %b, 1
  br i1 %c, label %loop, label %exit
exit:
  ret i8 %q
}
define i8 @tgt(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %more
more:
  br label %exit
exit:
  ret i8 42
}
