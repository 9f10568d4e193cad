; expect: refuted
; why: A phi that refines a poison phi is not thereby equal to another that does.
define i8 @src(i8 %n) {
entry:
  br label %loop
loop:
  %a = phi i8 [ 0, %entry ], [ %a1, %loop ]
  %b = phi i8 [ poison, %entry ], [ %a1, %loop ]
  %a1 = add i8 %a, 1
  %c = icmp ult i8 %a1, %n
  br i1 %c, label %loop, label %exit
exit:
  ret i8 %a
}
define i8 @tgt(i8 %n) {
entry:
  br label %loop
loop:
  %a = phi i8 [ 5, %entry ], [ %a1, %loop ]
  %a1 = add i8 %a, 1
  %c = icmp ult i8 %a1, %n
  br i1 %c, label %loop, label %exit
exit:
  ret i8 %a
}
