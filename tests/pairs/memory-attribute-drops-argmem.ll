; expect: not proved
; why: The target promises not to touch its argument's memory, and writes it.
define void @src(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt(ptr %p) memory(readwrite, argmem: none) {
  store i8 0, ptr %p
  ret void
}
