; An output that may be in either bank may differ between lanes. An i1 can only be in the VGPR.
; RUN: for cpu in gfx942 gfx1100; do \
; RUN:   gfxc -mcpu=$cpu -verify-machineinstrs -filetype=hsaco %s -o %t && \
; RUN:   gfxc-run %t --strict --grid 4 --block 4 out:%t.bin:16 && od -An -td4 %t.bin; \
; RUN: done | FileCheck %s --match-full-lines
; CHECK-COUNT-2: 7 5 7 5

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = call i1 asm "v_and_b32 $0, 1, $1", "=sv,v"(i32 %id)
  %seven = call i32 asm "s_mov_b32 $0, 7", "=sv"()
  %result = select i1 %odd, i32 5, i32 %seven
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %p
  ret void
}
