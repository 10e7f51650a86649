; The stores can merge at the second and the loads at the first, but not both at once: the second
; load reads what the first store wrote.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 1 --block 1 out:%t.bin:20 && od -An -w20 -tu4 %t.bin | FileCheck %s
; CHECK: 0 5 6 0 5{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %p0, i32 2
  %p3 = getelementptr i32, ptr addrspace(1) %p0, i32 3
  %p4 = getelementptr i32, ptr addrspace(1) %p0, i32 4
  store i32 5, ptr addrspace(1) %p1
  %a = load i32, ptr addrspace(1) %p0
  store i32 6, ptr addrspace(1) %p2
  %b = load i32, ptr addrspace(1) %p1
  store i32 %a, ptr addrspace(1) %p3
  store i32 %b, ptr addrspace(1) %p4
  ret void
}
