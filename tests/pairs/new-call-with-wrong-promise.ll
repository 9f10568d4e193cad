; expect: not proved
; why: A call that only the target makes cannot promise to return its argument.
declare i8 @f(i8) memory(none) speculatable nounwind willreturn
define i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  %v = call i8 @f(i8 returned %x)
  ret i8 %v
}
