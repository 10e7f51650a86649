; An approximate quotient divides by an approximate root, which still keeps denormals.
; RUN: gfxc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 --optimize %s -o - | FileCheck %s --implicit-check-not=v_fma
; CHECK: v_ldexp_f32
; CHECK: v_sqrt_f32
; CHECK: v_rcp_f32
define float @quotient(float %x, float %y) {
  %root = call float @llvm.sqrt.f32(float %x)
  %quotient = fdiv afn float %y, %root
  ret float %quotient
}
