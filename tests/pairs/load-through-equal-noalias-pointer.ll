; expect: not proved
; why: The target reaches the `noalias` object through another pointer.
define i8 @src(ptr noalias %p, ptr dereferenceable(1) %q) {
  store i8 1, ptr %p
  %c = icmp eq ptr %p, %q
  br i1 %c, label %same, label %exit
same:
  %v = load i8, ptr %p
  ret i8 %v
exit:
  ret i8 0
}
define i8 @tgt(ptr noalias %p, ptr dereferenceable(1) %q) {
  store i8 1, ptr %p
  %c = icmp eq ptr %p, %q
  br i1 %c, label %same, label %exit
same:
  %v = load i8, ptr %q
  ret i8 %v
exit:
  ret i8 0
}
