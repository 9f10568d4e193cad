; expect: not proved
; why: A call without effects may still be undefined.
declare i8 @f(i8) memory(none) nounwind willreturn
define i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  %v = call i8 @f(i8 %x)
  ret i8 %x
}
