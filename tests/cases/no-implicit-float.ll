; RUN: egret opt %s

; A target without floats compiles `fcmp uno` to a call of this very function.
; CHECK-LABEL: @__unordsf2(
; CHECK-NOT: fcmp
; CHECK-NOT: fabs
; CHECK: ret
define i1 @__unordsf2(float %x) noimplicitfloat {
  %bits = bitcast float %x to i32
  %size = and i32 %bits, 2147483647
  %r = icmp ugt i32 %size, 2139095040
  ret i1 %r
}

; CHECK-LABEL: @with_floats(
; CHECK-NEXT: fcmp uno
define i1 @with_floats(float %x) {
  %bits = bitcast float %x to i32
  %size = and i32 %bits, 2147483647
  %r = icmp ugt i32 %size, 2139095040
  ret i1 %r
}
