; expect: not proved
; why: An allocation in the target does not limit the arguments.
define i1 @src(i64 %n) {
  %c = icmp slt i64 %n, 0
  ret i1 %c
}
define i1 @tgt(i64 %n) {
  %p = alloca i8, i64 %n
  ret i1 false
}
