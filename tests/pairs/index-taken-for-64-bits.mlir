// expect: refuted
// why: an index may have only 32 bits
// says: with `index` at 32 bits
func.func @src(%x: i64) -> i64 {
  %i = arith.index_cast %x : i64 to index
  %r = arith.index_cast %i : index to i64
  return %r : i64
}
func.func @tgt(%x: i64) -> i64 {
  return %x : i64
}
