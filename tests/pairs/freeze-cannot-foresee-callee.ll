; expect: not proved
; why: With a callee that adds one, no frozen value makes the source undefined.
declare i8 @g(i8)
define i8 @src() {
  %f = freeze i8 poison
  %r = call i8 @g(i8 %f) nounwind willreturn
  %d = sub i8 %r, %f
  %q = udiv i8 1, %d
  ret i8 %q
}
define i8 @tgt() {
  ret i8 42
}
