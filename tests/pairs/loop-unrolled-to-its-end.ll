; expect: proved
; why: the source goes round four times
; says: unrolled to their ends
define i32 @src(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %term = add i32 %i, %n
  %total = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}
define i32 @tgt(i32 %n) {
  %four = shl i32 %n, 2
  %r = add i32 %four, 6
  ret i32 %r
}
