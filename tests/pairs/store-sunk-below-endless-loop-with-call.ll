; expect: refuted
; why: The callee sees the global on each round.
@g = global i8 0
declare void @f() memory(read, inaccessiblemem: readwrite)
define void @src(i1 %c) {
entry:
  store i8 1, ptr @g
  br label %loop
loop:
  call void @f()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt(i1 %c) {
entry:
  br label %loop
loop:
  call void @f()
  br i1 %c, label %loop, label %exit
exit:
  store i8 1, ptr @g
  ret void
}
