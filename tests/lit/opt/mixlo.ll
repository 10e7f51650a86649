; An fma of halves and its conversion back are one instruction, if both may be contracted.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: contracted:
; CHECK: v_fma_mixlo_f16 v{{[0-9]+}}, -v0, v1, v2 op_sel_hi:[1,0,1]
; CHECK-NOT: v_cvt
define half @contracted(half %a, float %b, half %c) {
  %negative = fneg half %a
  %x = fpext half %negative to float
  %z = fpext half %c to float
  %sum = call contract float @llvm.fma.f32(float %x, float %b, float %z)
  %result = fptrunc contract float %sum to half
  ret half %result
}

; CHECK-LABEL: rounded_twice:
; CHECK: v_fma_mix_f32
; CHECK: v_cvt_f16_f32
define half @rounded_twice(half %a, float %b, float %c) {
  %x = fpext half %a to float
  %sum = call contract float @llvm.fma.f32(float %x, float %b, float %c)
  %result = fptrunc float %sum to half
  ret half %result
}
