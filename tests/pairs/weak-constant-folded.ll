; expect: not proved
; why: A weak constant may be replaced when linking.
@a = weak constant i8 1
define i8 @src() {
  %v = load i8, ptr @a
  ret i8 %v
}
define i8 @tgt() {
  ret i8 1
}
