; RUN: egret opt %s --no-default-rules --rules %S/frozen-lanes.rules

; The store and the sum must see the same choice for the last lane.
; CHECK-LABEL: @a_frozen_lane_is_not_filled_in(
; CHECK: %r = add <3 x i8> %f, splat (i8 1)
define <3 x i8> @a_frozen_lane_is_not_filled_in(ptr %p) {
  %f = freeze <3 x i8> <i8 1, i8 2, i8 poison>
  store <3 x i8> %f, ptr %p
  %r = add <3 x i8> %f, splat (i8 1)
  ret <3 x i8> %r
}
