; RUN: egret opt %s --validate

target datalayout = "E"

@word = constant i32 16909060

; CHECK-LABEL: @the_high_end_comes_first
; CHECK: ret i16 515
define i16 @the_high_end_comes_first(ptr %p) {
  %word = load i32, ptr @word
  store i32 %word, ptr %p
  %middle = getelementptr i8, ptr %p, i64 1
  %r = load i16, ptr %middle, align 1
  ret i16 %r
}

; CHECK-LABEL: @a_byte_of_a_constant
; CHECK: ret i8 1
define i8 @a_byte_of_a_constant() {
  %r = load i8, ptr @word
  ret i8 %r
}

; CHECK-LABEL: @the_low_end_comes_last
; CHECK: %high = load i8, ptr %p
; CHECK-NEXT: %low = trunc i16 %x to i8
define i8 @the_low_end_comes_last(ptr %p, i16 %x) {
  store i16 %x, ptr %p
  %high = load i8, ptr %p
  %last = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %last
  %r = sub i8 %high, %low
  ret i8 %r
}
