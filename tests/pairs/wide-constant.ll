; expect: refuted
; why: The two constants differ above bit 127.
define i256 @src() {
  ret i256 170141183460469231731687303715884105728
}
define i256 @tgt() {
  ret i256 -170141183460469231731687303715884105728
}
