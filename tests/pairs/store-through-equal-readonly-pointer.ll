; expect: not proved
; why: The target writes through the `readonly` argument, though the addresses are equal.
define void @src(ptr readonly dereferenceable(1) %p, ptr dereferenceable(1) %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %same, label %exit
same:
  store i8 0, ptr %q
  br label %exit
exit:
  ret void
}
define void @tgt(ptr readonly dereferenceable(1) %p, ptr dereferenceable(1) %q) {
  %c = icmp eq ptr %p, %q
  br i1 %c, label %same, label %exit
same:
  store i8 0, ptr %p
  br label %exit
exit:
  ret void
}
