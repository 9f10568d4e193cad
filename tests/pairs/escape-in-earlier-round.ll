; expect: refuted
; why: The object escaped in an earlier round, so the first call may write it.
declare i1 @f()
declare void @keep(ptr)
declare void @show(i8)
define void @src() {
entry:
  %p = alloca i8
  br label %loop
loop:
  store i8 1, ptr %p
  %c = call i1 @f()
  %v = load i8, ptr %p
  call void @show(i8 %v)
  call void @keep(ptr %p)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt() {
entry:
  %p = alloca i8
  br label %loop
loop:
  store i8 1, ptr %p
  %c = call i1 @f()
  call void @show(i8 1)
  call void @keep(ptr %p)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
