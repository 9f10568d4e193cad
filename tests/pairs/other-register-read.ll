; expect: not proved
; why: The metadata argument names the register.
define i64 @src() {
  %v = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %v
}
define i64 @tgt() {
  %v = call i64 @llvm.read_register.i64(metadata !1)
  ret i64 %v
}
!0 = !{!"sp"}
!1 = !{!"fp"}
