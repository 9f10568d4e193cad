; expect: proved
; why: An argument cannot point into an object that is made later.
define i8 @src(ptr %q) {
  %p = alloca i8
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr %q) {
  store i8 2, ptr %q
  ret i8 1
}
