// RUN: egret opt %s

// CHECK-LABEL: @floorf(
// CHECK: llvm.intr.floor{{.*}}f64
llvm.func @floorf(%x: f32) -> f32 {
  %wide = llvm.fpext %x : f32 to f64
  %whole = llvm.intr.floor(%wide) : (f64) -> f64
  %r = llvm.fptrunc %whole : f64 to f32
  llvm.return %r : f32
}

// CHECK-LABEL: @other(
// CHECK-NEXT: llvm.intr.floor{{.*}}f32
llvm.func @other(%x: f32) -> f32 {
  %wide = llvm.fpext %x : f32 to f64
  %whole = llvm.intr.floor(%wide) : (f64) -> f64
  %r = llvm.fptrunc %whole : f64 to f32
  llvm.return %r : f32
}
