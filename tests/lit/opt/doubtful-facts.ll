; What holds on one path, or in some lanes, must not be taken to hold everywhere.
; RUN: %run-everywhere %s 'gfx942 gfx1100' 3 --strict --grid 4 --block 4 null
; CHECK: 3 42 7

@shared = addrspace(3) global i32 poison

define amdgpu_kernel void @k(ptr addrspace(4) %absent, ptr addrspace(1) %out) {
entry:
  %copy = alloca [4 x i32], align 16, addrspace(5)
  %either = alloca ptr, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 42, ptr addrspace(3) @shared
  store ptr addrspace(1) %out, ptr addrspace(5) %either
  %is_there = icmp ne ptr addrspace(4) %absent, null
  br i1 %is_there, label %fill, label %point

; The copy is never made, so its source must not be read in its place.
fill:
  %table = load <4 x i32>, ptr addrspace(4) %absent
  store <4 x i32> %table, ptr addrspace(5) %copy
  br label %join

; A slot that held a global pointer now holds one to LDS.
point:
  store ptr addrspacecast (ptr addrspace(3) @shared to ptr), ptr addrspace(5) %either
  br label %join

join:
  %element = getelementptr i32, ptr addrspace(5) %copy, i32 %id
  %copied = load i32, ptr addrspace(5) %element
  %chosen = select i1 %is_there, i32 %copied, i32 7
  %pointer = load ptr, ptr addrspace(5) %either
  %pointed = load i32, ptr %pointer
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %first, label %done

; Here the id is 0, but not in the lane that is read.
first:
  %other = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 3)
  %v0 = insertelement <3 x i32> poison, i32 %other, i32 0
  %v1 = insertelement <3 x i32> %v0, i32 %pointed, i32 1
  %v2 = insertelement <3 x i32> %v1, i32 %chosen, i32 2
  store <3 x i32> %v2, ptr addrspace(1) %out
  br label %done

done:
  ret void
}
