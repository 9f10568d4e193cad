; expect: not refuted
; why: Two live objects that were both read share no address.
define i1 @src(ptr %pp, ptr %q) {
  %p = load ptr, ptr %pp
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  %c = icmp eq ptr %p, %q
  %w = icmp eq i8 %v, 2
  %r = xor i1 %c, %w
  ret i1 %r
}
define i1 @tgt(ptr %pp, ptr %q) {
  %p = load ptr, ptr %pp
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i1 false
}
