; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}merged:
; CHECK:       s_load_dwordx4
; CHECK:       global_load_dwordx2 {{v\[[0-9:]+\]}}, [[OFFSET:v[0-9]+]], {{s\[[0-9:]+\]}} offset:64
; CHECK:       global_store_dword [[OFFSET]], {{v[0-9]+}}, {{s\[[0-9:]+\]}}
define amdgpu_kernel void @merged(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = add nuw i32 %id, 16
  %j = add nuw i32 %id, 17
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %q = getelementptr i32, ptr addrspace(1) %in, i32 %j
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %sum = add i32 %a, %b
  %r = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %r
  ret void
}

; The scalar cache doesn't see stores, so only the load before one may use it.
; CHECK-LABEL: {{^}}clobbered:
; CHECK:       s_load_dword s{{.*}}0x20
; CHECK:       global_store_dword
; CHECK:       global_load_dword {{.*}} offset:64
define amdgpu_kernel void @clobbered(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %p = getelementptr i32, ptr addrspace(1) %in, i32 8
  %q = getelementptr i32, ptr addrspace(1) %in, i32 16
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(1) %out
  %b = load i32, ptr addrspace(1) %q
  store volatile i32 %b, ptr addrspace(1) %out
  ret void
}

; Nor one after an atomic that may have heard from a wave on the other side of the branch.
; CHECK-LABEL: {{^}}handed_over:
; CHECK:       global_load_dword {{.*}} offset:64
define amdgpu_kernel void @handed_over(ptr addrspace(1) %data, ptr addrspace(3) %flag, i1 %reads) {
  %p = getelementptr i32, ptr addrspace(1) %data, i32 16
  br i1 %reads, label %read, label %write
read:
  %seen = load atomic i32, ptr addrspace(3) %flag syncscope("workgroup") acquire, align 4
  %value = load i32, ptr addrspace(1) %p
  store i32 %value, ptr addrspace(3) %flag
  ret void
write:
  store i32 1, ptr addrspace(1) %p
  store atomic i32 1, ptr addrspace(3) %flag syncscope("workgroup") release, align 4
  ret void
}

; A flat access picks its aperture by the base alone.
; CHECK-LABEL: {{^}}flat_offsets:
; CHECK:       flat_load_dword {{.*}} offset:16
; CHECK:       flat_store_dword {{v\[[0-9:]+\], v[0-9]+$}}
define void @flat_offsets(ptr %from, ptr %to) {
  %p = getelementptr inbounds i8, ptr %from, i64 16
  %q = getelementptr nuw i8, ptr %to, i64 16
  %value = load i32, ptr %p
  store i32 %value, ptr %q
  ret void
}
