// expect: not refuted
// why: The callee is known to be @f.
func.func private @f()
func.func @src() {
  %f = func.constant @f : () -> ()
  func.call_indirect %f() : () -> ()
  return
}
func.func @tgt() {
  func.call @f() : () -> ()
  return
}
