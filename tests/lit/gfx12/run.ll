; Workgroup ids in a callee, a flat address of scratch, a barrier and the conditional subtractions.
; DEFINE: %{cpu} =
; DEFINE: %{check} = gfxc %{cpu} -verify-machineinstrs -filetype=hsaco %s -o %t && \
; DEFINE:   gfxc-run %t --grid 128,3,2 --block 128 out:%t.bin:24 2>&1 | count 0 && \
; DEFINE:   od -An -tu4 -w24 %t.bin | FileCheck %s
; REDEFINE: %{cpu} = -mcpu=gfx1201
; RUN: %{check}
; REDEFINE: %{cpu} = -mcpu=gfx1200 -mattr=+wavefrontsize64,+real-true16
; RUN: %{check}
; REDEFINE: %{cpu} = -mcpu=gfx1250
; RUN: %{check}

; Work-item 0 of group (0, y, z) stores 1000 + 100 * z + 10 * y + 127, less 7.
; CHECK: 1120 1130 1140 1220 1230 1240

@shared = internal addrspace(3) global [128 x i32] poison

define internal void @add_ids(ptr %p) noinline {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %tens = mul i32 %y, 10
  %hundreds = mul i32 %z, 100
  %ids = add i32 %tens, %hundreds
  %is_private = call i1 @llvm.amdgcn.is.private(ptr %p)
  %thousand = select i1 %is_private, i32 1000, i32 0
  %old = load i32, ptr %p
  %sum = add i32 %old, %ids
  %new = add i32 %sum, %thousand
  %private = addrspacecast ptr %p to ptr addrspace(5)
  store i32 %new, ptr addrspace(5) %private
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %item, ptr addrspace(5) %slot
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @add_ids(ptr %flat)
  %value = load i32, ptr addrspace(5) %slot
  %opposite = sub i32 127, %item
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %opposite
  store i32 %value, ptr addrspace(3) %theirs
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %is_first = icmp eq i32 %item, 0
  br i1 %is_first, label %report, label %end

report:
  %kept = atomicrmw usub_cond ptr addrspace(3) @shared, i32 5000 monotonic
  %taken = atomicrmw usub_sat ptr addrspace(3) @shared, i32 7 monotonic
  %result = load i32, ptr addrspace(3) @shared
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %row = mul i32 %z, 3
  %index = add i32 %row, %y
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %result, ptr addrspace(1) %p
  br label %end

end:
  ret void
}
