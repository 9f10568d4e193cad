; expect: unknown
; why: it is not exact, but the flags allow it
; says: `reassoc`
define float @src(float %x) {
  %a = fadd fast float %x, 1.0
  %r = fadd fast float %a, 2.0
  ret float %r
}
define float @tgt(float %x) {
  %r = fadd fast float %x, 3.0
  ret float %r
}
