; Two 16-bit loads fill one register, even if they are packed twice, and in other blocks.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck %s --implicit-check-not=v_perm
; CHECK: global_load_u16 [[BOTH:v[0-9]+]]
; CHECK-NEXT: global_load_d16_hi_b16 [[BOTH]]

; Where loads may complete in any order, or clear the other half, a permute does it.
; RUN: gfxc -mcpu=gfx1201 %s -o - | FileCheck %s --check-prefix=APART --implicit-check-not=d16_hi
; RUN: gfxc -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=APART --implicit-check-not=d16_hi
; APART: v_perm_b32

; RUN: head -c 4096 %s %s %s %s > in
; RUN: sh %S/../intrinsics/Inputs/same-as-llc.sh %s "gfx942 gfx1100 gfx1201" --grid 64 --block 64 in:in out:got:512

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr half, ptr addrspace(1) %in, i32 %id
  %second = getelementptr half, ptr addrspace(1) %first, i32 100
  %low = load half, ptr addrspace(1) %first
  %high = load half, ptr addrspace(1) %second
  %place = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id
  %is_odd = trunc i32 %id to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %a = insertelement <2 x half> poison, half %low, i32 0
  %b = insertelement <2 x half> %a, half %high, i32 1
  store <2 x half> %b, ptr addrspace(1) %place
  ret void
even:
  %c = insertelement <2 x half> poison, half %low, i32 0
  %d = insertelement <2 x half> %c, half %high, i32 1
  %next = getelementptr i32, ptr addrspace(1) %place, i32 1
  store <2 x half> %d, ptr addrspace(1) %next
  ret void
}
