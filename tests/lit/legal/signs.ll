; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -filetype=hsaco -o %t
; RUN: gfxc-run %t --kernel whole_turn --grid 1 --block 1 out:%t.bin:4 i32:1
; RUN: od -An -tx4 %t.bin | FileCheck %s --check-prefix=ZERO
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck %s

; The sine of a whole turn is +0 in either direction, so its negation is -0.
; ZERO: 80000000
define amdgpu_kernel void @whole_turn(ptr addrspace(1) %out, i32 %turns) {
  %angle = sitofp i32 %turns to float
  %sine = call float @llvm.amdgcn.sin.f32(float %angle)
  %negative = fneg float %sine
  store float %negative, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: any_zero:
; CHECK:       v_sin_f32_e64 v0, -v0
define float @any_zero(float %angle) {
  %sine = call nsz float @llvm.amdgcn.sin.f32(float %angle)
  %negative = fneg float %sine
  ret float %negative
}

; CHECK-LABEL: magnitude:
; CHECK:       v_cvt_f64_f32_e64 v[0:1], |v0|
define double @magnitude(float %x) {
  %wide = fpext nnan float %x to double
  %size = call double @llvm.fabs.f64(double %wide)
  ret double %size
}
