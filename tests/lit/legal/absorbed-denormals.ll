; exp2 needs no scaling where a denormal result would be lost anyway.
; RUN: gfxc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}plus_one:
; CHECK-NOT: v_ldexp
; CHECK: v_exp_f32
; CHECK-NOT: v_ldexp
define float @plus_one(float %x) {
  %power = call float @llvm.exp2.f32(float %x)
  %sum = fadd float %power, 1.0
  ret float %sum
}

; CHECK-LABEL: {{^}}to_half:
; CHECK-NOT: v_ldexp
; CHECK: v_cvt_f16_f32
define half @to_half(float %x) {
  %power = call float @llvm.exp2.f32(float %x)
  %half = fptrunc float %power to half
  ret half %half
}

; CHECK-LABEL: {{^}}plus_tiny:
; CHECK: v_ldexp
define float @plus_tiny(float %x) {
  %power = call float @llvm.exp2.f32(float %x)
  %sum = fadd float %power, 0x3870000000000000
  ret float %sum
}
