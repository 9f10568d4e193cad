; expect: not proved
; why: The target's object is dead from the second round on.
declare i1 @f()
define void @src() {
entry:
  %p = alloca i8
  br label %loop
loop:
  store i8 poison, ptr %p
  %c = call i1 @f()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt() {
entry:
  %p = alloca i8
  call void @llvm.lifetime.start.p0(ptr %p)
  br label %loop
loop:
  store i8 poison, ptr %p
  call void @llvm.lifetime.end.p0(ptr %p)
  %c = call i1 @f()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
