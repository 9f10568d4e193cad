; RUN: egret opt %s

declare void @use(i8)
declare void @use_float(float)
declare void @use_vector(<2 x i8>)

; CHECK-LABEL: @flags_carry_over
; CHECK-NEXT: %r = shl nuw nsw i8 %x, 2
define i8 @flags_carry_over(i8 %x) {
  %r = mul nuw nsw i8 %x, 4
  ret i8 %r
}

; CHECK-LABEL: @merging_intersects_flags
; CHECK-NEXT: %a = add nuw i8 %x, %y
; CHECK: ret i8 %a
define i8 @merging_intersects_flags(i8 %x, i8 %y) {
  %a = add nuw nsw i8 %x, %y
  call void @use(i8 %a)
  %b = add nuw i8 %y, %x
  ret i8 %b
}

; CHECK-LABEL: @an_intrinsics_argument_is_a_flag
; CHECK-NEXT: %a = call i8 @llvm.cttz.i8(i8 %x, i1 false)
; CHECK: ret i8 %a
define i8 @an_intrinsics_argument_is_a_flag(i8 %x) {
  %a = call i8 @llvm.cttz.i8(i8 %x, i1 true)
  call void @use(i8 %a)
  %b = call i8 @llvm.cttz.i8(i8 %x, i1 false)
  ret i8 %b
}

; CHECK-LABEL: @an_annotated_call_stands_only_for_itself
; CHECK: %b = call i8 @llvm.umin.i8
; CHECK-NEXT: ret i8 %b
define i8 @an_annotated_call_stands_only_for_itself(i8 %x, i8 %y) {
  %a = call range(i8 0, 8) i8 @llvm.umin.i8(i8 %x, i8 %y)
  call void @use(i8 %a)
  %b = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  ret i8 %b
}

; CHECK-LABEL: @fast_math_never_spreads
; CHECK: %b = fmul float
; CHECK-NEXT: ret float %b
define float @fast_math_never_spreads(float %x) {
  %a = fmul nnan float %x, %x
  call void @use_float(float %a)
  %b = fmul float %x, %x
  ret float %b
}

; CHECK-LABEL: @a_poison_lane_reads_as_the_splat
; CHECK-NEXT: ret <2 x i8> %x
define <2 x i8> @a_poison_lane_reads_as_the_splat(<2 x i8> %x) {
  %a = add <2 x i8> %x, <i8 5, i8 poison>
  %b = sub <2 x i8> %a, splat (i8 5)
  ret <2 x i8> %b
}

; CHECK-LABEL: @a_splat_gains_no_poison_lane
; CHECK: %b = mul <2 x i8> %x, splat (i8 5)
define <2 x i8> @a_splat_gains_no_poison_lane(<2 x i8> %x) {
  %a = mul <2 x i8> %x, <i8 5, i8 poison>
  call void @use_vector(<2 x i8> %a)
  %b = mul <2 x i8> %x, splat (i8 5)
  ret <2 x i8> %b
}

; The two uses of %u may differ, so the difference need not be 0, nor the sum even.
; CHECK-LABEL: @undef_is_not_looked_through
; CHECK: %r = add i8 %u, %u
; CHECK-NEXT: and i8 %r, 1
define i8 @undef_is_not_looked_through(i8 %x, i1 %c) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %u = phi i8 [ undef, %entry ], [ %x, %set ]
  %r = add i8 %u, %u
  %low = and i8 %r, 1
  ret i8 %low
}

; CHECK-LABEL: @a_check_that_cannot_fail
; CHECK-NEXT: ret i1 false
define i1 @a_check_that_cannot_fail(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %pair = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}

; CHECK-LABEL: @wide_constants
; CHECK-NEXT: %b = xor i128 %x, -18446744073709551616
define i128 @wide_constants(i128 %x) {
  %a = xor i128 %x, -1
  %b = xor i128 %a, 18446744073709551615
  ret i128 %b
}

; No rule is proved at this width.
; CHECK-LABEL: @outside_every_proof
; CHECK-NEXT: xor i177 %x, %x
define i177 @outside_every_proof(i177 %x) {
  %r = xor i177 %x, %x
  ret i177 %r
}

; CHECK-LABEL: @new_intrinsics
; CHECK-NEXT: %r = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)
define i8 @new_intrinsics(i32 %x, i32 %y) {
  %above = icmp sgt i32 %x, %y
  %below = icmp slt i32 %x, %y
  %a = zext i1 %above to i8
  %b = zext i1 %below to i8
  %r = sub i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @undef_passes_through_any_instruction
; CHECK: %r = shl i16 %w, 1
define i16 @undef_passes_through_any_instruction(i1 %c, ptr %out) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %u = phi nsz half [ undef, %entry ], [ 1.0, %set ]
  %w = bitcast half %u to i16
  %twice = add i16 %w, %w
  store i16 %twice, ptr %out
  %r = shl i16 %w, 1
  ret i16 %r
}

; This module has no layout, so the field's offset is not known yet.
; CHECK-LABEL: @no_layout_no_offsets
; CHECK-COUNT-2: getelementptr
define ptr @no_layout_no_offsets(ptr %p) {
  %field = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1
  %high = getelementptr i8, ptr %field, i64 4
  ret ptr %high
}
