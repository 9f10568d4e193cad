; RUN: egret opt %s

declare void @use(...)

; CHECK-LABEL: @rotated_there_and_back(
; CHECK-NEXT: ret <3 x i16> %x
define <3 x i16> @rotated_there_and_back(<3 x i16> %x) {
  %a = shufflevector <3 x i16> %x, <3 x i16> poison, <3 x i32> <i32 1, i32 2, i32 0>
  %b = shufflevector <3 x i16> %a, <3 x i16> poison, <3 x i32> <i32 2, i32 0, i32 1>
  ret <3 x i16> %b
}

; CHECK-LABEL: @lanes_copied_one_by_one(
; CHECK-NEXT: %d = shufflevector <2 x ptr> %x, <2 x ptr> %y, <2 x i32> <i32 1, i32 2>
; CHECK-NEXT: ret
define <2 x ptr> @lanes_copied_one_by_one(<2 x ptr> %x, <2 x ptr> %y) {
  %a = extractelement <2 x ptr> %x, i32 1
  %b = extractelement <2 x ptr> %y, i32 0
  %c = insertelement <2 x ptr> poison, ptr %a, i32 0
  %d = insertelement <2 x ptr> %c, ptr %b, i32 1
  ret <2 x ptr> %d
}

; CHECK-LABEL: @one_op_for_both_halves(
; CHECK-NEXT: %c = mul nuw <2 x i16> %x, <i16 8, i16 5>
; CHECK-NEXT: ret
define <2 x i16> @one_op_for_both_halves(<2 x i16> %x) {
  %a = shl nuw nsw <2 x i16> %x, splat (i16 3)
  %b = mul nuw <2 x i16> %x, splat (i16 5)
  %c = shufflevector <2 x i16> %a, <2 x i16> %b, <2 x i32> <i32 0, i32 3>
  ret <2 x i16> %c
}

; The third lanes of the sources were never divided, and the divisor's may be zero.
; CHECK-LABEL: @no_division_in_a_new_lane(
; CHECK-NOT: udiv <3 x i8> %x, %y
; CHECK: ret
define <2 x i8> @no_division_in_a_new_lane(<3 x i8> %x, <3 x i8> %y) {
  %a = shufflevector <3 x i8> %x, <3 x i8> poison, <2 x i32> <i32 1, i32 0>
  %b = shufflevector <3 x i8> %y, <3 x i8> poison, <2 x i32> <i32 1, i32 0>
  %c = udiv <2 x i8> %a, %b
  ret <2 x i8> %c
}

; An index beyond the vector would make the divisor poison.
; CHECK-LABEL: @no_division_at_an_unknown_index(
; CHECK-NEXT: udiv <2 x i8>
define i8 @no_division_at_an_unknown_index(<2 x i8> %y, i32 %i) {
  %a = udiv <2 x i8> splat (i8 100), %y
  %b = extractelement <2 x i8> %a, i32 %i
  ret i8 %b
}

; CHECK-LABEL: @undef_gets_no_second_use(
; CHECK: add <2 x i8>
; CHECK-NEXT: extractelement
define i8 @undef_gets_no_second_use(i8 %x, i1 %c) {
  %u = select i1 %c, i8 %x, i8 undef
  %a = insertelement <2 x i8> poison, i8 %u, i32 0
  %b = add <2 x i8> %a, %a
  %r = extractelement <2 x i8> %b, i32 0
  ret i8 %r
}

; CHECK-LABEL: @a_byte_of_an_inserted_word(
; CHECK-NEXT: lshr i32 %x, 8
; CHECK-NEXT: trunc
; CHECK-NEXT: ret
define i8 @a_byte_of_an_inserted_word(<2 x i32> %v, i32 %x) {
  %a = insertelement <2 x i32> %v, i32 %x, i32 1
  %b = bitcast <2 x i32> %a to <8 x i8>
  %c = extractelement <8 x i8> %b, i32 5
  ret i8 %c
}

; CHECK-LABEL: @a_blend_in_wider_lanes(
; CHECK: select <4 x i1> %c
; CHECK-NOT: {{and|xor}}
; CHECK: ret
define <2 x i16> @a_blend_in_wider_lanes(<4 x i1> %c, <2 x i16> %x, <2 x i16> %y) {
  %m = sext <4 x i1> %c to <4 x i8>
  %w = bitcast <4 x i8> %m to <2 x i16>
  %d = xor <2 x i16> %x, %y
  %e = and <2 x i16> %d, %w
  %r = xor <2 x i16> %e, %y
  ret <2 x i16> %r
}

; Poison in one byte of %x would spread to its neighbour.
; CHECK-LABEL: @no_blend_in_narrower_lanes(
; CHECK-NOT: select
; CHECK: ret
define <4 x i8> @no_blend_in_narrower_lanes(<2 x i1> %c, <4 x i8> %x, <4 x i8> %y) {
  %m = sext <2 x i1> %c to <2 x i16>
  %w = bitcast <2 x i16> %m to <4 x i8>
  %d = xor <4 x i8> %x, %y
  %e = and <4 x i8> %d, %w
  %r = xor <4 x i8> %e, %y
  ret <4 x i8> %r
}

; CHECK-LABEL: @every_lane_is_seven(
; CHECK-NEXT: icmp eq i8 %x, 7
; CHECK-NEXT: ret
define i1 @every_lane_is_seven(i8 %x) {
  %a = insertelement <2 x i8> poison, i8 %x, i32 0
  %b = shufflevector <2 x i8> %a, <2 x i8> poison, <2 x i32> zeroinitializer
  %c = bitcast <2 x i8> %b to i16
  %r = icmp eq i16 %c, 1799
  ret i1 %r
}

; CHECK-LABEL: @no_lane_is_set(
; CHECK-NEXT: bitcast <4 x i1> %c to i4
; CHECK-NEXT: icmp eq i4
define i1 @no_lane_is_set(<4 x i1> %c) {
  %a = sext <4 x i1> %c to <4 x i8>
  %b = bitcast <4 x i8> %a to i32
  %r = icmp eq i32 %b, 0
  ret i1 %r
}

; CHECK-LABEL: @one_address_of_many(
; CHECK-NEXT: %r = getelementptr inbounds [4 x i16], ptr %p, i64 %i, i64 3
; CHECK-NEXT: ret
define ptr @one_address_of_many(ptr %p, i64 %i) {
  %a = getelementptr inbounds [4 x i16], ptr %p, i64 %i, <2 x i64> <i64 1, i64 3>
  %r = extractelement <2 x ptr> %a, i32 1
  ret ptr %r
}

; CHECK-LABEL: @two_sums_in_any_order(
; CHECK-NEXT: sub <2 x i8>
; CHECK-NEXT: @llvm.vector.reduce.add
; CHECK-NEXT: ret
define i8 @two_sums_in_any_order(<2 x i8> %x, <2 x i8> %y) {
  %s = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %a = call i8 @llvm.vector.reduce.add(<2 x i8> %s)
  %b = call i8 @llvm.vector.reduce.add(<2 x i8> %y)
  %r = sub i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @floats_are_summed_in_order(
; CHECK-NEXT: shufflevector
define float @floats_are_summed_in_order(float %start, <2 x float> %x) {
  %s = shufflevector <2 x float> %x, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %r = call float @llvm.vector.reduce.fadd(float %start, <2 x float> %s)
  ret float %r
}

; CHECK-LABEL: @masks_without_a_lane(
; CHECK-NEXT: ret <2 x i8> %x
define <2 x i8> @masks_without_a_lane(ptr %p, <2 x i8> %x) {
  call void @llvm.masked.store(<2 x i8> %x, ptr %p, <2 x i1> zeroinitializer)
  %r = call <2 x i8> @llvm.masked.load(ptr %p, <2 x i1> zeroinitializer, <2 x i8> %x)
  ret <2 x i8> %r
}

; CHECK-LABEL: @masks_with_a_lane(
; CHECK-NEXT: @llvm.masked.store
; CHECK-NEXT: @llvm.masked.load
define <2 x i8> @masks_with_a_lane(ptr %p, ptr %q, <2 x i8> %x) {
  call void @llvm.masked.store(<2 x i8> %x, ptr %p, <2 x i1> <i1 false, i1 true>)
  %r = call <2 x i8> @llvm.masked.load(ptr %q, <2 x i1> <i1 false, i1 true>, <2 x i8> %x)
  ret <2 x i8> %r
}

; CHECK-LABEL: @rules_on_scalable_vectors(
; CHECK-NEXT: add <vscale x 2 x i8> %x, splat (i8 7)
; CHECK-NEXT: ret
define <vscale x 2 x i8> @rules_on_scalable_vectors(<vscale x 2 x i8> %x) {
  %a = add <vscale x 2 x i8> %x, splat (i8 3)
  %b = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %a)
  %c = add <vscale x 2 x i8> %b, splat (i8 4)
  %d = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %c)
  ret <vscale x 2 x i8> %d
}

; CHECK-LABEL: @a_scalable_vector_may_have_more_lanes(
; CHECK-NEXT: extractelement <vscale x 2 x i8> %x, i32 5
define i8 @a_scalable_vector_may_have_more_lanes(<vscale x 2 x i8> %x) {
  %r = extractelement <vscale x 2 x i8> %x, i32 5
  ret i8 %r
}

; A scalable run at 2 starts at twice `vscale`, which a fixed run at 4 may be part of.
; CHECK-LABEL: @runs_of_lanes(
; CHECK: %c = call <2 x i8> @llvm.vector.extract{{.*}} %a, i64 4)
; CHECK-NEXT: call void (...) @use(<vscale x 2 x i8> %y, <2 x i8> %c)
define void @runs_of_lanes(<vscale x 8 x i8> %x, <vscale x 2 x i8> %y) {
  %a = call <vscale x 8 x i8> @llvm.vector.insert(<vscale x 8 x i8> %x, <vscale x 2 x i8> %y, i64 2)
  %b = call <vscale x 2 x i8> @llvm.vector.extract(<vscale x 8 x i8> %a, i64 2)
  %c = call <2 x i8> @llvm.vector.extract(<vscale x 8 x i8> %a, i64 4)
  call void (...) @use(<vscale x 2 x i8> %b, <2 x i8> %c)
  ret void
}

; CHECK-LABEL: @the_range_of_vscale(
; CHECK: %w = call i64 @llvm.vscale.i64()
; CHECK: call void (...) @use(i1 true, i1 %b, i64 %w)
define void @the_range_of_vscale() vscale_range(2, 8) {
  %s = call i16 @llvm.vscale()
  %a = icmp ult i16 %s, 9
  %b = icmp ult i16 %s, 8
  %n = call i8 @llvm.vscale()
  %w = sext i8 %n to i64
  call void (...) @use(i1 %a, i1 %b, i64 %w)
  ret void
}

@zeros = constant [64 x i8] zeroinitializer

; No such load may become a pointer, or a vector of the least length.
; CHECK-LABEL: @loads_of_other_vectors(
; CHECK: call void (...) @use(<2 x ptr> {{%a|zeroinitializer}}, <vscale x 2 x i8> {{%b|zeroinitializer}})
define void @loads_of_other_vectors() {
  %a = load <2 x ptr>, ptr @zeros
  %b = load <vscale x 2 x i8>, ptr @zeros
  call void (...) @use(<2 x ptr> %a, <vscale x 2 x i8> %b)
  ret void
}

; CHECK-LABEL: @a_scalable_store_may_be_short(
; CHECK-NEXT: store <8 x i8>
; CHECK-NEXT: store <vscale x 2 x i8>
; CHECK: load i8
define i8 @a_scalable_store_may_be_short(ptr %p, <8 x i8> %x) {
  store <8 x i8> %x, ptr %p
  store <vscale x 2 x i8> splat (i8 1), ptr %p
  %q = getelementptr i8, ptr %p, i64 5
  %r = load i8, ptr %q
  ret i8 %r
}

; The first two lanes of %b are 0 unless they are poison, and either may be poison alone.
; CHECK-LABEL: @alike_but_for_poison(
; CHECK: %r = call <4 x i8> @llvm.fshl.v4i8(<4 x i8> %s, <4 x i8> %t, <4 x i8> %b)
define <4 x i8> @alike_but_for_poison(<4 x i8> %x, <4 x i8> %y, <4 x i8> %z) {
  %b = and <4 x i8> %y, <i8 0, i8 0, i8 7, i8 3>
  call void (...) @use(<4 x i8> %b)
  %s = shufflevector <4 x i8> %x, <4 x i8> poison, <4 x i32> <i32 0, i32 0, i32 2, i32 3>
  %t = shufflevector <4 x i8> %z, <4 x i8> poison, <4 x i32> <i32 0, i32 0, i32 2, i32 3>
  %r = call <4 x i8> @llvm.fshl.v4i8(<4 x i8> %s, <4 x i8> %t, <4 x i8> %b)
  ret <4 x i8> %r
}
