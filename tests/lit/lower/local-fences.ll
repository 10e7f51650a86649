; The fences around a barrier in a loop leave the vector cache alone, if no wave can have written
; global memory before it.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: only_reads:
; CHECK:       s_barrier
; CHECK-NOT:   buffer_gl0_inv
define amdgpu_kernel void @only_reads(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [%id, %entry], [%read, %loop]
  %turn = phi i32 [0, %entry], [%next, %loop]
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(3) %lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %read = load i32, ptr addrspace(3) %lds
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i32 %read, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: writes_before:
; CHECK:       s_barrier
; CHECK:       buffer_gl0_inv
define amdgpu_kernel void @writes_before(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %id, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [%id, %entry], [%read, %loop]
  %turn = phi i32 [0, %entry], [%next, %loop]
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(3) %lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %read = load i32, ptr addrspace(3) %lds
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i32 %read, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: writes_in_loop:
; CHECK:       s_barrier
; CHECK:       buffer_gl0_inv
define amdgpu_kernel void @writes_in_loop(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [%id, %entry], [%read, %loop]
  %turn = phi i32 [0, %entry], [%next, %loop]
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(3) %lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %read = load i32, ptr addrspace(3) %lds
  store i32 %read, ptr addrspace(1) %from
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i32 %read, ptr addrspace(1) %p
  ret void
}

; One wave may be past the loop, and writing, while another is in it.
; CHECK-LABEL: waves_may_differ:
; CHECK:       s_barrier
; CHECK:       buffer_gl0_inv
define amdgpu_kernel void @waves_may_differ(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
  br label %loop
loop:
  %i = phi i32 [%id, %entry], [%read, %loop]
  %turn = phi i32 [0, %entry], [%next, %loop]
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(3) %lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %read = load i32, ptr addrspace(3) %lds
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, %first
  br i1 %done, label %exit, label %loop
exit:
  store i32 %read, ptr addrspace(1) %p
  ret void
}

; Waves that take turns by atomics can load different counts from one address.
; CHECK-LABEL: waves_take_turns:
; CHECK:       s_barrier
; CHECK:       buffer_gl0_inv
define amdgpu_kernel void @waves_take_turns(ptr addrspace(1) %p, ptr addrspace(3) %lds, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(3) %lds, i32 1 syncscope("workgroup") monotonic
  %first = load i32, ptr addrspace(3) %lds
  br label %loop
loop:
  %i = phi i32 [%id, %entry], [%read, %loop]
  %turn = phi i32 [0, %entry], [%next, %loop]
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(3) %lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %read = load i32, ptr addrspace(3) %lds
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, %first
  br i1 %done, label %exit, label %loop
exit:
  store i32 %read, ptr addrspace(1) %p
  ret void
}
