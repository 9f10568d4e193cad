; expect: not proved
; why: An internal function is not the library's, whatever its name.
define internal i32 @abs(i32 %x) {
  ret i32 7
}
define i32 @src() {
  %r = call i32 @abs(i32 -1)
  ret i32 %r
}
define i32 @tgt() {
  ret i32 1
}
