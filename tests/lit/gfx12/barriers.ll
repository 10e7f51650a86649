; Named barriers and clusters, in the emulator.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %run-everywhere named.ll gfx1250 4 --strict --grid 128 --block 128
; RUN: %run-everywhere state.ll gfx1250 5 --strict --grid 64 --block 64
; RUN: %run-everywhere ids.ll gfx1250 16 --strict --grid 4,2,2 --block 1 --cluster 2,1,2
; RUN: %run-everywhere ring.ll gfx1250 8 --strict --grid 512 --block 64 --threads 2 out:posts:32

; RUN: gfxc -mcpu=gfx1250 named.ll -o named.s && FileCheck %s --check-prefix=ASM < named.s
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1250 -filetype=obj named.s -o /dev/null
; ASM: .amdhsa_named_barrier_count 1

; RUN: sed 's/\[2 x target/[17 x target/' named.ll | not gfxc -mcpu=gfx1250 2>&1 | FileCheck %s --check-prefix=MANY
; MANY: error: {{.*}}16
; RUN: sed 's/%%barrier, i32 2/%%barrier, i32 3/' named.ll | gfxc -mcpu=gfx1250 -filetype=hsaco -o stuck
; RUN: not gfxc-run stuck --grid 128 --block 128 out:got:16 2>&1 | FileCheck %s --check-prefix=STUCK
; STUCK: wave 0, all lanes: deadlock: it waits for named barrier 1

; RUN: gfxc -mcpu=gfx1250 -filetype=hsaco ring.ll -o ring
; RUN: not gfxc-run ring --grid 6 null null 2>&1 | FileCheck %s --check-prefix=PARTIAL
; PARTIAL: the grid's 6 workgroups in x are no multiple of the cluster's 4
; RUN: not gfxc-run ring --grid 8 --cluster 2 null null 2>&1 | FileCheck %s --check-prefix=OTHER
; OTHER: ring requires a cluster of 4,1,1
; RUN: not gfxc-run ring --grid 32,32 --cluster 4,8 null null 2>&1 | FileCheck %s --check-prefix=OTHER
; RUN: not gfxc-run stuck --grid 32,32 --cluster 4,8 null 2>&1 | FileCheck %s --check-prefix=LARGE
; LARGE: a cluster has at most 16 workgroups

;--- named.ll
; Two pairs of waves each have a barrier, and each wave reads what its partner wrote.
; CHECK: 101 100 103 102
@barriers = addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison
@posts = addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @pairs(ptr addrspace(1) %out) {
  %wave = call i32 @llvm.amdgcn.wave.id()
  %pair = lshr i32 %wave, 1
  %barrier = getelementptr target("amdgcn.named.barrier", 0), ptr addrspace(3) @barriers, i32 %pair
  call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) %barrier, i32 2)
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) %barrier)
  call void @llvm.amdgcn.s.barrier()
  %value = add i32 %wave, 100
  %mine = getelementptr i32, ptr addrspace(3) @posts, i32 %wave
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) %barrier, i32 0)
  call void @llvm.amdgcn.s.wakeup.barrier(ptr addrspace(3) %barrier)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  fence syncscope("workgroup") acquire
  %partner = xor i32 %wave, 1
  %theirs = getelementptr i32, ptr addrspace(3) @posts, i32 %partner
  %got = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %wave
  store i32 %got, ptr addrspace(1) %to
  ret void
}

;--- state.ll
; One wave is first at the workgroup's barrier. It sees 3 members, then a signal too, then 2 members. The
; cluster's barrier doesn't exist.
; CHECK: 1 16777265 16842801 16842785 0
@barrier = addrspace(3) global target("amdgcn.named.barrier", 0) poison

define amdgpu_kernel void @state(ptr addrspace(1) %out) {
entry:
  %is_first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  br i1 %is_first, label %first, label %exit
first:
  call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) @barrier, i32 3)
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @barrier)
  %new = call i32 @llvm.amdgcn.s.get.named.barrier.state(ptr addrspace(3) @barrier)
  call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) @barrier, i32 0)
  %signalled = call i32 @llvm.amdgcn.s.get.named.barrier.state(ptr addrspace(3) @barrier)
  call void @llvm.amdgcn.s.barrier.leave(i16 0)
  %left = call i32 @llvm.amdgcn.s.get.named.barrier.state(ptr addrspace(3) @barrier)
  %none = call i32 @llvm.amdgcn.s.get.barrier.state(i32 -3)
  %a = insertelement <4 x i32> poison, i32 %new, i32 0
  %b = insertelement <4 x i32> %a, i32 %signalled, i32 1
  %c = insertelement <4 x i32> %b, i32 %left, i32 2
  %d = insertelement <4 x i32> %c, i32 %none, i32 3
  %states = getelementptr i32, ptr addrspace(1) %out, i32 1
  store <4 x i32> %d, ptr addrspace(1) %states, align 4
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %leads = icmp eq i32 %lane, 0
  %one = zext i1 %leads to i32
  atomicrmw add ptr addrspace(1) %out, i32 %one monotonic
  br label %exit
exit:
  ret void
}

;--- ids.ll
; The digits are the greatest flat id, the cluster's x and y, and the flat id within it.
; CHECK: 3000 3001 3100 3101 3010 3011 3110 3111 3002 3003 3102 3103 3012 3013 3112 3113
define amdgpu_kernel void @ids(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %most = call i32 @llvm.amdgcn.cluster.workgroup.max.flat.id()
  %cluster.x = call i32 @llvm.amdgcn.cluster.id.x()
  %cluster.y = call i32 @llvm.amdgcn.cluster.id.y()
  %flat = call i32 @llvm.amdgcn.cluster.workgroup.flat.id()
  %a = mul i32 %most, 1000
  %b = mul i32 %cluster.x, 100
  %c = mul i32 %cluster.y, 10
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %digits = add i32 %abc, %flat
  %to = getelementptr [2 x [4 x i32]], ptr addrspace(1) %out, i32 %z, i32 %y, i32 %x
  store i32 %digits, ptr addrspace(1) %to
  ret void
}

;--- ring.ll
; Each workgroup reads what the next of its cluster wrote before the cluster's barrier.
; CHECK: 11 12 13 10 15 16 17 14
define amdgpu_kernel void @ring(ptr addrspace(1) %posts, ptr addrspace(1) %out) "amdgpu-cluster-dims"="4,1,1" {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %value = add i32 %group, 10
  %mine = getelementptr i32, ptr addrspace(1) %posts, i32 %group
  store i32 %value, ptr addrspace(1) %mine
  fence syncscope("cluster") release
  call void @llvm.amdgcn.s.cluster.barrier()
  fence syncscope("cluster") acquire
  %cluster = call i32 @llvm.amdgcn.cluster.id.x()
  %rank = call i32 @llvm.amdgcn.cluster.workgroup.id.x()
  %after = add i32 %rank, 1
  %next = and i32 %after, 3
  %theirs = getelementptr [4 x i32], ptr addrspace(1) %posts, i32 %cluster, i32 %next
  %got = load i32, ptr addrspace(1) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %got, ptr addrspace(1) %to
  ret void
}
