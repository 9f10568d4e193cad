; RUN: egret opt %s

declare void @use(...)

; CHECK-LABEL: @taken_apart_and_put_together(
; CHECK-NEXT: ret { i8, ptr } %x
define { i8, ptr } @taken_apart_and_put_together({ i8, ptr } %x) {
  %a = extractvalue { i8, ptr } %x, 0
  %b = extractvalue { i8, ptr } %x, 1
  %c = insertvalue { i8, ptr } poison, ptr %b, 1
  %d = insertvalue { i8, ptr } %c, i8 %a, 0
  ret { i8, ptr } %d
}

; CHECK-LABEL: @fields_that_change_places(
; CHECK-COUNT-2: insertvalue
define [2 x i8] @fields_that_change_places([2 x i8] %x) {
  %a = extractvalue [2 x i8] %x, 0
  %b = extractvalue [2 x i8] %x, 1
  %c = insertvalue [2 x i8] poison, i8 %b, 0
  %d = insertvalue [2 x i8] %c, i8 %a, 1
  ret [2 x i8] %d
}

; CHECK-LABEL: @a_check_of_a_variable_stays(
; CHECK-NEXT: %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
; CHECK-NEXT: %sum = extractvalue { i32, i1 } %pair, 0
; CHECK-NEXT: %flag = extractvalue { i32, i1 } %pair, 1
; CHECK-NEXT: call void (...) @use(i32 %sum, i1 %flag, i32 %x)
define void @a_check_of_a_variable_stays(i32 %x, i32 %y) {
  %pair = call { i32, i1 } @llvm.sadd.with.overflow(i32 %x, i32 %y)
  %sum = extractvalue { i32, i1 } %pair, 0
  %flag = extractvalue { i32, i1 } %pair, 1
  %same = or i32 %x, 0
  call void (...) @use(i32 %sum, i1 %flag, i32 %same)
  ret void
}

; CHECK-LABEL: @a_check_of_a_constant_is_a_comparison(
; CHECK-NEXT: %product = mul i16 %x, 10
; CHECK-NEXT: %flag = icmp ugt i16 %x, 6553
; CHECK-NEXT: call void
define void @a_check_of_a_constant_is_a_comparison(i16 %x) {
  %pair = call { i16, i1 } @llvm.umul.with.overflow(i16 %x, i16 10)
  %product = extractvalue { i16, i1 } %pair, 0
  %flag = extractvalue { i16, i1 } %pair, 1
  call void (...) @use(i16 %product, i1 %flag)
  ret void
}

; CHECK-LABEL: @two_offsets(
; CHECK-NEXT: @llvm.sadd.with.overflow.i16(i16 %x, i16 -70)
; CHECK-NEXT: ret
define { i16, i1 } @two_offsets(i16 %x) {
  %a = add nsw i16 %x, 30
  %pair = call { i16, i1 } @llvm.ssub.with.overflow(i16 %a, i16 100)
  ret { i16, i1 } %pair
}

; CHECK-LABEL: @the_first_offset_may_wrap(
; CHECK-NEXT: add nuw i16 %x, 30
define { i16, i1 } @the_first_offset_may_wrap(i16 %x) {
  %a = add nuw i16 %x, 30
  %pair = call { i16, i1 } @llvm.sadd.with.overflow(i16 %a, i16 100)
  ret { i16, i1 } %pair
}

; CHECK-LABEL: @a_constant_pair(
; CHECK-NEXT: ret { i8, i1 } { i8 44, i1 true }
define { i8, i1 } @a_constant_pair() {
  %pair = call { i8, i1 } @llvm.umul.with.overflow(i8 30, i8 10)
  ret { i8, i1 } %pair
}

; CHECK-LABEL: @saturation_by_the_result(
; CHECK-NEXT: @llvm.ssub.sat.i16(i16 %x, i16 %y)
; CHECK-NEXT: ret
define i16 @saturation_by_the_result(i16 %x, i16 %y) {
  %pair = call { i16, i1 } @llvm.ssub.with.overflow(i16 %x, i16 %y)
  %wrapped = extractvalue { i16, i1 } %pair, 0
  %flag = extractvalue { i16, i1 } %pair, 1
  %sign = ashr i16 %wrapped, 15
  %limit = xor i16 %sign, -32768
  %r = select i1 %flag, i16 %limit, i16 %wrapped
  ret i16 %r
}
