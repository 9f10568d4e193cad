; RUN: egret opt %s --disable-rules *
; What is found without any rule.

declare void @use(i32)

; CHECK-LABEL: @majority(
; CHECK-COUNT-4: {{ = (and|or|xor) }}
; CHECK-NEXT: ret
define i32 @majority(i32 %a, i32 %b, i32 %c) {
  %ab = and i32 %a, %b
  %bc = and i32 %b, %c
  %ca = and i32 %c, %a
  %two = or i32 %ab, %bc
  %r = or i32 %two, %ca
  ret i32 %r
}

; CHECK-LABEL: @four_in_a_row(
; CHECK-NEXT: add i32 %x, -1001
; CHECK-NEXT: icmp ult i32 {{.*}}, 4
; CHECK-NEXT: ret
define i1 @four_in_a_row(i32 %x) {
  %a = icmp eq i32 %x, 1003
  %b = icmp eq i32 %x, 1001
  %c = icmp eq i32 %x, 1004
  %d = icmp eq i32 %x, 1002
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %r = or i1 %ab, %cd
  ret i1 %r
}

; CHECK-LABEL: @bytes_swapped(
; CHECK-NEXT: call i16 @llvm.bswap.i16(i16 %x)
; CHECK-NEXT: ret
define i16 @bytes_swapped(i16 %x) {
  %low = and i16 %x, 255
  %up = mul i16 %low, 256
  %down = lshr i16 %x, 8
  %r = add i16 %up, %down
  ret i16 %r
}

; `and` would let poison in %b through where %a is false.
; CHECK-LABEL: @poison_stays_hidden(
; CHECK-NEXT: select i1 %a, i1 %b, i1 {{false|%a}}
; CHECK-NEXT: ret
define i1 @poison_stays_hidden(i1 %a, i1 %b) {
  %not = xor i1 %a, true
  %inner = or i1 %b, %not
  %r = select i1 %a, i1 %inner, i1 %a
  ret i1 %r
}

; They differ at one value in four billion.
; CHECK-LABEL: @nearly_always(
; CHECK: icmp eq
define i32 @nearly_always(i32 %x) {
  %y = xor i32 %x, 77
  %rare = icmp eq i32 %y, 1234567
  %r = select i1 %rare, i32 5, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @decided_by_a_branch(
; CHECK: small:
; CHECK-NEXT: ret i32 %x
; CHECK: large:
; CHECK-NEXT: ret i32 %y
define i32 @decided_by_a_branch(i32 %x, i32 %y) {
  %less = icmp ult i32 %x, %y
  br i1 %less, label %small, label %large
small:
  %a = call i32 @llvm.umin.i32(i32 %x, i32 %y)
  ret i32 %a
large:
  %b = call i32 @llvm.umin.i32(i32 %x, i32 %y)
  ret i32 %b
}

; CHECK-LABEL: @both_edges_lead_here(
; CHECK: join:
; CHECK-NEXT: icmp ult i32 %x, 20
define i1 @both_edges_lead_here(i32 %x) {
  %less = icmp ult i32 %x, 10
  br i1 %less, label %small, label %join
small:
  call void @use(i32 0)
  br label %join
join:
  %r = icmp ult i32 %x, 20
  ret i1 %r
}

; The call may not come back, so the assumption says nothing before it.
; CHECK-LABEL: @only_after_the_assumption(
; CHECK-NEXT: %before = and i32 %x, 63
; CHECK: call void @use(i32 %x)
define void @only_after_the_assumption(i32 %x) {
  %before = and i32 %x, 63
  call void @use(i32 %before)
  %less = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %less)
  %after = and i32 %x, 15
  call void @use(i32 %after)
  ret void
}

; No user looks at the bits that the `or` sets. The product may now wrap where it did not.
; CHECK-LABEL: @undemanded(
; CHECK-NEXT: %product = mul i32 %x, %y
; CHECK-NEXT: trunc
define i8 @undemanded(i32 %x, i32 %y) {
  %set = or i32 %x, -256
  %product = mul nsw i32 %set, %y
  %r = trunc i32 %product to i8
  ret i8 %r
}

; CHECK-LABEL: @demanded_by_another(
; CHECK-NEXT: or i32 %x, -256
; CHECK-NEXT: mul nsw
define i8 @demanded_by_another(i32 %x, i32 %y) {
  %set = or i32 %x, -256
  %product = mul nsw i32 %set, %y
  call void @use(i32 %product)
  %r = trunc i32 %product to i8
  ret i8 %r
}

; CHECK-LABEL: @a_chain_of_heirs(
; CHECK-NEXT: %r = trunc i32 %x to i8
; CHECK-NEXT: ret
define i8 @a_chain_of_heirs(i32 %x, i32 %y) {
  %high = shl i32 %y, 8
  %a = add i32 %x, %high
  %b = xor i32 %a, %high
  %c = add i32 %b, %high
  %r = trunc i32 %c to i8
  ret i8 %r
}
