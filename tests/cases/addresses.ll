; RUN: egret opt %s --validate

; CHECK-LABEL: @a_difference_of_elements
; CHECK-NEXT: sub i64 %i, %j
; CHECK-NEXT: shl i64
; CHECK-NEXT: ret
define i64 @a_difference_of_elements(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr [8 x i32], ptr %p, i64 0, i64 %i
  %b = getelementptr i32, ptr %p, i64 %j
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %r = sub i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: @constants_meet
; CHECK-NEXT: %r = getelementptr [4 x i8], ptr %p, i64 %i
; CHECK-NEXT: ret
define ptr @constants_meet(ptr %p, i64 %i) {
  %array = getelementptr i8, ptr %p, i64 8
  %earlier = add i64 %i, -2
  %r = getelementptr i32, ptr %array, i64 %earlier
  ret ptr %r
}

; CHECK-LABEL: @order_within_an_object
; CHECK-NEXT: icmp slt i64 %a, %b
define i1 @order_within_an_object(ptr %p, i64 %a, i64 %b) {
  %x = getelementptr inbounds i8, ptr %p, i64 %a
  %y = getelementptr inbounds i8, ptr %p, i64 %b
  %r = icmp ult ptr %x, %y
  ret i1 %r
}

; CHECK-LABEL: @nothing_is_below_null
; CHECK-NEXT: ret i1 false
define i1 @nothing_is_below_null(ptr %p, ptr %q) {
  %below = icmp ult ptr %q, %p
  %null = icmp eq ptr %p, null
  %r = and i1 %below, %null
  ret i1 %r
}

; CHECK-LABEL: @a_number_has_no_provenance
; CHECK: inttoptr
define ptr @a_number_has_no_provenance(ptr %p) {
  %number = ptrtoint ptr %p to i64
  %r = inttoptr i64 %number to ptr
  ret ptr %r
}

; Without a layout, the offset of this i64 is 4 or 8.
; CHECK-LABEL: @an_offset_that_is_not_settled
; CHECK-COUNT-2: getelementptr
define ptr @an_offset_that_is_not_settled(ptr %p) {
  %field = getelementptr { i32, i64 }, ptr %p, i64 0, i32 1
  %r = getelementptr i8, ptr %field, i64 4
  ret ptr %r
}
