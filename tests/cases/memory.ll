; RUN: egret opt %s

target triple = "x86_64-unknown-linux-gnu"

declare void @unknown()
declare i32 @reads(ptr) memory(argmem: read) nounwind willreturn

; CHECK-LABEL: @across_a_diamond
; CHECK: %a = load
; CHECK-NOT: load
; CHECK: ret i32 0
define i32 @across_a_diamond(ptr %p, i1 %c, ptr %out) {
  %a = load i32, ptr %p
  br i1 %c, label %then, label %join
then:
  %n = call i32 @reads(ptr %p)
  br label %join
join:
  %b = load i32, ptr %p
  store i32 %a, ptr %out
  %d = sub i32 %a, %b
  ret i32 %d
}

; CHECK-LABEL: @one_arm_writes
; CHECK-COUNT-2: load
define i32 @one_arm_writes(ptr %p, i1 %c) {
  %a = load i32, ptr %p
  br i1 %c, label %then, label %join
then:
  call void @unknown()
  br label %join
join:
  %b = load i32, ptr %p
  %d = sub i32 %a, %b
  ret i32 %d
}

; The store comes after the load, but before its next run.
; CHECK-LABEL: @a_loop_writes_later
; CHECK-COUNT-2: load
define i32 @a_loop_writes_later(ptr %p, ptr %q) {
entry:
  %a = load i32, ptr %p
  br label %loop
loop:
  %b = load i32, ptr %p
  %same = icmp eq i32 %a, %b
  br i1 %same, label %latch, label %exit
latch:
  store i32 1, ptr %q
  br label %loop
exit:
  ret i32 %b
}

; CHECK-LABEL: @special_loads_stay
; CHECK-COUNT-5: load
define i32 @special_loads_stay(ptr %p, ptr %flag) {
  %a = load i32, ptr %p
  %v = load volatile i32, ptr %p
  %w = load volatile i32, ptr %p
  %f = load atomic i32, ptr %flag acquire, align 4
  %b = load i32, ptr %p
  %d = sub i32 %a, %b
  ret i32 %d
}

; CHECK-LABEL: @a_store_feeds_its_own_type_and_its_low_end
; CHECK-NOT: load
; CHECK: and i32 %x, 65535
define i32 @a_store_feeds_its_own_type_and_its_low_end(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %half = load i16, ptr %p
  %whole = load i32, ptr %p
  %wide = zext i16 %half to i32
  %r = add i32 %whole, %wide
  ret i32 %r
}

; CHECK-LABEL: @merged_loads_promise_what_both_did
; CHECK: %a = load i8, ptr %p, align 1, !noundef !{{[0-9]+$}}
; CHECK-NEXT: and i8 %a, -3
define i1 @merged_loads_promise_what_both_did(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 4}, !noundef !{}
  %b = load i8, ptr %p, !noundef !{}
  %small = icmp ult i8 %b, 4
  %nonzero = trunc i8 %a to i1
  %r = and i1 %small, %nonzero
  ret i1 %r
}

; CHECK-LABEL: @a_range_is_a_fact
; CHECK-NEXT: ret i1 true
define i1 @a_range_is_a_fact(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 4}
  %small = icmp ult i8 %a, 4
  ret i1 %small
}

; CHECK-LABEL: @fields_by_two_routes
; CHECK-NEXT: ret i32 0
define i32 @fields_by_two_routes(ptr %p) {
  %inner = getelementptr inbounds { i64, { i32, i32 } }, ptr %p, i64 0, i32 1
  %field = getelementptr inbounds { i32, i32 }, ptr %inner, i64 0, i32 1
  %bytes = getelementptr i8, ptr %p, i64 12
  %a = load i32, ptr %field
  %b = load i32, ptr %bytes
  %d = xor i32 %a, %b
  ret i32 %d
}

; The triple says that an i64 is aligned to 8; LLVM's default layout says 4.
; CHECK-LABEL: @offsets_follow_the_triple
; CHECK-NEXT: getelementptr i8, ptr %p, i64 12
define ptr @offsets_follow_the_triple(ptr %p) {
  %field = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1
  %high = getelementptr i8, ptr %field, i64 4
  ret ptr %high
}

; CHECK-LABEL: @equal_addresses_are_not_one_pointer
; CHECK: select i1 %same, ptr %p, ptr %q
define ptr @equal_addresses_are_not_one_pointer(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  %r = select i1 %same, ptr %p, ptr %q
  ret ptr %r
}

; CHECK-LABEL: @allocas_are_distinct
; CHECK-COUNT-2: alloca
define i1 @allocas_are_distinct() {
  %a = alloca i8
  %b = alloca i8
  store volatile ptr %a, ptr %b
  %r = icmp eq ptr %a, %b
  ret i1 %r
}
