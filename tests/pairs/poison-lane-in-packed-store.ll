; expect: not proved
; why: Poison in one lane does not spoil its neighbour in the same byte.
define i4 @src(ptr %p) {
  store <2 x i4> <i4 poison, i4 1>, ptr %p
  %v = load <2 x i4>, ptr %p
  %r = extractelement <2 x i4> %v, i32 1
  ret i4 %r
}
define i4 @tgt(ptr %p) {
  store <2 x i4> <i4 poison, i4 1>, ptr %p
  ret i4 2
}
