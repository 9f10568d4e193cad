; expect: not proved
; why: `inrange` makes a load outside the range undefined.
@g = global [2 x i8] zeroinitializer
define i8 @src() {
  %v = load i8, ptr getelementptr (i8, ptr @g, i64 1)
  ret i8 %v
}
define i8 @tgt() {
  %v = load i8, ptr getelementptr inrange(-1, 0) (i8, ptr @g, i64 1)
  ret i8 %v
}
