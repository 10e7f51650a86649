; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s

; An input's SGPRs take arguments only if an attribute says that it isn't passed.
; CHECK-LABEL: {{^}}after_inputs:
; CHECK:       v_mov_b32_e32 v0, s16
define i32 @after_inputs(<4 x i32> inreg %first, i32 inreg %fifth) {
  ret i32 %fifth
}

; CHECK-LABEL: {{^}}in_place_of_an_input:
; CHECK:       v_mov_b32_e32 v0, s4
define i32 @in_place_of_an_input(<4 x i32> inreg %first, i32 inreg %fifth) "amdgpu-no-dispatch-ptr" {
  ret i32 %fifth
}

; CHECK-LABEL: {{^}}clobbers_return_address:
; CHECK:       v_writelane_b32 [[LANES:v[0-9]+]], s31, 0
; CHECK:       s_mov_b32 s31, 0
; CHECK:       v_readlane_b32 s31, [[LANES]], 0
define void @clobbers_return_address() {
  call void asm sideeffect "s_mov_b32 s31, 0", "~{s31}"()
  ret void
}

; CHECK-LABEL: {{^}}lists_the_stack_pointer:
; CHECK:       s_nop 1
define void @lists_the_stack_pointer() {
  call void asm sideeffect "s_nop 1", "~{s32},~{s33}"()
  ret void
}

; CHECK-LABEL: {{^}}accumulator_to_scalar:
; CHECK:       v_accvgpr_read_b32 [[COPY:v[0-9]+]], a0
; CHECK:       v_readfirstlane_b32 {{s[0-9]+}}, [[COPY]]
define void @accumulator_to_scalar() {
  %value = call i32 asm "v_accvgpr_write_b32 $0, 1", "=a"()
  call void asm sideeffect "s_mov_b32 m0, $0", "s,~{m0}"(i32 %value)
  ret void
}

; CHECK-LABEL: {{^}}reserves:
; CHECK:       .amdhsa_next_free_vgpr 101
; CHECK:       .amdhsa_next_free_sgpr 61
define amdgpu_kernel void @reserves() {
  call void asm sideeffect "", "~{v100},~{s60}"()
  ret void
}
