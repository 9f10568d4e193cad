; One field of a word is clear, and another has a given value.
define i1 @src(i32 %word) {
  %kind = and i32 %word, 7
  %mode = and i32 %word, 96
  %no_kind = icmp eq i32 %kind, 0
  %is_plain = icmp eq i32 %mode, 32
  %both = and i1 %no_kind, %is_plain
  ret i1 %both
}

define i1 @tgt(i32 %word) {
  %fields = and i32 %word, 103
  %both = icmp eq i32 %fields, 32
  ret i1 %both
}
