; expect: not proved
; why: The assembly has side effects.
define void @src() {
  call void asm sideeffect "nop", ""() memory(none) nounwind willreturn
  ret void
}
define void @tgt() {
  ret void
}
