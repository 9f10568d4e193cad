; One step of a checksum that ignores a word's low byte, and inverts its own.
define i64 @step(i64 %sum, i64 %word) {
  %high = and i64 %word, -256
  %mixed = xor i64 %high, %sum
  %next = xor i64 %mixed, 255
  ret i64 %next
}
