; expect: proved
; why: Values without lanes can be loaded, stored, selected and frozen.
define {} @src(ptr %p, i1 %c, [0 x i8] %z) {
  %v = load {}, ptr %p
  store [0 x i8] %z, ptr %p
  %s = select i1 %c, {} %v, {} zeroinitializer
  %f = freeze {} %s
  ret {} %f
}
define {} @tgt(ptr %p, i1 %c, [0 x i8] %z) {
  ret {} zeroinitializer
}
