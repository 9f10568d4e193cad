; A bit is cleared, and later flipped, with another `xor` between the two.
define i32 @src(i32 %state, i32 %input) {
  %cleared = and i32 %input, -5
  %mixed = xor i32 %state, %cleared
  %flipped = xor i32 %mixed, 4
  ret i32 %flipped
}

define i32 @tgt(i32 %state, i32 %input) {
  %set = or i32 %input, 4
  %mixed = xor i32 %state, %set
  ret i32 %mixed
}
