; A load passes the stores that cannot reach it, and no others.
; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s

@first = addrspace(3) global [256 x i32] poison
@second = addrspace(3) global [256 x i32] poison

; CHECK-LABEL: other_offset:
; CHECK-NOT:   global_store_dword
; CHECK:       global_load_dword {{.*}} offset:1024
define amdgpu_kernel void @other_offset(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %b = getelementptr i32, ptr addrspace(1) %a, i32 256
  %x = load i32, ptr addrspace(1) %a
  %x2 = mul i32 %x, %x
  store i32 %x2, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %y2 = mul i32 %y, %y
  store i32 %y2, ptr addrspace(1) %b
  ret void
}

; CHECK-LABEL: overlapping:
; CHECK:       global_load_dword
; CHECK:       global_store_dword
; CHECK:       global_load_ubyte {{.*}} offset:3
define amdgpu_kernel void @overlapping(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i64, ptr addrspace(1) %p, i32 %id
  %b = getelementptr i8, ptr addrspace(1) %a, i32 3
  %x = load i32, ptr addrspace(1) %a
  %x2 = mul i32 %x, %x
  store i32 %x2, ptr addrspace(1) %a
  %y = load i8, ptr addrspace(1) %b
  %y2 = mul i8 %y, %y
  store i8 %y2, ptr addrspace(1) %b
  ret void
}

; CHECK-LABEL: other_variable:
; CHECK:       ds_read_b32
; CHECK:       ds_read_b32
; CHECK:       ds_write_b32
; CHECK:       ds_write_b32
define amdgpu_kernel void @other_variable(i32 %i, i32 %j) {
  %a = getelementptr i32, ptr addrspace(3) @first, i32 %i
  %b = getelementptr i32, ptr addrspace(3) @second, i32 %j
  %x = load i32, ptr addrspace(3) %a
  %x2 = mul i32 %x, %x
  store i32 %x2, ptr addrspace(3) %a
  %y = load i32, ptr addrspace(3) %b
  %y2 = mul i32 %y, %y
  store i32 %y2, ptr addrspace(3) %b
  ret void
}

; A pointer that is passed in may lead into either variable.
; CHECK-LABEL: unknown_variable:
; CHECK:       ds_read_b32
; CHECK:       ds_write_b32
; CHECK:       ds_read_b32
; CHECK:       ds_write_b32
; CHECK:       ds_read_b32
; CHECK:       ds_write_b32
define amdgpu_kernel void @unknown_variable(ptr addrspace(3) %b, i32 %i, i32 %j) {
  %a = getelementptr i32, ptr addrspace(3) @first, i32 %i
  %c = getelementptr i32, ptr addrspace(3) @second, i32 %j
  %x = load i32, ptr addrspace(3) %a
  %x2 = mul i32 %x, %x
  store i32 %x2, ptr addrspace(3) %a
  %y = load i32, ptr addrspace(3) %b
  %y2 = mul i32 %y, %y
  store i32 %y2, ptr addrspace(3) %b
  %z = load i32, ptr addrspace(3) %c
  %z2 = mul i32 %z, %z
  store i32 %z2, ptr addrspace(3) %c
  ret void
}
