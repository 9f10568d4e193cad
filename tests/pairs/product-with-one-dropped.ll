; expect: proved
; why: a product may pass a NaN on unchanged
define float @src(float %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @tgt(float %x) {
  ret float %x
}
