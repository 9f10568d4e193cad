; expect: not proved
; why: A byte that `initializes` covers reads as poison until it is written through that argument.
define i8 @src(ptr initializes((0, 1)) %p) {
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt(ptr initializes((0, 1)) %p) {
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 1
  %f = freeze i1 %c
  br i1 %f, label %exit, label %write
write:
  store i8 1, ptr %p
  br label %exit
exit:
  ret i8 1
}
