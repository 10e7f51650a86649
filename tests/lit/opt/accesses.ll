; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - \
; RUN:   | FileCheck %s --implicit-check-not=global_load

@word = addrspace(3) global i32 undef

; Different noalias arguments: the second load goes.
; CHECK-LABEL: {{^}}apart:
; CHECK: global_load_b32
define amdgpu_kernel void @apart(ptr addrspace(1) noalias %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %b
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}may_alias:
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @may_alias(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %b
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}next_word:
; CHECK: global_load_b32
define amdgpu_kernel void @next_word(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i64 4
  store i32 1, ptr addrspace(1) %next
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}last_byte:
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @last_byte(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  %last = getelementptr i8, ptr addrspace(1) %p, i64 3
  store i8 1, ptr addrspace(1) %last
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}other_space:
; CHECK: global_load_b32
define amdgpu_kernel void @other_space(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  store i32 1, ptr addrspace(3) @word
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; Other work-items may have written it, noalias or not.
; CHECK-LABEL: {{^}}barrier:
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @barrier(ptr addrspace(1) noalias %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}fence:
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @fence(ptr addrspace(1) noalias %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  fence syncscope("agent") acquire
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}atomic:
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @atomic(ptr addrspace(1) noalias %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  atomicrmw add ptr addrspace(3) @word, i32 1 acquire
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}one_side:
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @one_side(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %lane
  %x = load i32, ptr addrspace(1) %p
  br i1 %c, label %side, label %join
side:
  store i32 1, ptr addrspace(1) %b
  br label %join
join:
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}volatile:
; CHECK-COUNT-2: global_store_b32
; CHECK-COUNT-2: global_load_b32
define amdgpu_kernel void @volatile(ptr addrspace(1) noalias %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  %x = load volatile i32, ptr addrspace(1) %p
  %y = load volatile i32, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: {{^}}overwritten:
; CHECK: v{{.*}}, 42
; CHECK: global_store_b32
; CHECK-NOT: global_store
; CHECK: s_endpgm
define amdgpu_kernel void @overwritten(ptr addrspace(1) %p) {
  store i32 41, ptr addrspace(1) %p
  %x = load i32, ptr addrspace(1) %p
  %y = add i32 %x, 1
  store i32 %y, ptr addrspace(1) %p
  ret void
}

; The two are one place.
; CHECK-LABEL: {{^}}dynamic_lds:
; CHECK: ds_load_b32
@first = external addrspace(3) global [0 x i32]
@second = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @dynamic_lds(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(3) @first
  store i32 2, ptr addrspace(3) @second
  %x = load i32, ptr addrspace(3) @first
  store i32 %x, ptr addrspace(1) %out
  ret void
}
