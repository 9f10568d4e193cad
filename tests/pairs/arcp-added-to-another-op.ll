; expect: not proved
; why: A flag on one op of the source does not allow it on another.
define half @src(half %x, half %y) {
  %unused = fdiv arcp half %y, %x
  %r = fdiv half %x, 3.0
  ret half %r
}
define half @tgt(half %x, half %y) {
  %r = fdiv arcp half %x, 3.0
  ret half %r
}
