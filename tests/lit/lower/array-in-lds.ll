; Each work-item of a group of three dimensions has its own copy of an array that is moved to LDS.
; It adds its number to element (number + i) % 8 for i < 11, and then reads element `number` % 8.
; RUN: %run-everywhere %s 'gfx900 gfx942 gfx1030 gfx1201' 12 --strict --grid 3,2,2 --block 3,2,2
; CHECK: 0 2 4 6 8 10 12 14 16 18 20 22
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck --check-prefix=CODE %s
; CODE: ds_load_b32
; CODE: .amdhsa_group_segment_fixed_size 2304
; CODE: .amdhsa_private_segment_fixed_size 0

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
entry:
  %array = alloca [8 x i32], align 32, addrspace(5)
  store <8 x i32> zeroinitializer, ptr addrspace(5) %array
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %rows = mul i32 %y, 3
  %planes = mul i32 %z, 6
  %in_plane = add i32 %x, %rows
  %number = add i32 %in_plane, %planes
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = add i32 %number, %i
  %index = and i32 %sum, 7
  %element = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %index
  %old = load i32, ptr addrspace(5) %element
  %new = add i32 %old, %number
  store i32 %new, ptr addrspace(5) %element
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 11
  br i1 %more, label %loop, label %done, !llvm.loop !0

done:
  %first = and i32 %number, 7
  %wanted = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %first
  %result = load i32, ptr addrspace(5) %wanted
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %number
  store i32 %result, ptr addrspace(1) %own
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
