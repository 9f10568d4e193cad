; expect: not proved
; why: A load of `i1` is defined only after a store of `i1`.
define i1 @src() {
  %p = alloca i8
  store i1 true, ptr %p
  %v = load i1, ptr %p
  ret i1 %v
}
define i1 @tgt() {
  %p = alloca i8
  store i8 3, ptr %p
  %v = load i1, ptr %p
  ret i1 %v
}
