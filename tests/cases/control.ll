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

; CHECK: ![[SWAPPED]] = !{!"branch_weights", i32 99, i32 1}
