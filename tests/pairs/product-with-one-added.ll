; expect: refuted
; why: a product may change the sign of a NaN
; says: nan
define float @src(float %x) {
  ret float %x
}
define float @tgt(float %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
