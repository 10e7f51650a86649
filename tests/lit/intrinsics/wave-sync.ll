; Global wave sync: four workgroups meet at a barrier, and the first then collects a unit of a semaphore
; from each of the others.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %run-everywhere meet.ll "gfx900 gfx90a gfx942 gfx1030 gfx1100" 5 --strict --grid 4 --block 1 i32:3 out:posts:20

; A wait for everything follows each at once, and on gfx90a the data is in an even register.
; RUN: gfxc -mcpu=gfx90a meet.ll -o meet.s && FileCheck %s --check-prefix=ASM < meet.s
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj meet.s -o /dev/null
; ASM: ds_gws_init v{{[0-9]*[02468]}} gds
; ASM-NEXT: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; ASM: ds_gws_init v{{[0-9]*[02468]}} offset:5 gds
; ASM-NEXT: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)

;--- meet.ll
; CHECK: 11 12 13 10 36
define amdgpu_kernel void @meet(i32 %resource, ptr addrspace(1) %posts, ptr addrspace(1) %out) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %ready = getelementptr i32, ptr addrspace(1) %posts, i32 4
  %is_first = icmp eq i32 %group, 0
  br i1 %is_first, label %set_up, label %poll
set_up:
  call void @llvm.amdgcn.ds.gws.init(i32 3, i32 %resource)
  call void @llvm.amdgcn.ds.gws.init(i32 0, i32 5)
  store atomic i32 1, ptr addrspace(1) %ready release, align 4
  br label %poll
poll:
  %flag = load atomic i32, ptr addrspace(1) %ready acquire, align 4
  %is_ready = icmp ne i32 %flag, 0
  br i1 %is_ready, label %meet, label %poll
meet:
  %value = add i32 %group, 10
  %mine = getelementptr i32, ptr addrspace(1) %posts, i32 %group
  store i32 %value, ptr addrspace(1) %mine
  fence release
  call void @llvm.amdgcn.ds.gws.barrier(i32 3, i32 %resource)
  fence acquire
  %after = add i32 %group, 1
  %next = and i32 %after, 3
  %theirs = getelementptr i32, ptr addrspace(1) %posts, i32 %next
  %got = load i32, ptr addrspace(1) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %got, ptr addrspace(1) %to
  fence release
  switch i32 %group, label %give [ i32 0, label %collect
                                   i32 1, label %give_bulk ]
give:
  call void @llvm.amdgcn.ds.gws.sema.v(i32 5)
  ret void
give_bulk:
  call void @llvm.amdgcn.ds.gws.sema.br(i32 1, i32 5)
  ret void
collect:
  call void @llvm.amdgcn.ds.gws.sema.p(i32 5)
  call void @llvm.amdgcn.ds.gws.sema.p(i32 5)
  call void @llvm.amdgcn.ds.gws.sema.p(i32 5)
  call void @llvm.amdgcn.ds.gws.sema.release.all(i32 5)
  fence acquire
  %all = load <4 x i32>, ptr addrspace(1) %out, align 4
  %three = insertelement <4 x i32> %all, i32 1, i32 0
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %three)
  %last = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %sum, ptr addrspace(1) %last
  ret void
}
