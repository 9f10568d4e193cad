; RUN: egret opt %s --no-default-rules --rules %S/sequences.rules

declare void @unknown()
declare void @may_not_return() memory(none) nounwind
declare i32 @reads(ptr) memory(read) nounwind willreturn

; The new store has the best alignment that was promised, and no metadata.
; CHECK-LABEL: @overwritten(
; CHECK-NEXT: udiv
; CHECK-NEXT: store i32 %c, ptr %p, align 16{{$}}
; CHECK-NEXT: ret
define void @overwritten(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p, align 16
  store i32 %a, ptr %p
  %c = udiv i32 %a, %b
  store i32 %c, ptr %p, align 2, !tbaa !0
  ret void
}

; CHECK-LABEL: @floats_overwritten(
; CHECK-NEXT: store double %b
; CHECK-NEXT: ret
define void @floats_overwritten(double %a, double %b, ptr %p) {
  store double %a, ptr %p
  store double %b, ptr %p
  ret void
}

; CHECK-LABEL: @another_address(
; CHECK-NEXT: store i32 %a
define void @another_address(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  store i32 %b, ptr %q
  ret void
}

; CHECK-LABEL: @across_a_call(
; CHECK-NEXT: store i32 %a
define void @across_a_call(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  call void @unknown()
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @across_a_call_that_may_not_return(
; CHECK-NEXT: store i32 %a
define void @across_a_call_that_may_not_return(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  call void @may_not_return()
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @across_a_fence(
; CHECK-NEXT: store i32 %a
define void @across_a_fence(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  fence seq_cst
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @across_a_store(
; CHECK-NEXT: store i32 %a
define void @across_a_store(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  store i8 0, ptr %q
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @across_a_load(
; CHECK-NEXT: store i32 %a
define i32 @across_a_load(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  %v = load i32, ptr %q
  store i32 %b, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @across_a_call_that_reads(
; CHECK-NEXT: store i32 %a
define i32 @across_a_call_that_reads(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  %v = call i32 @reads(ptr %q)
  store i32 %b, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @across_blocks(
; CHECK-NEXT: store i32 %a
define void @across_blocks(i32 %a, i32 %b, ptr %p, ptr %q) {
  store i32 %a, ptr %p
  br label %next
next:
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT: store volatile
define void @volatile(i32 %a, i32 %b, ptr %p, ptr %q) {
  store volatile i32 %a, ptr %p
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @atomic(
; CHECK-NEXT: store atomic
define void @atomic(i32 %a, i32 %b, ptr %p, ptr %q) {
  store atomic i32 %a, ptr %p unordered, align 4
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @part_of_a_byte(
; CHECK-NEXT: store {{.*}} %a
define void @part_of_a_byte(i7 %a, i7 %b, ptr %p) {
  store i7 %a, ptr %p
  store i7 %b, ptr %p
  ret void
}

; CHECK-LABEL: @vectors(
; CHECK-NEXT: store {{.*}} %a
define void @vectors(<2 x i8> %a, <2 x i8> %b, ptr %p) {
  store <2 x i8> %a, ptr %p
  store <2 x i8> %b, ptr %p
  ret void
}

; CHECK-LABEL: @aggregates(
; CHECK-NEXT: store {{.*}} %a
define void @aggregates({ i8, i32 } %a, { i8, i32 } %b, ptr %p) {
  store { i8, i32 } %a, ptr %p
  store { i8, i32 } %b, ptr %p
  ret void
}

; CHECK-LABEL: @from_undef(
; CHECK-NEXT: add
; CHECK-NEXT: store i32 %u
define void @from_undef(i32 %a, i32 %b, ptr %p, ptr %q) {
  %u = add i32 %a, undef
  store i32 %u, ptr %p
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @used_between_the_steps(
; CHECK-NEXT: %v = load i32, ptr %p, align 4{{$}}
; CHECK-NEXT: mul i32 %v, %v
; CHECK-NEXT: ret
define i32 @used_between_the_steps(ptr %p) {
  %v = load i32, ptr %p, !range !3
  %r = mul i32 %v, %v
  store i32 %v, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @bound_to_a_term(
; CHECK-NEXT: store i32 0
; CHECK-NEXT: ret i8 0
define i8 @bound_to_a_term(ptr %p) {
  store i32 0, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @merged_stores(
; CHECK-NEXT: %two = getelementptr
; CHECK-NEXT: store i16 0, ptr %two, align 2
; CHECK-NEXT: ret
define void @merged_stores(ptr %p) {
  %two = getelementptr i8, ptr %p, i64 2
  %three = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %two, align 2
  store i8 0, ptr %three, align 1
  ret void
}

; CHECK-LABEL: @alignment_of_a_neighbour(
; CHECK-NEXT: %two = getelementptr
; CHECK-NEXT: store i16 0, ptr %two, align 1
; CHECK-NEXT: ret
define void @alignment_of_a_neighbour(ptr %p) {
  %two = getelementptr i8, ptr %p, i64 2
  %three = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %two, align 1
  store i8 0, ptr %three, align 8
  ret void
}

; The first load's range would make the second poison.
; CHECK-LABEL: @loads_pass_loads(
; CHECK-NEXT: %v = load i16, ptr %p, align 2{{$}}
; CHECK-NEXT: %other = load
; CHECK-NEXT: add
; CHECK-NEXT: mul i16 %sum, %v
define i16 @loads_pass_loads(ptr %p, ptr %q) {
  %v = load i16, ptr %p, !range !4
  %other = load i16, ptr %q
  %sum = add i16 %v, %other
  %w = load i16, ptr %p
  %r = mul i16 %sum, %w
  ret i16 %r
}

; CHECK-LABEL: @merged_into_an_older_load(
; CHECK-NEXT: %old = load i32, ptr %p, align 4{{$}}
; CHECK-NEXT: alloca
; CHECK-NEXT: sub i32 %old, %old
define i32 @merged_into_an_older_load(ptr %p) {
  %old = load i32, ptr %p, !range !3
  %slot = alloca i8
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  %r = sub i32 %old, %v
  store i8 0, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: @assumed(
; CHECK-NEXT: ret i32 7
define i32 @assumed(i32 %x) {
  %is = icmp eq i32 7, %x
  call void @llvm.assume(i1 %is)
  ret i32 %x
}

; CHECK-LABEL: @stored_at_null(
; CHECK-NEXT: store
; CHECK-NEXT: ret i1 false
define i1 @stored_at_null(ptr %p) {
  store i8 1, ptr %p
  %is = icmp eq ptr %p, null
  ret i1 %is
}

; CHECK-LABEL: @null_is_valid(
; CHECK-NEXT: store
; CHECK-NEXT: icmp
define i1 @null_is_valid(ptr %p) null_pointer_is_valid {
  store i8 1, ptr %p
  %is = icmp eq ptr %p, null
  ret i1 %is
}

; CHECK-LABEL: @guard_holds(
; CHECK-NEXT: zext
; CHECK-NEXT: store i32 %wide
define void @guard_holds(i8 %x, ptr %p) {
  %wide = zext i8 %x to i32
  %low = and i32 %wide, 255
  store i32 %low, ptr %p
  ret void
}

; CHECK-LABEL: @guard_fails(
; CHECK: store i32 %low
define void @guard_fails(i8 %x, ptr %p) {
  %wide = zext i8 %x to i32
  %low = and i32 %wide, 127
  store i32 %low, ptr %p
  ret void
}

; CHECK-LABEL: @rules_that_undo_each_other(
; CHECK-NEXT: {{add|sub}} i5 %x
; CHECK-NEXT: ret
define i5 @rules_that_undo_each_other(i5 %x) {
  %r = sub i5 %x, 1
  ret i5 %r
}

; CHECK-LABEL: @within_the_scope(
; CHECK-NEXT: ret i8 0
define i8 @within_the_scope(i8 %x) {
  %r = xor i8 %x, %x
  ret i8 %r
}

; CHECK-LABEL: @beyond_the_scope(
; CHECK-NEXT: xor
define i16 @beyond_the_scope(i16 %x) {
  %r = xor i16 %x, %x
  ret i16 %r
}

; CHECK-LABEL: @a_choice_of_its_own(
; CHECK-NEXT: store i8 0
define void @a_choice_of_its_own(ptr %p) {
  %f = freeze i8 poison
  store i8 %f, ptr %p
  ret void
}

; CHECK-LABEL: @a_shared_choice(
; CHECK-NEXT: freeze
; CHECK-NEXT: store i8 %f
define i8 @a_shared_choice(ptr %p) {
  %f = freeze i8 poison
  store i8 %f, ptr %p
  ret i8 %f
}

; CHECK-LABEL: @chosen_to_fit(
; CHECK-NEXT: store i16 1
; CHECK-NEXT: ret
define void @chosen_to_fit(i16 %x, ptr %p) {
  %f = freeze i16 poison
  store i16 %f, ptr %p
  %v = load i16, ptr %p
  %is = icmp eq i16 %v, %x
  %flag = zext i1 %is to i16
  store i16 %flag, ptr %p
  ret void
}

; CHECK-LABEL: @chosen_through_memory(
; CHECK: store i16 %flag
define void @chosen_through_memory(ptr %p) {
  %f = freeze i16 poison
  store i16 %f, ptr %p
  %v = load i16, ptr %p
  %x = add i16 %v, 1
  %is = icmp eq i16 %v, %x
  %flag = zext i1 %is to i16
  store i16 %flag, ptr %p
  ret void
}

; CHECK-LABEL: @known_in_time(
; CHECK-NEXT: mul i40 %x, %x
; CHECK-NEXT: ret
define i40 @known_in_time(i40 %x, ptr %p) {
  %v = load i40, ptr %p
  %r = mul i40 %v, %v
  %is = icmp eq i40 %v, %x
  call void @llvm.assume(i1 %is)
  ret i40 %r
}

; CHECK-LABEL: @known_too_late(
; CHECK-NEXT: load
; CHECK-NEXT: mul i40 %v, %v
define i40 @known_too_late(i40 %y, ptr %p) {
  %v = load i40, ptr %p
  %r = mul i40 %v, %v
  %x = add i40 %y, 1
  %is = icmp eq i40 %v, %x
  call void @llvm.assume(i1 %is)
  ret i40 %r
}

; CHECK-LABEL: @known_by_itself(
; CHECK-NEXT: load
define i40 @known_by_itself(ptr %p) {
  %v = load i40, ptr %p
  %x = mul i40 %v, %v
  %is = icmp eq i40 %v, %x
  call void @llvm.assume(i1 %is)
  ret i40 %v
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{i32 0, i32 10}
!4 = !{i16 0, i16 10}
