; expect: not proved
; why: The flag makes a NaN poison at any float type.
define x86_fp80 @src(x86_fp80 %x) {
entry:
  br label %next
next:
  %r = phi x86_fp80 [ %x, %entry ]
  ret x86_fp80 %r
}
define x86_fp80 @tgt(x86_fp80 %x) {
entry:
  br label %next
next:
  %r = phi nnan x86_fp80 [ %x, %entry ]
  ret x86_fp80 %r
}
