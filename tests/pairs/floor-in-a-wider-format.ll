; expect: proved
; why: a whole number of a float is a float
define float @src(float %x) {
  %wide = fpext float %x to double
  %whole = call double @llvm.floor.f64(double %wide)
  %r = fptrunc double %whole to float
  ret float %r
}
define float @tgt(float %x) {
  %r = call float @llvm.floor.f32(float %x)
  ret float %r
}
