// expect: not proved
// why: The target's loop has a step of zero.
func.func @src(%a: index) -> index {
  return %a : index
}
func.func @tgt(%a: index) -> index {
  scf.for %i = %a to %a step %a {
  }
  return %a : index
}
