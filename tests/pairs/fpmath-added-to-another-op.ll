; expect: not proved
; why: Only the unused division of the source may be inexact.
define float @src(float %x, float %y) {
  %unused = fdiv float %y, %x, !fpmath !0
  %r = fdiv float %x, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !0
  ret float %r
}
!0 = !{float 2.5}
