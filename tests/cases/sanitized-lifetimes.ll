; RUN: egret opt %s

declare void @keep(ptr)

; The markers are how AddressSanitizer learns that the callee uses `%x` too late.
; CHECK-LABEL: @checked(
; CHECK: llvm.lifetime.start
; CHECK: llvm.lifetime.end
define void @checked() sanitize_address {
  %x = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  call void @llvm.lifetime.end.p0(ptr %x)
  call void @keep(ptr %x)
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NOT: llvm.lifetime
; CHECK: ret
define void @plain() {
  %x = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  call void @llvm.lifetime.end.p0(ptr %x)
  call void @keep(ptr %x)
  ret void
}
