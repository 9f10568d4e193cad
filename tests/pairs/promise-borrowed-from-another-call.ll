; expect: not proved
; why: Only the call on the other path promises not to read through its argument.
declare i8 @f(ptr) memory(read)
define i8 @src(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  %x = call i8 @f(ptr readnone %p)
  ret i8 %x
b:
  %y = call i8 @f(ptr %q)
  ret i8 %y
}
define i8 @tgt(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  %x = call i8 @f(ptr readnone %p)
  ret i8 %x
b:
  %y = call i8 @f(ptr readnone %q)
  ret i8 %y
}
