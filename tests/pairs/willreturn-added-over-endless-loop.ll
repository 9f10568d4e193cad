; expect: not proved
; why: The loop never ends for a true argument, which `willreturn` makes undefined.
define void @src(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt(i1 %c) willreturn {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
