; RUN: egret opt %s --no-default-rules --rules %S/float-forms.rules

define void @each(float %x, float %y, half %h, i8 %b, i16 %s, ptr %p) {
  ; CHECK: = fneg afn float %x
  %v1 = fneg ninf afn float %x
  store volatile float %v1, ptr %p
  ; CHECK: = call afn float @llvm.sqrt.f32(float %x)
  %v2 = call ninf afn float @llvm.sqrt(float %x)
  store volatile float %v2, ptr %p
  ; CHECK: = call afn float @llvm.fabs.f32(float %x)
  %v3 = call ninf afn float @llvm.fabs(float %x)
  store volatile float %v3, ptr %p
  ; CHECK: = call afn float @llvm.canonicalize.f32(float %x)
  %v4 = call ninf afn float @llvm.canonicalize(float %x)
  store volatile float %v4, ptr %p
  ; CHECK: = call afn float @llvm.floor.f32(float %x)
  %v5 = call ninf afn float @llvm.floor(float %x)
  store volatile float %v5, ptr %p
  ; CHECK: = call afn float @llvm.ceil.f32(float %x)
  %v6 = call ninf afn float @llvm.ceil(float %x)
  store volatile float %v6, ptr %p
  ; CHECK: = call afn float @llvm.trunc.f32(float %x)
  %v7 = call ninf afn float @llvm.trunc(float %x)
  store volatile float %v7, ptr %p
  ; CHECK: = call afn float @llvm.round.f32(float %x)
  %v8 = call ninf afn float @llvm.round(float %x)
  store volatile float %v8, ptr %p
  ; CHECK: = call afn float @llvm.roundeven.f32(float %x)
  %v9 = call ninf afn float @llvm.rint(float %x)
  store volatile float %v9, ptr %p
  ; CHECK: = fadd arcp float %x, %y
  %v10 = fadd ninf arcp float %x, %y
  store volatile float %v10, ptr %p
  ; CHECK: = fsub arcp float %x, %y
  %v11 = fsub ninf arcp float %x, %y
  store volatile float %v11, ptr %p
  ; CHECK: = fmul arcp float %x, %y
  %v12 = fmul ninf arcp float %x, %y
  store volatile float %v12, ptr %p
  ; CHECK: = fdiv arcp float %x, %y
  %v13 = fdiv ninf arcp float %x, %y
  store volatile float %v13, ptr %p
  ; CHECK: = frem arcp float %x, %y
  %v14 = frem ninf arcp float %x, %y
  store volatile float %v14, ptr %p
  ; CHECK: = call arcp float @llvm.copysign.f32(float %x, float %y)
  %v15 = call ninf arcp float @llvm.copysign(float %x, float %y)
  store volatile float %v15, ptr %p
  ; CHECK: = call arcp float @llvm.minimum.f32(float %x, float %y)
  %v16 = call ninf arcp float @llvm.minimum(float %x, float %y)
  store volatile float %v16, ptr %p
  ; CHECK: = call arcp float @llvm.maximum.f32(float %x, float %y)
  %v17 = call ninf arcp float @llvm.maximum(float %x, float %y)
  store volatile float %v17, ptr %p
  ; CHECK: = call arcp float @llvm.minimumnum.f32(float %x, float %y)
  %v18 = call ninf arcp float @llvm.minimumnum(float %x, float %y)
  store volatile float %v18, ptr %p
  ; CHECK: = call arcp float @llvm.maximumnum.f32(float %x, float %y)
  %v19 = call ninf arcp float @llvm.maximumnum(float %x, float %y)
  store volatile float %v19, ptr %p
  ; CHECK: = call arcp float @llvm.minnum.f32(float %x, float %y)
  %v20 = call ninf arcp float @llvm.minnum(float %x, float %y)
  store volatile float %v20, ptr %p
  ; CHECK: = call arcp float @llvm.maxnum.f32(float %x, float %y)
  %v21 = call ninf arcp float @llvm.maxnum(float %x, float %y)
  store volatile float %v21, ptr %p
  ; CHECK: = fcmp arcp oeq float %x, %y
  %v22 = fcmp ninf arcp oeq float %x, %y
  store volatile i1 %v22, ptr %p
  ; CHECK: = fcmp arcp one float %x, %y
  %v23 = fcmp ninf arcp one float %x, %y
  store volatile i1 %v23, ptr %p
  ; CHECK: = fcmp arcp ord float %x, %y
  %v24 = fcmp ninf arcp ord float %x, %y
  store volatile i1 %v24, ptr %p
  ; CHECK: = fcmp arcp olt float %x, %y
  %v25 = fcmp ninf arcp olt float %x, %y
  store volatile i1 %v25, ptr %p
  ; CHECK: = fcmp arcp ole float %x, %y
  %v26 = fcmp ninf arcp ole float %x, %y
  store volatile i1 %v26, ptr %p
  ; CHECK: = fcmp arcp ueq float %x, %y
  %v27 = fcmp ninf arcp ueq float %x, %y
  store volatile i1 %v27, ptr %p
  ; CHECK: = fcmp arcp une float %x, %y
  %v28 = fcmp ninf arcp une float %x, %y
  store volatile i1 %v28, ptr %p
  ; CHECK: = fcmp arcp uno float %x, %y
  %v29 = fcmp ninf arcp uno float %x, %y
  store volatile i1 %v29, ptr %p
  ; CHECK: = fcmp arcp ult float %x, %y
  %v30 = fcmp ninf arcp ult float %x, %y
  store volatile i1 %v30, ptr %p
  ; CHECK: = fcmp arcp ule float %x, %y
  %v31 = fcmp ninf arcp ule float %x, %y
  store volatile i1 %v31, ptr %p
  ; CHECK: = fcmp arcp olt float %y, %x
  %v32 = fcmp ninf arcp ogt float %x, %y
  store volatile i1 %v32, ptr %p
  ; CHECK: = fcmp arcp ole float %y, %x
  %v33 = fcmp ninf arcp oge float %x, %y
  store volatile i1 %v33, ptr %p
  ; CHECK: = fcmp arcp ult float %y, %x
  %v34 = fcmp ninf arcp ugt float %x, %y
  store volatile i1 %v34, ptr %p
  ; CHECK: = fcmp arcp ule float %y, %x
  %v35 = fcmp ninf arcp uge float %x, %y
  store volatile i1 %v35, ptr %p
  ; CHECK: = fpext nsz float %x to double
  %v36 = fpext ninf nsz float %x to double
  store volatile double %v36, ptr %p
  ; CHECK: = fptrunc nsz float %x to half
  %v37 = fptrunc ninf nsz float %x to half
  store volatile half %v37, ptr %p
  ; CHECK: = sitofp i8 %b to float
  %v38 = uitofp nneg i8 %b to float
  store volatile float %v38, ptr %p
  %wide = zext i8 %b to i32
  ; CHECK: = uitofp i8 %b to float
  %v39 = sitofp i32 %wide to float
  store volatile float %v39, ptr %p
  %long = fpext half %h to double
  ; CHECK: = call i8 @llvm.fptosi.sat.i8.f16(half %h)
  %v40 = call i8 @llvm.fptosi.sat(double %long)
  store volatile i8 %v40, ptr %p
  %whole = call float @llvm.trunc(float %y)
  ; CHECK: = fptoui float %y to i8
  %v41 = fptoui float %whole to i8
  store volatile i8 %v41, ptr %p
  %as_half = bitcast i16 %s to half
  ; CHECK: = bitcast i16 %s to bfloat
  %v42 = bitcast half %as_half to bfloat
  store volatile bfloat %v42, ptr %p
  ret void
}
