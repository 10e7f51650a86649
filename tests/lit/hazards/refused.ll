; Inline assembly may not hold an instruction whose hazards gfxc has no rules for.
; DEFINE: %{line} =
; DEFINE: %{check} = sed 's/s_nop 0/%{line}/' %s | not gfxc -mcpu=gfx1250 -o - 2>&1 | FileCheck %s
; REDEFINE: %{line} = v_perm_pk16_b4_u4 v[0:1], v2, v3, v[4:5]
; RUN: %{check}
; REDEFINE: %{line} = s_set_vgpr_msb 1
; RUN: %{check}

; Nor may a tuple run on into the registers that hold spills.
; RUN: sed 's/s_nop 0/ds_load_b128 v[254:257], v0/' %s | not gfxc -mcpu=gfx1250 -o - 2>&1 | FileCheck %s --check-prefix=HIGH
; HIGH: :[[#@LINE+4]]:3: error: {{.*}}the registers past v255 are the compiler's

; CHECK: is not supported on gfx1250: gfxc doesn't know its hazards
define amdgpu_kernel void @kernel() {
  call void asm sideeffect "s_nop 0", ""()
  ret void
}
