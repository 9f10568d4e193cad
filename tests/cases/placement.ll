; RUN: egret opt %s

declare void @use(i32)
declare i1 @more()

; The new subtraction depends on nothing that the loop changes.
; CHECK-LABEL: @invariant_work_is_made_outside
; CHECK: entry:
; CHECK-NEXT: %d = sub i32 %x, %y
; CHECK: loop:
; CHECK-NEXT: phi
; CHECK-NEXT: call void @use(i32 %d)
define void @invariant_work_is_made_outside(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = add i32 %i, %x
  %b = add i32 %i, %y
  %d = sub i32 %a, %b
  call void @use(i32 %d)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 100
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @a_new_division_stays_behind_its_guard
; CHECK: divide:
; CHECK-NEXT: %r = urem i32 %x, %y
define void @a_new_division_stays_behind_its_guard(i32 %x, i32 %y) {
entry:
  %zero = icmp eq i32 %y, 0
  br label %loop
loop:
  br i1 %zero, label %latch, label %divide
divide:
  %q = udiv i32 %x, %y
  %m = mul i32 %q, %y
  %r = sub i32 %x, %m
  call void @use(i32 %r)
  br label %latch
latch:
  %go = call i1 @more()
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @siblings_share_nothing
; CHECK: mul i32 %x, %y
; CHECK: mul i32 %y, %x
define i32 @siblings_share_nothing(i32 %x, i32 %y, i1 %c) {
  br i1 %c, label %one, label %two
one:
  %a = mul i32 %x, %y
  ret i32 %a
two:
  %b = mul i32 %y, %x
  %same = or i32 %b, 0
  ret i32 %same
}

; Factoring would add an instruction, since both products have other uses.
; CHECK-LABEL: @shared_values_are_free
; CHECK: %r = add i32 %a, %b
define i32 @shared_values_are_free(i32 %x, i32 %y, i32 %z) {
  %a = mul i32 %x, %y
  %b = mul i32 %x, %z
  call void @use(i32 %a)
  call void @use(i32 %b)
  %r = add i32 %a, %b
  ret i32 %r
}

; Neither user gains alone from bypassing %t.
; CHECK-LABEL: @two_users_let_go_of_one_value
; CHECK-NEXT: %a = add i32 %x, 3
; CHECK-NEXT: %b = add i32 %x, 4
define void @two_users_let_go_of_one_value(i32 %x) {
  %t = add i32 %x, 1
  %a = add i32 %t, 2
  %b = add i32 %t, 3
  call void @use(i32 %a)
  call void @use(i32 %b)
  ret void
}

; CHECK-LABEL: @unreachable_code_may_use_itself
; CHECK: ret i32 %x
; CHECK: nowhere:
; CHECK-NEXT: br label %nowhere
define i32 @unreachable_code_may_use_itself(i32 %x) {
  %same = xor i32 %x, 0
  ret i32 %same
nowhere:
  %self = add i32 %self, %same
  br label %nowhere
}

; CHECK-LABEL: @optnone
; CHECK-NEXT: add i32 %x, 0
define i32 @optnone(i32 %x) noinline optnone {
  %same = add i32 %x, 0
  ret i32 %same
}
