; expect: not proved
; why: The personality decides which handlers run.
declare void @f()
declare i32 @one(...)
declare i32 @two(...)
define i8 @src() personality ptr @one {
  invoke void @f() to label %ok unwind label %bad
ok:
  ret i8 0
bad:
  %l = landingpad { ptr, i32 } cleanup
  ret i8 1
}
define i8 @tgt() personality ptr @two {
  invoke void @f() to label %ok unwind label %bad
ok:
  ret i8 0
bad:
  %l = landingpad { ptr, i32 } cleanup
  ret i8 1
}
