; expect: proved
; why: the value is assumed to be below 8
define i8 @src(i8 %x) {
  %small = icmp ult i8 %x, 8
  call void @llvm.assume(i1 %small)
  %r = and i8 %x, 7
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}
