; The device libraries' pow is one operation for some exponents, also by way of a wrapper.
; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - | FileCheck %s

define internal float @__ocml_pow_f32(float %x, float %y) {
  %result = call float @llvm.pow.f32(float %x, float %y)
  ret float %result
}

define internal double @__ocml_pown_f64(double %x, i32 %n) {
  %result = call double @llvm.powi.f64.i32(double %x, i32 %n)
  ret double %result
}

define internal float @powf(float %x, float %y) {
  %result = call float @__ocml_pow_f32(float %x, float %y)
  ret float %result
}

; CHECK-LABEL: square:
; CHECK-NOT: v_
; CHECK: v_mul_f32_e32 v0, v0, v0
; CHECK-NOT: v_
; CHECK: s_setpc
define float @square(float %x) {
  %result = call float @powf(float %x, float 2.0)
  ret float %result
}

; CHECK-LABEL: itself:
; CHECK-NOT: v_
; CHECK: s_setpc
define float @itself(float %x) {
  %result = call float @powf(float %x, float 1.0)
  ret float %result
}

; CHECK-LABEL: one:
; CHECK: v_mov_b32_e32 v0, 1.0
define float @one(float %x) {
  %result = call float @powf(float %x, float 0.0)
  ret float %result
}

; CHECK-LABEL: inverse:
; CHECK: v_div_fixup_f64 v[0:1], {{.*}}, v[0:1], 1.0
define double @inverse(double %x) {
  %result = call double @__ocml_pown_f64(double %x, i32 -1)
  ret double %result
}

; CHECK-LABEL: cube:
; CHECK-NOT: s_swappc
; CHECK: v_exp_f32
define float @cube(float %x) {
  %result = call float @powf(float %x, float 3.0)
  ret float %result
}
