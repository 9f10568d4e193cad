; expect: not proved
; why: The load may come after a round that freed the object.
declare i1 @f()
define void @src(ptr %p) {
entry:
  %v = load i8, ptr %p
  br label %loop
loop:
  %c = call i1 @f()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt(ptr %p) {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p
  %c = call i1 @f()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
