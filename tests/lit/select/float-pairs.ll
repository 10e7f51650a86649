; Two f32 operations whose operands lie side by side become one packed operation.
; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs %s -o %t.s && FileCheck %s --check-prefix=CODE < %t.s
; RUN: %run-everywhere %s 'gfx90a gfx942 gfx950 gfx1100' 4 --grid 1 --block 1 f32:3

; CODE: v_pk_fma_f32
; CODE: v_pk_add_f32

; 3 * 1 - 1, 3 * 2 - 2, 3 - 3 and 3 - 4.
; CHECK: 2 4 0 -1

@numbers = addrspace(1) global <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>

define amdgpu_kernel void @k(float %s, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x float>, ptr addrspace(1) @numbers, i32 %id
  %v = load <4 x float>, ptr addrspace(1) %from
  %x0 = extractelement <4 x float> %v, i32 0
  %x1 = extractelement <4 x float> %v, i32 1
  %x2 = extractelement <4 x float> %v, i32 2
  %x3 = extractelement <4 x float> %v, i32 3
  %p0 = fmul contract float %x0, %s
  %y0 = fsub contract float %p0, %x0
  %p1 = fmul contract float %x1, %s
  %y1 = fsub contract float %p1, %x1
  %y2 = fsub float %s, %x2
  %y3 = fsub float %s, %x3
  %w0 = insertelement <4 x float> poison, float %y0, i32 0
  %w1 = insertelement <4 x float> %w0, float %y1, i32 1
  %w2 = insertelement <4 x float> %w1, float %y2, i32 2
  %w3 = insertelement <4 x float> %w2, float %y3, i32 3
  %result = fptosi <4 x float> %w3 to <4 x i32>
  store <4 x i32> %result, ptr addrspace(1) %out
  ret void
}
