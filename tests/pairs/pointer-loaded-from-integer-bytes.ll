; expect: not proved
; why: A pointer that is read from the bytes of an exposed address can be used.
@g = global i8 0
define i8 @src() {
  %u = alloca i64
  store i64 ptrtoint (ptr @g to i64), ptr %u
  %p = load ptr, ptr %u
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt() {
  ret i8 2
}
