; RUN: egret opt %s

; A target without a square root compiles `llvm.sqrt.f32` to a call of this very function.
; CHECK-LABEL: @sqrtf(
; CHECK: call double @llvm.sqrt.f64
define float @sqrtf(float %x) {
  %wide = fpext float %x to double
  %root = call double @llvm.sqrt.f64(double %wide)
  %r = fptrunc double %root to float
  ret float %r
}

; CHECK-LABEL: @fmodf(
; CHECK: frem double
define float @fmodf(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %rest = frem double %a, %b
  %r = fptrunc double %rest to float
  ret float %r
}

; C's `sqrt` returns a double, so this is another function.
; CHECK-LABEL: @sqrt(
; CHECK-NEXT: call float @llvm.sqrt.f32
define float @sqrt(float %x) {
  %wide = fpext float %x to double
  %root = call double @llvm.sqrt.f64(double %wide)
  %r = fptrunc double %root to float
  ret float %r
}
