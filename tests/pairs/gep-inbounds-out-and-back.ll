; expect: refuted
; why: Every step of an `inbounds` address must stay in the object.
@g = global [2 x i8] zeroinitializer
define ptr @src() {
  ret ptr @g
}
define ptr @tgt() {
  %p = getelementptr inbounds [2 x i8], ptr @g, i64 2, i64 -4
  ret ptr %p
}
