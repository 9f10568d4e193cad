; expect: unknown
; why: even equal sides are not proved where a construct has no model
; says: unsupported: the type `<vscale x 2 x i8>`
define <vscale x 2 x i8> @src(<vscale x 2 x i8> %v) {
  ret <vscale x 2 x i8> %v
}
define <vscale x 2 x i8> @tgt(<vscale x 2 x i8> %v) {
  ret <vscale x 2 x i8> %v
}
