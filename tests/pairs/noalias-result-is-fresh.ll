; expect: not refuted
; why: A `noalias` result is apart from the argument.
declare noalias ptr @make()
define i8 @src(ptr %q) {
  %p = call ptr @make()
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  %p = call ptr @make()
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}
