; How many pairs hold the items of two lists.
define i64 @pairs_needed(i64 %first, i64 %second) {
  %items = add i64 %first, %second
  %full = lshr i64 %items, 1
  %odd = and i64 %items, 1
  %pairs = add i64 %odd, %full
  ret i64 %pairs
}
