; RUN: egret opt %s --no-search
; A rule is applied to each lane of a constant that is no splat.

; CHECK-LABEL: @gathered(
; CHECK-NEXT: add <2 x i8> %x, <i8 4, i8 -116>
; CHECK-NEXT: ret
define <2 x i8> @gathered(<2 x i8> %x) {
  %a = add nsw <2 x i8> %x, <i8 1, i8 100>
  %r = add nsw <2 x i8> %a, <i8 3, i8 40>
  ret <2 x i8> %r
}

; CHECK-LABEL: @every_lane_passes_the_guard(
; CHECK-NEXT: and <3 x i8> %x, <i8 3, i8 15, i8 0>
define <3 x i8> @every_lane_passes_the_guard(<3 x i8> %x) {
  %r = urem <3 x i8> %x, <i8 4, i8 16, i8 1>
  ret <3 x i8> %r
}

; CHECK-LABEL: @one_lane_fails_it(
; CHECK-NEXT: urem
define <3 x i8> @one_lane_fails_it(<3 x i8> %x) {
  %r = urem <3 x i8> %x, <i8 4, i8 12, i8 1>
  ret <3 x i8> %r
}

; CHECK-LABEL: @folded(
; CHECK-NEXT: ret <3 x i8> {{splat \(i8 8\)|<i8 8, i8 poison, i8 poison>}}
define <3 x i8> @folded() {
  %r = shl <3 x i8> <i8 1, i8 2, i8 poison>, <i8 3, i8 9, i8 1>
  ret <3 x i8> %r
}
