; RUN: egret opt %s --rules %S/rewrite.rules

; It costs the same, and the built-in rules leave it so.
; CHECK-LABEL: @as_written
; CHECK-NEXT: %[[T:.*]] = trunc i32 %conv29 to i8
; CHECK-NEXT: %[[A:.*]] = add i8 %[[T]], -1
; CHECK-NEXT: store i8 %[[A]], ptr %s15, align 1
; CHECK-NEXT: ret ptr null
define ptr @as_written(i32 %conv29, ptr %s15) {
  %less = sub nsw i32 %conv29, 1
  %low = trunc i32 %less to i8
  store i8 %low, ptr %s15
  ret ptr null
}

; CHECK-LABEL: @another_result
; CHECK-NEXT: sub i32
define ptr @another_result(i32 %x, ptr %p) {
  %less = sub i32 %x, 1
  %low = trunc i32 %less to i8
  store i8 %low, ptr %p
  ret ptr %p
}

; CHECK-LABEL: @another_type
; CHECK-NEXT: sub i64
define ptr @another_type(i64 %x, ptr %p) {
  %less = sub i64 %x, 1
  %low = trunc i64 %less to i8
  store i8 %low, ptr %p
  ret ptr null
}

; CHECK-LABEL: @dearer
; CHECK-NOT: add i8
define ptr @dearer(i32 %x, ptr %p, ptr %q) {
  %less = sub i32 %x, 1
  store i32 %less, ptr %q
  %low = trunc i32 %less to i8
  store i8 %low, ptr %p
  ret ptr null
}

; CHECK-LABEL: @nested_load
; CHECK-NEXT: store i16 %x, ptr %p
; CHECK-NEXT: and i16 %x, 255
; CHECK-NEXT: ret
define i16 @nested_load(i16 %x, ptr %p) {
  store i16 %x, ptr %p
  %v = load i16, ptr %p
  %low = trunc i16 %v to i8
  %r = zext i8 %low to i16
  ret i16 %r
}

; CHECK-LABEL: @one_load_written_twice
; CHECK-NEXT: %v = load i64, ptr %p, align 8
; CHECK-NEXT: @llvm.smax.i64(i64 %v, i64 0)
; CHECK-NEXT: ret
define i64 @one_load_written_twice(ptr %p) {
  %v = load i64, ptr %p, align 8
  %positive = icmp sgt i64 %v, 0
  %r = select i1 %positive, i64 %v, i64 0
  ret i64 %r
}

; CHECK-LABEL: @loads_in_another_order
; CHECK-NEXT: %[[A:.*]] = load i24, ptr %p, align 2
; CHECK-NEXT: %[[B:.*]] = load i24, ptr %q, align 8
; CHECK-NEXT: sub i24 %[[A]], %[[B]]
define i24 @loads_in_another_order(ptr %p, ptr %q) {
  %b = load i24, ptr %q, align 8
  %a = load i24, ptr %p, align 2
  %r = sub nsw i24 %a, %b
  ret i24 %r
}
