; Neighbouring dwords of a raw buffer become one access, unless something between may touch them.
; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: merged:
; CHECK: buffer_load_dwordx3 v[[[#FIRST:]]:[[#]]], {{.*}} offset:16
; CHECK-NOT: buffer_load
; CHECK: buffer_store_dwordx2 {{.*}} offset:64
; CHECK-NOT: buffer_store
define amdgpu_kernel void @merged(ptr addrspace(8) %r) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 8
  %p0 = add i32 %at, 16
  %p1 = add i32 %at, 20
  %p2 = add i32 %at, 24
  %q0 = add i32 %at, 64
  %q1 = add i32 %at, 68
  %c = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %p2, i32 0, i32 0)
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %p0, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %p1, i32 0, i32 0)
  %sum = sub i32 %a, %b
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %c, ptr addrspace(8) %r, i32 %q1, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %sum, ptr addrspace(8) %r, i32 %q0, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: apart:
; CHECK-NOT: dwordx2 v
; CHECK: s_endpgm
define amdgpu_kernel void @apart(ptr addrspace(8) %r, ptr addrspace(8) %other) {
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %a, ptr addrspace(8) %other, i32 0, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 4, i32 0, i32 0)
  %swizzled = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 8, i32 0, i32 8)
  %next = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 12, i32 0, i32 8)
  %x = add i32 %b, %swizzled
  %y = add i32 %x, %next
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %y, ptr addrspace(8) %other, i32 4, i32 0, i32 0)
  ret void
}
