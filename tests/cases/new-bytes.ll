; RUN: egret opt %s --no-default-rules --rules %S/new-bytes.rules --trust

; CHECK-LABEL: @no_new_bytes_are_written(
; CHECK-NOT: store i8 %v
define i8 @no_new_bytes_are_written(i8 %a, ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  %v = load i8, ptr %next
  %once = xor i8 %a, 5
  %twice = xor i8 %once, 5
  store i8 %twice, ptr %p
  ret i8 %v
}
