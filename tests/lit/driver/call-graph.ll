; A kernel's descriptor covers all that it may call.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

@common = addrspace(3) global [8 x i32] poison
@apart = addrspace(3) global [100 x i32] poison
@own = addrspace(3) global i32 poison
@dynamic = external addrspace(3) global [0 x i32], align 64

declare hidden void @foreign()
declare i32 @llvm.amdgcn.workitem.id.y()

define internal void @leaf() {
  %array = alloca [1000 x i32], addrspace(5)
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %y
  store volatile i32 1, ptr addrspace(5) %place
  store i32 %y, ptr addrspace(3) @common
  ret void
}

define internal void @middle(i32 %i) {
  %array = alloca [500 x i32], addrspace(5)
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store volatile i32 1, ptr addrspace(5) %place
  call void @leaf()
  store i32 1, ptr addrspace(3) @dynamic
  ret void
}

; CHECK-LABEL: .amdhsa_kernel nested
; CHECK: .amdhsa_group_segment_fixed_size 64
; CHECK: .amdhsa_private_segment_fixed_size 6{{0[0-9][0-9]$}}
; CHECK: .amdhsa_user_sgpr_dispatch_ptr 0
; CHECK: .amdhsa_uses_dynamic_stack 0
; CHECK: .amdhsa_system_vgpr_workitem_id 1
define amdgpu_kernel void @nested(i32 %i) {
  store i32 1, ptr addrspace(3) @own
  call void @middle(i32 %i)
  ret void
}

define internal void @even() {
  store i32 1, ptr addrspace(3) @apart
  call void @odd()
  ret void
}

define internal void @odd() {
  call void @even()
  ret void
}

; No kernel reaches both @apart and @common, so they share addresses.
; CHECK-LABEL: .amdhsa_kernel recursive
; CHECK: .amdhsa_group_segment_fixed_size 400
; CHECK: .amdhsa_uses_dynamic_stack 1
; CHECK: .amdhsa_system_vgpr_workitem_id 0
define amdgpu_kernel void @recursive() {
  call void @odd()
  ret void
}

; CHECK-LABEL: .amdhsa_kernel outward
; CHECK: .amdhsa_group_segment_fixed_size 0
; CHECK: .amdhsa_user_sgpr_dispatch_ptr 1
; CHECK: .amdhsa_uses_dynamic_stack 1
; CHECK: .amdhsa_next_free_vgpr 192
define amdgpu_kernel void @outward() {
  call void @foreign()
  ret void
}
