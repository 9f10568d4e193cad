; expect: not proved
; why: The handler is lost.
declare void @f()
declare i32 @pers(...)
define i8 @src() personality ptr @pers {
  invoke void @f() to label %ok unwind label %bad
ok:
  ret i8 0
bad:
  %l = landingpad { ptr, i32 } cleanup
  ret i8 1
}
define i8 @tgt() personality ptr @pers {
  call void @f()
  ret i8 0
}
