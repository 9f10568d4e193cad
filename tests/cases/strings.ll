; RUN: egret opt %s

target triple = "x86_64-unknown-linux-gnu"

@word = constant [7 x i8] c"banana\00"
@part = constant [4 x i8] c"nan\00"
@hex = constant [7 x i8] c" -0x1f\00"
@huge = constant [12 x i8] c"99999999999\00"
@buffer = global [7 x i8] c"banana\00"

declare i64 @strlen(ptr)
declare ptr @strrchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
declare ptr @strstr(ptr, ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare i64 @strtol(ptr, ptr, i32)
declare i32 @atoi(ptr)
declare i32 @ffs(i32)
declare i8 @strspn(ptr, ptr)
declare void @show(...)

; CHECK-LABEL: @answers
; CHECK-NEXT: select i1 %c, i64 6, i64 3
; CHECK-NEXT: @show(i64 %length, ptr getelementptr inbounds (i8, ptr @word, i64 5), ptr null, ptr getelementptr inbounds (i8, ptr @word, i64 2), i32 -1, i64 -31, i32 4)
define void @answers(i1 %c, i64 %n) {
  %either = select i1 %c, ptr @word, ptr @part
  %length = call i64 @strlen(ptr %either)
  %last = call ptr @strrchr(ptr @word, i32 97)
  %absent = call ptr @memchr(ptr @word, i32 122, i64 %n)
  %inner = call ptr @strstr(ptr @word, ptr @part)
  %order = call i32 @strncmp(ptr @word, ptr @part, i64 2)
  %number = call i64 @strtol(ptr @hex, ptr null, i32 0)
  %bit = call i32 @ffs(i32 24)
  call void (...) @show(i64 %length, ptr %last, ptr %absent, ptr %inner, i32 %order, i64 %number, i32 %bit)
  ret void
}

; CHECK-LABEL: @no_answers
; CHECK-COUNT-7: = call
define void @no_answers(i64 %n, ptr %end) {
  %writable = call i64 @strlen(ptr @buffer)
  %shunned = call i64 @strlen(ptr @word) nobuiltin
  %may_stop_early = call ptr @memchr(ptr @word, i32 110, i64 %n)
  %may_be_equal = call i32 @strncmp(ptr @word, ptr @part, i64 %n)
  %writes_the_end = call i64 @strtol(ptr @hex, ptr %end, i32 0)
  %overflows = call i32 @atoi(ptr @huge)
  %has_another_type = call i8 @strspn(ptr @word, ptr @part)
  ret void
}

; CHECK-LABEL: @compiled_without_builtins
; CHECK-NEXT: call i64 @strlen
define i64 @compiled_without_builtins() "no-builtins" {
  %r = call i64 @strlen(ptr @word)
  ret i64 %r
}

@no_text = constant [1 x i8] zeroinitializer

declare i32 @fprintf(ptr, ptr, ...)

; CHECK-LABEL: @printing_nothing_may_fail
; CHECK-NEXT: %r = call
; CHECK-NEXT: ret i32 %r
define i32 @printing_nothing_may_fail(ptr %stream) {
  %unused = call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @no_text)
  %r = call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @no_text)
  ret i32 %r
}
