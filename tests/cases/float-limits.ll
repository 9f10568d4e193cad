; RUN: egret opt %s

; CHECK-LABEL: @a_trivial_comparison_is_folded
; CHECK-NEXT: ret i1 true
define i1 @a_trivial_comparison_is_folded(float %x, float %y) {
  %r = fcmp nnan true float %x, %y
  ret i1 %r
}

; CHECK-LABEL: @its_flags_keep_it_apart
; CHECK: %r = fcmp true float
; CHECK: ret i1 %r
define i1 @its_flags_keep_it_apart(float %x, float %y, ptr %p) "denormal-fp-math"="preserve-sign" {
  %a = fcmp nnan true float %x, %y
  %r = fcmp true float %x, %y
  store i1 %a, ptr %p
  ret i1 %r
}

; CHECK-LABEL: @factors_meet
; CHECK-NEXT: fmul fast half %x, 0xH4500
define half @factors_meet(half %x) {
  %a = fmul fast half %x, 2.0
  %b = fmul fast half %x, 3.0
  %r = fadd fast half %a, %b
  ret half %r
}

; CHECK-LABEL: @factors_would_overflow
; CHECK: fadd fast half
define half @factors_would_overflow(half %x) {
  %a = fmul fast half %x, 40000.0
  %b = fmul fast half %x, 48000.0
  %r = fadd fast half %a, %b
  ret half %r
}

; CHECK-LABEL: @divisors_would_overflow
; CHECK-COUNT-2: fdiv fast half
define half @divisors_would_overflow(half %x) {
  %a = fdiv fast half %x, 32768.0
  %r = fdiv fast half %a, 32768.0
  ret half %r
}
