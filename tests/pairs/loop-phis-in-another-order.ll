; expect: proved
; why: the phis have other names and places, so the first guess at them is wrong
; says: by induction
define i32 @src(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %term = mul i32 %i, 3
  %total = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}
define i32 @tgt(i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %total, %loop ]
  %b = phi i32 [ 0, %entry ], [ %next, %loop ]
  %term = mul i32 %b, 3
  %total = add i32 %a, %term
  %next = add i32 %b, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}
