; expect: refuted
; why: The bound 2^127 is positive at 256 bits.
define i1 @src(i256 range(i256 0, 170141183460469231731687303715884105727) %x) {
  %c = icmp eq i256 %x, 170141183460469231731687303715884105728
  ret i1 %c
}
define i1 @tgt(i256 range(i256 0, 170141183460469231731687303715884105727) %x) {
  ret i1 true
}
