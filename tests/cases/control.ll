; RUN: egret opt %s

target triple = "x86_64-unknown-linux-gnu"

declare void @unknown()
declare void @show(i32)
declare i32 @may_throw()
declare i32 @personality(...)

; CHECK-LABEL: @an_op_on_constants
; CHECK: %r = phi i32 [ 30, %entry ], [ 50, %then ]
; CHECK-NEXT: ret
define i32 @an_op_on_constants(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 3, %entry ], [ 5, %then ]
  %r = mul i32 %p, 10
  ret i32 %r
}

; CHECK-LABEL: @a_division_stays_below_a_call
; CHECK: call void @unknown
; CHECK-NEXT: udiv
define i32 @a_division_stays_below_a_call(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 8, %entry ], [ %x, %then ]
  %q = phi i32 [ 2, %entry ], [ %y, %then ]
  call void @unknown()
  %r = udiv i32 %p, %q
  ret i32 %r
}

; CHECK-LABEL: @sunk_ops_keep_what_all_promise
; CHECK: phi ptr [ %p, %then ], [ %q, %else ]
; CHECK-NEXT: load i32, ptr %{{.*}}, align 2, !noundef !{{[0-9]+$}}
; CHECK-NEXT: add nsw i32
define i32 @sunk_ops_keep_what_all_promise(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %then, label %else
then:
  %a = load i32, ptr %p, align 4, !range !{i32 -9, i32 9}, !noundef !{}
  %x = add nuw nsw i32 %a, 1
  br label %join
else:
  %b = load i32, ptr %q, align 2, !noundef !{}
  %y = add nsw i32 1, %b
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ %y, %else ]
  ret i32 %r
}

; CHECK-LABEL: @no_load_sinks_past_a_write
; CHECK-COUNT-2: load
define i32 @no_load_sinks_past_a_write(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %then, label %else
then:
  %a = load i32, ptr %p
  call void @unknown()
  br label %join
else:
  %b = load i32, ptr %q
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}

; CHECK-LABEL: @stores_meet
; CHECK-NOT: store
; CHECK: phi i32
; CHECK-NEXT: store i32
define void @stores_meet(i8 %x, ptr %p) {
  switch i8 %x, label %other [ i8 0, label %zero i8 1, label %one ]
zero:
  store i32 7, ptr %p
  br label %join
one:
  store i32 8, ptr %p
  br label %join
other:
  store i32 9, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @a_flag_repeats_the_branch
; CHECK-NOT: phi
; CHECK: br i1 %c, label %no, label %yes, !prof ![[SWAPPED:[0-9]+]]
define void @a_flag_repeats_the_branch(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @unknown()
  br label %join
join:
  %flag = phi i32 [ 0, %entry ], [ 1, %then ]
  %clear = icmp eq i32 %flag, 0
  br i1 %clear, label %yes, label %no, !prof !{!"branch_weights", i32 1, i32 99}
yes:
  call void @show(i32 1)
  ret void
no:
  ret void
}

; CHECK-LABEL: @a_switch_on_a_sum
; CHECK-NEXT: switch i8 %x, label %other [
; CHECK-NEXT: i8 -3, label %zero
define i32 @a_switch_on_a_sum(i8 %x) {
  %sum = add i8 %x, 3
  %wide = zext i8 %sum to i32
  switch i32 %wide, label %other [ i32 0, label %zero ]
zero:
  ret i32 4
other:
  ret i32 5
}

; CHECK-LABEL: @code_that_never_runs
; CHECK-NOT: @unknown
; CHECK: ret i32 %x
define i32 @code_that_never_runs(i32 %x) {
entry:
  br i1 false, label %never, label %join
never:
  call void @unknown()
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ 1, %never ]
  ret i32 %r
}

; CHECK-LABEL: @a_call_may_keep_the_end_from_being_reached
; CHECK-NEXT: store i32 1
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: unreachable
define void @a_call_may_keep_the_end_from_being_reached(ptr %p) {
  store i32 1, ptr %p
  call void @unknown()
  store i32 2, ptr %p
  unreachable
}

; CHECK-LABEL: @a_mask_settles_at_once
; CHECK-NOT: phi
; CHECK: and i32 %x, %mask
define void @a_mask_settles_at_once(i32 %x, i32 %mask) {
entry:
  br label %loop
loop:
  %old = phi i32 [ %x, %entry ], [ %new, %loop ]
  %new = and i32 %old, %mask
  call void @show(i32 %new)
  br label %loop
}

; CHECK-LABEL: @a_result_is_not_there_after_unwinding
; CHECK: phi i32 [ %result, %fine ], [ poison, %caught ]
define i32 @a_result_is_not_there_after_unwinding() personality ptr @personality {
  %result = invoke i32 @may_throw() to label %fine unwind label %caught
fine:
  br label %join
caught:
  %exception = landingpad { ptr, i32 } cleanup
  br label %join
join:
  %r = phi i32 [ %result, %fine ], [ poison, %caught ]
  ret i32 %r
}

; CHECK-LABEL: @a_landing_pad_stays_first
; CHECK: phi i8
; CHECK-NEXT: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: zext i8
define i32 @a_landing_pad_stays_first(i8 %x, i8 %y) personality ptr @personality {
entry:
  %a = zext i8 %x to i32
  invoke void @unknown() to label %next unwind label %caught
next:
  %b = zext i8 %y to i32
  invoke void @unknown() to label %done unwind label %caught
done:
  ret i32 0
caught:
  %r = phi i32 [ %a, %entry ], [ %b, %next ]
  %exception = landingpad { ptr, i32 } cleanup
  ret i32 %r
}

; CHECK-LABEL: @a_function_that_only_the_library_knows
; CHECK: call double @llvm.sin.f64(double %x)
define double @a_function_that_only_the_library_knows(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %x = phi double [ 1.0, %entry ], [ 2.0, %then ]
  %r = call double @llvm.sin.f64(double %x)
  ret double %r
}

; CHECK-LABEL: @a_sunk_load_stands_for_a_plain_one
; CHECK: join:
; CHECK-NEXT: load i32, ptr %p, align 4{{$}}
define i32 @a_sunk_load_stands_for_a_plain_one(i1 %c, i1 %d, ptr %p, ptr %out) {
entry:
  br i1 %c, label %then, label %else
then:
  call void @unknown()
  %a = load i32, ptr %p, !range !{i32 0, i32 10}
  br label %join
else:
  %b = load i32, ptr %p, !range !{i32 0, i32 10}
  br label %join
join:
  %small = phi i32 [ %a, %then ], [ %b, %else ]
  %any = load i32, ptr %p
  %chosen = select i1 %d, i32 %small, i32 7
  store i32 %chosen, ptr %out
  ret i32 %any
}

; CHECK-LABEL: @casts_that_cannot_be_made
; CHECK: ret i32
define i32 @casts_that_cannot_be_made(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = bitcast i32 %x to i32
  br label %join
else:
  %b = bitcast i32 %y to i32
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}

; CHECK-LABEL: @class_tests_that_cannot_be_made
; CHECK-COUNT-2: @llvm.is.fpclass.v2f32(<2 x float> %{{[xy]}}, i32 77)
define <2 x i1> @class_tests_that_cannot_be_made(i1 %c, <2 x float> %x, <2 x float> %y) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = call <2 x i1> @llvm.is.fpclass.v2f32(<2 x float> %x, i32 77)
  br label %join
else:
  %b = call <2 x i1> @llvm.is.fpclass.v2f32(<2 x float> %y, i32 77)
  br label %join
join:
  %r = phi <2 x i1> [ %a, %then ], [ %b, %else ]
  ret <2 x i1> %r
}

; The loop has two entries, so %second is visited before %inner.
; CHECK-LABEL: @a_trivial_comparison_stays_one
; CHECK: fcmp true float
define i1 @a_trivial_comparison_stays_one(i1 %c, float %x, float %y) "denormal-fp-math"="preserve-sign" {
  br i1 %c, label %then, label %else
then:
  call void @unknown()
  %a = fcmp true float %x, 0.0
  br label %join
else:
  call void @show(i32 0)
  %b = fcmp true float %y, 0.0
  br label %join
join:
  %r = phi i1 [ %a, %then ], [ %b, %else ]
  ret i1 %r
}

; CHECK-LABEL: @one_op_rises_and_one_sinks
; CHECK: inner:
; CHECK-NEXT: phi
; CHECK-NEXT: mul
; CHECK-NEXT: xor
define void @one_op_rises_and_one_sinks(i1 %c, i1 %d, i1 %again, i32 %x, i32 %y) {
entry:
  br i1 %c, label %first, label %second
first:
  br i1 %d, label %then, label %else
then:
  %a = mul i32 %x, 3
  br label %inner
else:
  %b = mul i32 %y, 3
  br label %inner
inner:
  %product = phi i32 [ %a, %then ], [ %b, %else ]
  br label %second
second:
  %either = phi i32 [ 1, %entry ], [ %product, %inner ]
  %r = xor i32 %either, 77
  call void @show(i32 %r)
  br i1 %again, label %first, label %done
done:
  ret void
}

; CHECK-LABEL: @a_pad_that_uses_a_phi
; CHECK: %r = phi
; CHECK-NEXT: cleanuppad within none [i32 %r]
define void @a_pad_that_uses_a_phi(i32 %x, i32 %y) personality ptr @personality {
entry:
  %a = add i32 %x, 1
  invoke void @unknown() to label %next unwind label %caught
next:
  %b = add i32 %y, 1
  invoke void @unknown() to label %done unwind label %caught
done:
  ret void
caught:
  %r = phi i32 [ %a, %entry ], [ %b, %next ]
  %pad = cleanuppad within none [i32 %r]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @an_escape_that_never_runs
; CHECK: @llvm.localescape(ptr %slot)
define void @an_escape_that_never_runs() {
  %slot = alloca i32
  store i8 0, ptr null
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}

@eight_bytes = global [8 x i8] zeroinitializer

; The `undef` counts elements of no size, so the address is a fixed one.
; CHECK-LABEL: @a_constant_with_undef_in_it(
; CHECK: phi ptr
define ptr @a_constant_with_undef_in_it(i1 %c, ptr noundef %x) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @unknown()
  br label %join
join:
  %p = phi ptr [ getelementptr ([0 x i8], ptr @eight_bytes, i64 undef, i64 3), %then ], [ %x, %entry ]
  ret ptr %p
}

; CHECK-LABEL: @a_branch_on_such_a_constant(
; CHECK: call void @unknown()
define void @a_branch_on_such_a_constant() {
entry:
  br i1 ptrtoint (ptr getelementptr ([0 x i8], ptr @eight_bytes, i64 undef, i64 3) to i1), label %then, label %join
then:
  call void @unknown()
  br label %join
join:
  ret void
}

; CHECK-LABEL: @no_bytes_stored_to_null
; CHECK: call void @unknown
define void @no_bytes_stored_to_null() {
  store {} zeroinitializer, ptr null
  call void @unknown()
  ret void
}

; CHECK-LABEL: @a_tile_in_dead_code
; CHECK: x86_amx %tile)
define void @a_tile_in_dead_code(ptr %p) personality ptr @personality {
entry:
  br i1 false, label %dead, label %done
dead:
  %tile = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  br label %use
use:
  call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 64, x86_amx %tile)
  invoke void @unknown() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret void
done:
  ret void
}

; CHECK: ![[SWAPPED]] = !{!"branch_weights", i32 99, i32 1}
