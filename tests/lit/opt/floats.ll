; The optimiser's folds of floats. The generated kernels of the family `folds` check their values.
; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - | FileCheck %s

; The device libraries ask this way whether denormals are flushed. Only a caller knows.
define internal i32 @flushes() "denormal-fp-math"="dynamic,dynamic" {
  %least = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
  %is_zero = call i1 @llvm.is.fpclass.f32(float %least, i32 64)
  %answer = select i1 %is_zero, i32 11, i32 22
  ret i32 %answer
}

; CHECK-LABEL: kept:
; CHECK-NOT: v_cmp
; CHECK: v_mov_b32_e32 v0, 22
define i32 @kept() {
  %answer = call i32 @flushes()
  ret i32 %answer
}

; CHECK-LABEL: flushed:
; CHECK-NOT: v_cmp
; CHECK: v_mov_b32_e32 v0, 11
define i32 @flushed() "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %answer = call i32 @flushes()
  ret i32 %answer
}

; CHECK-LABEL: unknown_mode:
; CHECK: v_cmp_class_f32
define i32 @unknown_mode() "denormal-fp-math"="dynamic,dynamic" {
  %answer = call i32 @flushes()
  ret i32 %answer
}

; CHECK-LABEL: half_of:
; CHECK-NOT: f64
; CHECK: v_mul_f32_e32 v0, 0.5, v0
; CHECK-NOT: v_
; CHECK: s_setpc
define float @half_of(float %x) {
  %wide = fpext float %x to double
  %product = fmul double %wide, 0.5
  %result = fptrunc double %product to float
  ret float %result
}

; No float is a tenth.
; CHECK-LABEL: tenth_of:
; CHECK: v_mul_f64
define float @tenth_of(float %x) {
  %wide = fpext float %x to double
  %product = fmul double %wide, 0.1
  %result = fptrunc double %product to float
  ret float %result
}

; CHECK-LABEL: below_a_tenth:
; CHECK-NOT: f64
; CHECK: v_cmp_ge_f32_e32 vcc_lo, 0x3dcccccc, v0
define i1 @below_a_tenth(float %x) {
  %wide = fpext float %x to double
  %is_below = fcmp olt double %wide, 0.1
  ret i1 %is_below
}

; An image's coordinate, as the device libraries adjust it for a sampler that is not normalised.
; CHECK-LABEL: coordinate:
; CHECK: v_cvt_f32_i32_e32 v0, v0
; CHECK-NOT: v_
; CHECK: s_setpc
define float @coordinate(i32 %i) {
  %x = sitofp i32 %i to float
  %scaled = fmul float %x, 1.0
  %whole = call float @llvm.floor.f32(float %scaled)
  %inverse = call float @llvm.amdgcn.rcp.f32(float 1.0)
  %result = fmul float %whole, %inverse
  ret float %result
}

; CHECK-LABEL: log_of_two:
; CHECK: v_mov_b32_e32 v0, 0x3f317218
define float @log_of_two() {
  %result = call float @llvm.log.f32(float 2.0)
  ret float %result
}

; CHECK-LABEL: gathered:
; CHECK: v_mul_f32_e32 v0, 0x41700000, v0
; CHECK-NOT: v_
; CHECK: s_setpc
define float @gathered(float %x) {
  %thrice = fmul reassoc nsz float %x, 3.0
  %result = fmul reassoc nsz float %thrice, 5.0
  ret float %result
}

; CHECK-LABEL: not_gathered:
; CHECK-COUNT-2: v_mul_f32
define float @not_gathered(float %x) {
  %thrice = fmul float %x, 3.0
  %result = fmul reassoc nsz float %thrice, 5.0
  ret float %result
}

; CHECK-LABEL: greater:
; CHECK: v_max_f32_e32 v0, v0, v1
define float @greater(float %a, float %b) {
  %is_greater = fcmp nnan ogt float %a, %b
  %result = select nsz i1 %is_greater, float %a, float %b
  ret float %result
}

; The cast rounds the product, so that is not fused with the sum.
; CHECK-LABEL: rounded_by_its_cast:
; CHECK: v_mul_f32
; CHECK: v_add_f32
define float @rounded_by_its_cast(float %x, float %y) {
  %wide = fpext contract float %x to double
  %square = fmul contract double %wide, %wide
  %narrow = fptrunc contract double %square to float
  %result = fadd contract float %narrow, %y
  ret float %result
}

; 2051 is halfway between two halves, and the even one is 2052.
; CHECK-LABEL: tie:
; CHECK: 0x6802
define half @tie() {
  %sum = fadd half 2048.0, 3.0
  ret half %sum
}
