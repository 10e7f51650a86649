; gfx1250's asynchronous transfers, in the emulator.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %python -c "import struct; open('in', 'wb').write(struct.pack('<256i', *range(256)))"
; RUN: %run-everywhere sizes.ll gfx1250 16 --strict --grid 2 --block 2 in:in
; RUN: %run-everywhere multicast.ll gfx1250 8 --strict --grid 2 --block 1 --cluster 2 in:in
; RUN: %run-everywhere lds-barrier.ll gfx1250 2 --strict --grid 64 --block 64 in:in

; RUN: gfxc -mcpu=gfx1250 own-store.ll -o - | FileCheck own-store.ll

; RUN: not gfxc -mcpu=gfx1201 sizes.ll 2>&1 | FileCheck %s --check-prefix=OLDER
; OLDER: sizes.ll:{{[0-9]+}}:3: error: llvm.amdgcn.global.load.async.to.lds.b128 is not supported on gfx1201

;--- sizes.ll
; Each lane copies 16, 8, 4 and 1 bytes through LDS. The offset is added to both addresses.
; CHECK: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
@tile = addrspace(3) global [2 x [8 x i32]] poison, align 16

define amdgpu_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [8 x i32], ptr addrspace(1) %in, i32 %id
  %other = xor i32 %id, 1
  %row = getelementptr [8 x i32], ptr addrspace(3) @tile, i32 %other
  %to = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %id
  call void @llvm.amdgcn.global.load.async.to.lds.b128(ptr addrspace(1) %from, ptr addrspace(3) %row, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b64(ptr addrspace(1) %from, ptr addrspace(3) %row, i32 16, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %from, ptr addrspace(3) %row, i32 24, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b8(ptr addrspace(1) %from, ptr addrspace(3) %row, i32 28, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  call void @llvm.amdgcn.global.store.async.from.lds.b128(ptr addrspace(1) %to, ptr addrspace(3) %row, i32 0, i32 0)
  call void @llvm.amdgcn.global.store.async.from.lds.b64(ptr addrspace(1) %to, ptr addrspace(3) %row, i32 16, i32 0)
  call void @llvm.amdgcn.global.store.async.from.lds.b32(ptr addrspace(1) %to, ptr addrspace(3) %row, i32 24, i32 0)
  call void @llvm.amdgcn.global.store.async.from.lds.b8(ptr addrspace(1) %to, ptr addrspace(3) %row, i32 28, i32 0)
  ret void
}

;--- multicast.ll
; CHECK: 4 5 7 9 4 5 7 9
@word = addrspace(3) global i32 poison

define amdgpu_kernel void @share(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %pair.at = getelementptr i32, ptr addrspace(1) %in, i32 4
  %one.at = getelementptr i32, ptr addrspace(1) %in, i32 7
  %last.at = getelementptr i32, ptr addrspace(1) %in, i32 9
  call void @llvm.amdgcn.global.prefetch(ptr addrspace(1) %in, i32 0)
  %pair = call <2 x i32> @llvm.amdgcn.cluster.load.b64.v2i32(ptr addrspace(1) %pair.at, i32 0, i32 3)
  %one = call i32 @llvm.amdgcn.cluster.load.b32.i32(ptr addrspace(1) %one.at, i32 0, i32 3)
  call void @llvm.amdgcn.cluster.load.async.to.lds.b32(ptr addrspace(1) %last.at, ptr addrspace(3) @word, i32 0, i32 0, i32 3)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  %last = load i32, ptr addrspace(3) @word
  %wide = shufflevector <2 x i32> %pair, <2 x i32> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  %three = insertelement <4 x i32> %wide, i32 %one, i32 2
  %four = insertelement <4 x i32> %three, i32 %last, i32 3
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %group
  store <4 x i32> %four, ptr addrspace(1) %to
  ret void
}

;--- lds-barrier.ll
; No wave waits on the counter. Each lane arrives once itself and once through its load, and then reads
; what the other wave loaded.
; CHECK: 63 31
@tile = addrspace(3) global [64 x i32] poison
@barrier = addrspace(3) global i64 poison, align 8

define amdgpu_kernel void @exchange(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i64 u0x0000007f0000007f, ptr addrspace(3) @barrier
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %from, ptr addrspace(3) %mine, i32 0, i32 0)
  call void @llvm.amdgcn.ds.atomic.async.barrier.arrive.b64(ptr addrspace(3) @barrier)
  %before = call i64 @llvm.amdgcn.ds.atomic.barrier.arrive.rtn.b64(ptr addrspace(3) @barrier, i64 1)
  br label %poll
poll:
  %state = load atomic i64, ptr addrspace(3) @barrier syncscope("workgroup") acquire, align 8
  %change = xor i64 %state, %before
  %phase = and i64 %change, u0xe0000000
  %is_closed = icmp eq i64 %phase, 0
  br i1 %is_closed, label %poll, label %open
open:
  %other = xor i32 %id, 32
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %value = load i32, ptr addrspace(3) %theirs
  %wave = lshr i32 %id, 5
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %wave
  atomicrmw max ptr addrspace(1) %to, i32 %value monotonic
  ret void
}

;--- own-store.ll
; CHECK: ds_store_b32
; CHECK: s_wait_dscnt 0
; CHECK: global_store_async_from_lds_b32
define amdgpu_kernel void @own_store(ptr addrspace(1) %out, ptr addrspace(3) %word) {
  store i32 7, ptr addrspace(3) %word
  call void @llvm.amdgcn.global.store.async.from.lds.b32(ptr addrspace(1) %out, ptr addrspace(3) %word, i32 0, i32 0)
  ret void
}
