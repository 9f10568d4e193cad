; RUN: egret opt %s --no-default-rules --rules %S/floats.rules

; CHECK-LABEL: @one_half(
; CHECK-NEXT: ret half %x
define half @one_half(half %x) {
  %r = fmul half 1.0, %x
  ret half %r
}

; CHECK-LABEL: @one_bfloat(
; CHECK-NEXT: ret bfloat %x
define bfloat @one_bfloat(bfloat %x) {
  %r = fmul bfloat 1.0, %x
  ret bfloat %r
}

; CHECK-LABEL: @one_double(
; CHECK-NEXT: ret double %x
define double @one_double(double %x) {
  %r = fmul double 1.0, %x
  ret double %r
}

; CHECK-LABEL: @one_fp128(
; CHECK-NEXT: ret fp128 %x
define fp128 @one_fp128(fp128 %x) {
  %r = fmul fp128 0xL00000000000000003FFF000000000000, %x
  ret fp128 %r
}

; CHECK-LABEL: @one_vector(
; CHECK-NEXT: ret <2 x float> %x
define <2 x float> @one_vector(<2 x float> %x) {
  %r = fmul <2 x float> splat (float 1.0), %x
  ret <2 x float> %r
}

; CHECK-LABEL: @flag_required(
; CHECK-NEXT: %b = fadd float %x, 0.0
; CHECK-NEXT: %c = fadd nsz float %b, -0.0
define float @flag_required(float %x, float %y, ptr %p) {
  %a = fadd nsz float %x, 0.0
  %b = fadd float %a, 0.0
  %c = fadd nsz float %b, -0.0
  ret float %c
}

; CHECK-LABEL: @flag_passed_on(
; CHECK-NEXT: %r = fmul nnan float %x, 5.0
define float @flag_passed_on(float %x, float %y, ptr %p) {
  %r = fdiv nnan ninf float %x, 2.0
  ret float %r
}

; CHECK-LABEL: @wide_constant(
; CHECK-NEXT: fmul fp128 %x, 0xL00000000000000003FFE000000000000
define fp128 @wide_constant(fp128 %x) {
  %r = fdiv fp128 %x, 0xL00000000000000004000000000000000
  ret fp128 %r
}

; CHECK-LABEL: @intrinsic(
; CHECK-NEXT: call contract float @llvm.fma.f32(float %x, float %y, float %x)
define float @intrinsic(float %x, float %y, ptr %p) {
  %r = call contract afn float @llvm.fmuladd.f32(float %x, float %y, float %x)
  ret float %r
}

; CHECK-LABEL: @annotated_call(
; CHECK-NEXT: fmul float %x, %y
; CHECK-NEXT: call float @llvm.fabs
define float @annotated_call(float %x, float %y) {
  %m = fmul float %x, %y
  %n = fneg float %m
  %r = call noundef float @llvm.fabs.f32(float %n)
  ret float %r
}

; CHECK-LABEL: @comparison(
; CHECK-NEXT: fcmp ogt double %x, -3.0
define i1 @comparison(double %x) {
  %n = fneg double %x
  %r = fcmp ogt double 3.0, %n
  ret i1 %r
}

; CHECK-LABEL: @a_choice_of_its_own(
; CHECK-NEXT: %r = fmul float %x, -3.0
; CHECK-NEXT: ret
define float @a_choice_of_its_own(float %x, float %y, ptr %p) {
  %m = fmul float %x, 3.0
  %r = fneg float %m
  ret float %r
}

; CHECK-LABEL: @a_shared_choice(
; CHECK: fneg float %m
define float @a_shared_choice(float %x, float %y, ptr %p) {
  %m = fmul float %x, 3.0
  store float %m, ptr %p
  %n = fneg float %m
  %a = call float @llvm.fabs.f32(float %n)
  ret float %a
}

; CHECK-LABEL: @shared_through_a_plain_op(
; CHECK: @llvm.fabs.f32(float %n)
define float @shared_through_a_plain_op(float %x, float %y, ptr %p) {
  %m = fmul float %x, %y
  %n = fneg float %m
  store float %n, ptr %p
  %a = call float @llvm.fabs.f32(float %n)
  ret float %a
}

; CHECK-LABEL: @shared_without_a_choice(
; CHECK: ret float %x
define float @shared_without_a_choice(float %x, float %y, ptr %p) {
  %n = fneg float %x
  store float %n, ptr %p
  %r = fneg float %n
  ret float %r
}

; CHECK-LABEL: @shared_with_a_flag(
; CHECK: ret float %r
define float @shared_with_a_flag(float %x, float %y, ptr %p) {
  %n = fneg nsz float %x
  store float %n, ptr %p
  %r = fneg float %n
  ret float %r
}

; CHECK-LABEL: @one_instruction_for_two_terms(
; CHECK: @llvm.copysign
define float @one_instruction_for_two_terms(float %x, float %y, ptr %p) {
  %m = fmul float %x, %y
  %r = call float @llvm.copysign.f32(float %m, float %m)
  ret float %r
}

; CHECK-LABEL: @a_choice_outside_the_loop(
; CHECK: fneg float %m
define void @a_choice_outside_the_loop(float %x, ptr %p) {
  %m = fmul float %x, 3.0
  br label %loop
loop:
  %r = fneg float %m
  store volatile float %r, ptr %p
  br label %loop
}

; CHECK-LABEL: @never_merged_across_flags(
; CHECK-NEXT: %a = fadd nnan
; CHECK-NEXT: %b = fadd float
; CHECK-NEXT: fsub float %a, %b
; CHECK-NEXT: fsub float %s, %b
define float @never_merged_across_flags(float %x, float %y, ptr %p) {
  %a = fadd nnan float %x, %y
  %b = fadd float %x, %y
  %c = fadd float %y, %x
  %s = fsub float %a, %b
  %r = fsub float %s, %c
  ret float %r
}

; CHECK-LABEL: @still_opaque_to_other_rules(
; CHECK-NEXT: ret float %x
define float @still_opaque_to_other_rules(i1 %c, float %x) {
  %r = select i1 %c, float %x, float %x
  ret float %r
}

; CHECK-LABEL: @flushing(
; CHECK-NEXT: fmul
define float @flushing(float %x, float %y, ptr %p) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}

; CHECK-LABEL: @not_flushing(
; CHECK-NEXT: ret float %x
define float @not_flushing(float %x, float %y, ptr %p) "denormal-fp-math"="ieee,ieee" {
  %r = fmul float %x, 1.0
  ret float %r
}

; CHECK-LABEL: @strict(
; CHECK-NEXT: fmul
define float @strict(float %x, float %y, ptr %p) strictfp {
  %r = fmul float %x, 1.0
  ret float %r
}

; CHECK-LABEL: @from_undef(
; CHECK: fmul
define float @from_undef(float %x, float %y, ptr %p) {
  %u = fadd float %x, undef
  %r = fmul float %u, 1.0
  ret float %r
}

; CHECK-LABEL: @less_accurate(
; CHECK-NEXT: fdiv
define float @less_accurate(float %x, float %y, ptr %p) {
  %r = fdiv float %x, 2.0, !fpmath !0
  ret float %r
}

!0 = !{float 2.5}
