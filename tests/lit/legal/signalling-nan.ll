; minimumnum must quiet an operand whose multiply by one is folded away, but not a real sum.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: gfxc -mcpu=gfx942 -filetype=hsaco %s -o k.hsaco
; RUN: gfxc-run k.hsaco --grid 1 --block 1 out:got:8 u32:0x7f800001 f32:2
; RUN: od -An -j4 -tf4 got | grep -w 2
; RUN: gfxc -mcpu=gfx942 %s -o - | FileCheck %s

define amdgpu_kernel void @test(ptr addrspace(1) %out, float %x, float %y) {
  %same = fmul nsz float %x, 1.0
  %negative = fneg float %same
  store volatile float %negative, ptr addrspace(1) %out
  %least = call float @llvm.minimumnum.f32(float %same, float %y)
  %next = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %least, ptr addrspace(1) %next
  ret void
}

; CHECK-LABEL: {{^}}of_sum:
; CHECK: v_add_f32
; CHECK-NEXT: v_min_f32
define float @of_sum(float %x, float %y) {
  %sum = fadd float %x, %y
  %least = call float @llvm.minimumnum.f32(float %sum, float 2.0)
  ret float %least
}
