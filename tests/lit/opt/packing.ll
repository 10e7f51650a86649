; Scalar code on neighbours in memory is packed, and a choice beside a constant is a maximum.
; RUN: rm -rf %t && mkdir %t && cd %t && %python %S/../intrinsics/Inputs/fill.py
; RUN: gfxc --optimize -mcpu=gfx942 %s -o - | FileCheck %s
; DEFINE: %{run} = gfxc-run --strict code --grid 64 --block 64 in:input out:got:1024
; RUN: gfxc -O0 -mcpu=gfx942 -filetype=hsaco %s -o code && %{run} && mv got expected
; RUN: gfxc --optimize -mcpu=gfx942 -filetype=hsaco %s -o code && %{run} && cmp got expected

; CHECK-DAG: v_pk_mul_lo_u16
; CHECK-DAG: v_max_f32{{.*}} 1.0
; This choice gives the NaN, and so is no maximum.
; CHECK-DAG: v_cndmask_b32
define amdgpu_kernel void @k(ptr addrspace(1) noalias align 4 %in, ptr addrspace(1) noalias align 4 %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %p1 = getelementptr i16, ptr addrspace(1) %p0, i32 1
  %a = load i16, ptr addrspace(1) %p0, align 4
  %b = load i16, ptr addrspace(1) %p1
  %aa = mul i16 %a, %a
  %bb = mul i16 %b, %b
  ; Among these are signalling and quiet NaNs.
  %bits = shl i32 %id, 26
  %more = or i32 %bits, 58720257
  %x = bitcast i32 %more to float
  %above = fcmp olt float 1.0, %x
  %number = select i1 %above, float %x, float 1.0
  %below = fcmp olt float %x, 2.0
  %any = select i1 %below, float 2.0, float %x
  %q0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id
  %q1 = getelementptr i16, ptr addrspace(1) %q0, i32 1
  %q2 = getelementptr i32, ptr addrspace(1) %q0, i32 1
  %q3 = getelementptr i32, ptr addrspace(1) %q0, i32 2
  store i16 %bb, ptr addrspace(1) %q1
  store i16 %aa, ptr addrspace(1) %q0, align 4
  store float %number, ptr addrspace(1) %q2
  store float %any, ptr addrspace(1) %q3
  ret void
}
