; expect: proved
; why: the table holds the squares
define i8 @src(i2 %i) {
  %wide = zext i2 %i to i64
  %at = getelementptr inbounds i8, ptr @squares, i64 %wide
  %v = load i8, ptr %at
  ret i8 %v
}
define i8 @tgt(i2 %i) {
  %x = zext i2 %i to i8
  %v = mul i8 %x, %x
  ret i8 %v
}
@squares = constant [4 x i8] c"\00\01\04\09"
