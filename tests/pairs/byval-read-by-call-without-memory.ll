; expect: not proved
; why: A `byval` argument is copied at the call, whatever the callee reads.
declare i8 @f(ptr byval(i8)) memory(none) nounwind willreturn
define i8 @src() {
  %p = alloca i8
  store i8 1, ptr %p
  %r = call i8 @f(ptr byval(i8) %p)
  store i8 2, ptr %p
  %s = call i8 @f(ptr byval(i8) %p)
  %d = sub i8 %r, %s
  ret i8 %d
}
define i8 @tgt() {
  ret i8 0
}
