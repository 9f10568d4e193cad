; RUN: egret opt %s

target triple = "x86_64-unknown-linux-gnu"

@a = global i32 0
@b = global i32 0
@maybe = extern_weak global i32
@digits = constant [6 x i16] [i16 3, i16 1, i16 4, i16 1, i16 5, i16 9], align 2
@replaceable = weak constant i32 7
@pointers = constant [2 x ptr] [ptr null, ptr @a]
@triples = constant [2 x [3 x i8]] [[3 x i8] c"\01\00\00", [3 x i8] c"\01\00\00"]
@angles = constant [3 x double] [double 1.0, double 2.0, double 4.0]

declare void @unknown()
declare void @take(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)

; CHECK-LABEL: @past_other_objects_and_fields
; CHECK-NOT: load
; CHECK: ret i32 %x
define i32 @past_other_objects_and_fields(ptr noalias %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i32 1, ptr @a
  store i32 2, ptr %q
  %next = getelementptr i8, ptr %p, i64 4
  store i32 3, ptr %next
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @not_past_an_overlap
; CHECK: load i32, ptr %p
; CHECK: load i32, ptr @a
define i32 @not_past_an_overlap(ptr %p, i32 %x) {
  store i32 %x, ptr @a
  store i32 %x, ptr %p
  %inside = getelementptr i8, ptr %p, i64 3
  store i16 3, ptr %inside
  %r = load i32, ptr %p
  %s = load i32, ptr @a
  %sum = add i32 %r, %s
  ret i32 %sum
}

; CHECK-LABEL: @a_private_object_becomes_a_phi
; CHECK-NOT: alloca
; CHECK: phi i32 [ %x, %entry ], [ %y, %then ]
define i32 @a_private_object_becomes_a_phi(i1 %c, i32 %x, i32 %y) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i32 %y, ptr %slot
  call void @unknown()
  br label %join
join:
  %r = load i32, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: @an_escaped_object_may_change
; CHECK: store i32 %x
; CHECK: %r = load
; CHECK-NEXT: ret
define i32 @an_escaped_object_may_change(i32 %x) {
  %slot = alloca i32
  call void @take(ptr %slot)
  store i32 %x, ptr %slot
  call void @unknown()
  %r = load i32, ptr %slot
  store i32 0, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: @only_unread_stores_go
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: load i32, ptr %q
; CHECK-NEXT: store i32 3, ptr %p
; CHECK-NEXT: call void @unknown
; CHECK-NEXT: store i32 4, ptr %p
; CHECK-NEXT: store i8 5, ptr %p
define i32 @only_unread_stores_go(ptr %p, ptr %q) {
  store i16 1, ptr %p
  store i32 2, ptr %p
  %r = load i32, ptr %q
  store i32 3, ptr %p
  call void @unknown()
  store i32 4, ptr %p
  store i8 5, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @an_allocation_that_is_only_written
; CHECK-NEXT: ret i1 false
define i1 @an_allocation_that_is_only_written() {
  %p = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %p, null
  call void @llvm.memset(ptr %p, i8 0, i64 7, i1 false)
  call void @free(ptr %p)
  ret i1 %failed
}

; CHECK-LABEL: @an_allocation_that_stays_may_fail
; CHECK: icmp eq ptr %p, null
define i1 @an_allocation_that_stays_may_fail() {
  %p = call ptr @malloc(i64 8)
  call void @take(ptr %p)
  %failed = icmp eq ptr %p, null
  ret i1 %failed
}

; CHECK-LABEL: @bytes_of_a_constant
; CHECK-NEXT: store i32 262145, ptr %p, align 2
; CHECK-NEXT: load i32, ptr @replaceable
define i32 @bytes_of_a_constant(ptr %p) {
  %second = getelementptr i16, ptr @digits, i64 1
  call void @llvm.memcpy(ptr align 2 %p, ptr %second, i64 4, i1 false)
  %r = load i32, ptr @replaceable
  ret i32 %r
}

; CHECK-LABEL: @a_copy_of_a_constant
; CHECK-NEXT: getelementptr i16, ptr @digits, i64 %i
define i16 @a_copy_of_a_constant(i64 %i) {
  %copy = alloca [6 x i16], align 2
  call void @llvm.memcpy(ptr %copy, ptr @digits, i64 12, i1 false)
  %entry = getelementptr i16, ptr %copy, i64 %i
  %r = load i16, ptr %entry
  ret i16 %r
}

; CHECK-LABEL: @a_test_of_a_table
; CHECK-NEXT: icmp ult i64 %i, 4
define i1 @a_test_of_a_table(i64 %i) {
  %entry = getelementptr inbounds i16, ptr @digits, i64 %i
  %digit = load i16, ptr %entry
  %r = icmp ult i16 %digit, 5
  ret i1 %r
}

; CHECK-LABEL: @an_index_that_may_wrap
; CHECK: load i16
define i1 @an_index_that_may_wrap(i64 %i) {
  %entry = getelementptr i16, ptr @digits, i64 %i
  %digit = load i16, ptr %entry
  %r = icmp ult i16 %digit, 5
  ret i1 %r
}

; CHECK-LABEL: @empty_pairs
; CHECK-NEXT: alloca
; CHECK-NEXT: lifetime.start
; CHECK-NEXT: @take
; CHECK-NEXT: lifetime.end
; CHECK-NEXT: ret
define void @empty_pairs() {
  %slot = alloca i32
  call void @llvm.lifetime.start(ptr %slot)
  call void @take(ptr %slot)
  call void @llvm.lifetime.end(ptr %slot)
  %top = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr %top)
  call void @llvm.lifetime.start(ptr %slot)
  call void @llvm.lifetime.end(ptr %slot)
  ret void
}

; CHECK-LABEL: @volatile_writes_stay
; CHECK: memset
; CHECK: store volatile
define void @volatile_writes_stay() {
  %slot = alloca i32
  call void @llvm.memset(ptr %slot, i8 0, i64 4, i1 true)
  store volatile i32 0, ptr %slot
  ret void
}

; CHECK-LABEL: @addresses_that_differ
; CHECK-NEXT: ret i1 false
define i1 @addresses_that_differ(ptr %p, ptr nonnull %q) {
  %same = icmp eq ptr @a, @b
  %field = getelementptr inbounds i8, ptr %p, i64 8
  %field_is_null = icmp eq ptr %field, null
  %q_is_null = icmp eq ptr %q, null
  %either = or i1 %same, %field_is_null
  %r = or i1 %either, %q_is_null
  ret i1 %r
}

; CHECK-LABEL: @addresses_that_may_not
; CHECK-COUNT-2: icmp eq ptr
define i1 @addresses_that_may_not() {
  %end = getelementptr inbounds i32, ptr @a, i64 1
  %adjacent = icmp eq ptr %end, @b
  %absent = icmp eq ptr @maybe, null
  %r = or i1 %adjacent, %absent
  ret i1 %r
}

; CHECK-LABEL: @pointers_of_which_the_first_is_null
; CHECK-NEXT: load <2 x ptr>
define <2 x ptr> @pointers_of_which_the_first_is_null() {
  %r = load <2 x ptr>, ptr @pointers, align 8
  ret <2 x ptr> %r
}

; Three times 0x5555555555555556 is 2, which is inside the first entry.
; CHECK-LABEL: @an_odd_stride_that_may_wrap
; CHECK: load i8
define i1 @an_odd_stride_that_may_wrap(i64 %i) {
  %entry = getelementptr [3 x i8], ptr @triples, i64 %i
  %byte = load i8, ptr %entry
  %r = icmp eq i8 %byte, 1
  ret i1 %r
}

; CHECK-LABEL: @a_table_and_a_function_that_only_the_library_knows
; CHECK: call double @llvm.sin
define i1 @a_table_and_a_function_that_only_the_library_knows(i64 %i) {
  %entry = getelementptr inbounds double, ptr @angles, i64 %i
  %angle = load double, ptr %entry
  %sine = call double @llvm.sin.f64(double %angle)
  %r = fcmp ogt double %sine, 0.0
  ret i1 %r
}

; CHECK-LABEL: @a_scalable_store_may_end_early
; CHECK: store i32 1
; CHECK-NEXT: store <vscale x 4 x i32>
; CHECK-NEXT: load i32
define i32 @a_scalable_store_may_end_early(ptr %p) {
  %beyond = getelementptr i8, ptr %p, i64 64
  store i32 1, ptr %beyond
  store <vscale x 4 x i32> zeroinitializer, ptr %p
  %r = load i32, ptr %beyond
  ret i32 %r
}

declare i32 @setjmp(ptr) returns_twice
declare ptr @_Znwm(i64)

; CHECK-LABEL: @written_between_two_returns
; CHECK: call i32 @setjmp
; CHECK-NEXT: store i32 1
define i32 @written_between_two_returns(ptr %buffer, i64 %i) {
  %array = alloca [2 x i32]
  store i32 1, ptr %array
  %again = call i32 @setjmp(ptr %buffer)
  store i32 1, ptr %array
  %element = getelementptr i32, ptr %array, i64 %i
  %r = load i32, ptr %element
  store i32 2, ptr %array
  call void @unknown()
  ret i32 %r
}

; CHECK-LABEL: @the_heap_outlives_a_jump
; CHECK: %r = load
; CHECK-NEXT: store i32 2
define i32 @the_heap_outlives_a_jump(ptr %buffer) {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %r = load i32, ptr %p
  store i32 2, ptr %p
  call void @unknown()
  ret i32 %r
}

; CHECK-LABEL: @new_from_a_pool
; CHECK: ret i32 %r
define i32 @new_from_a_pool() {
  %p = call ptr @_Znwm(i64 4)
  store i32 1, ptr %p
  store i32 2, ptr @a
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @new_that_is_fresh
; CHECK: ret i32 1
define i32 @new_that_is_fresh() {
  %p = call noalias ptr @_Znwm(i64 4)
  store i32 1, ptr %p
  store i32 2, ptr @a
  %r = load i32, ptr %p
  ret i32 %r
}
