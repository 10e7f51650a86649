; RUN: gfxc -mtriple=amdgcn -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}compute:
; CHECK:       v_add_f32_e32 v0, s1, v1
; CHECK-NOT:   s_endpgm
define amdgpu_cs float @compute(float %unused, i32 inreg %spare, float inreg %a, float %b) {
  %sum = fadd float %a, %b
  ret float %sum
}

; An input that isn't read takes no register...
; CHECK-LABEL: {{^}}pixel:
; CHECK:       v_sqrt_f32_e32 v0, v0
define amdgpu_ps float @pixel(<2 x float> %unused, float %a) {
  %root = call float @llvm.amdgcn.sqrt.f32(float %a)
  ret float %root
}

; ...unless it is named.
; CHECK-LABEL: {{^}}named_inputs:
; CHECK:       v_sqrt_f32_e32 v0, v2
define amdgpu_ps float @named_inputs(<2 x float> %unused, float %a) "InitialPSInputAddr"="1" {
  %root = call float @llvm.amdgcn.sqrt.f32(float %a)
  ret float %root
}

; With no interpolant among the first seven, the first is turned on.
; CHECK-LABEL: {{^}}no_interpolant:
; CHECK:       v_sqrt_f32_e32 v0, v2
define amdgpu_ps float @no_interpolant(i32, i32, i32, i32, i32, i32, i32, float %a) {
  %root = call float @llvm.amdgcn.sqrt.f32(float %a)
  ret float %root
}

; The epilogue may read a result at once.
; CHECK-LABEL: {{^}}loaded:
; CHECK:       global_load_b32 v0
; CHECK-NEXT:  s_waitcnt vmcnt(0)
define amdgpu_cs float @loaded(ptr addrspace(1) %p) {
  %value = load float, ptr addrspace(1) %p
  ret float %value
}
