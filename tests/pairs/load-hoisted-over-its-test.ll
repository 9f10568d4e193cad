; expect: refuted
; why: the pointer need not be readable where the source does not read it
; says: undefined behaviour: 
define i32 @src(ptr %p, i1 %c) {
entry:
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}
define i32 @tgt(ptr %p, i1 %c) {
  %v = load i32, ptr %p
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
