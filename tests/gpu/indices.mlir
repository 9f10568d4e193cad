// A thread splits its number into a row and a column, and the flat buffer joins them again.
func.func @f(%m: memref<96x24xf32>, %x: f32) {
  scf.forall (%i, %j) in (96, 24) {
    memref.store %x, %m[%i, %j] : memref<96x24xf32>
  }
  return
}
