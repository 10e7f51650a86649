; A loop keeps two loads to LDS in flight, and waits only for the older one. The emulator faults if a
; wait is too weak.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %python -c "import struct; open('in', 'wb').write(struct.pack('<40i', *range(40)))"
; RUN: sed 's/LOAD/llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %%from, ptr addrspace(3) %%row, i32 4, i32 0, i32 0)/' \
; RUN:   pipeline.ll > old.ll
; RUN: sed 's/LOAD/llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %%from, ptr addrspace(3) %%to, i32 0, i32 0)/' \
; RUN:   pipeline.ll > new.ll
; RUN: %run-everywhere old.ll "gfx906 gfx90a gfx950 gfx1030" 4 --strict --grid 4 --block 4 in:in i32:8
; RUN: %run-everywhere new.ll gfx1250 4 --strict --grid 4 --block 4 in:in i32:8

; RUN: gfxc -mcpu=gfx950 --optimize old.ll -o - | FileCheck %s --check-prefix=ASM -DWAIT='s_waitcnt vmcnt(2)' --implicit-check-not=vmcnt
; RUN: gfxc -mcpu=gfx1250 --optimize new.ll -o - | FileCheck %s --check-prefix=ASM -DWAIT='s_wait_asynccnt 0x2' --implicit-check-not=asynccnt
; ASM: [[WAIT]]
; ASM: ds_{{read|load}}_b32

; A wait that spares one mark too many is the program's fault, and nothing makes up for it.
; RUN: sed 's/asyncmark(i16 2)/asyncmark(i16 3)/' old.ll | gfxc -mcpu=gfx950 --optimize -filetype=hsaco -o weak
; RUN: not gfxc-run weak --grid 4 --block 4 in:in i32:8 out:got:16 2>&1 | FileCheck %s --check-prefix=WEAK
; WEAK: missing wait: reads LDS at offset 0

;--- pipeline.ll
; CHECK: 112 120 128 136
@rows = addrspace(3) global [4 x [64 x i32]] poison

define internal void @start(ptr addrspace(1) %in, i32 %step, i32 %id) alwaysinline {
  %from = getelementptr [4 x i32], ptr addrspace(1) %in, i32 %step, i32 %id
  %slot = and i32 %step, 3
  %row = getelementptr [64 x i32], ptr addrspace(3) @rows, i32 %slot
  %to = getelementptr i32, ptr addrspace(3) %row, i32 %id
  call void @LOAD
  ret void
}

define amdgpu_kernel void @sum(ptr addrspace(1) %in, i32 %steps, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  call void @start(ptr addrspace(1) %in, i32 0, i32 %id)
  call void @llvm.amdgcn.asyncmark()
  call void @start(ptr addrspace(1) %in, i32 1, i32 %id)
  call void @llvm.amdgcn.asyncmark()
  br label %loop
loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %ahead = add i32 %step, 2
  call void @start(ptr addrspace(1) %in, i32 %ahead, i32 %id)
  call void @llvm.amdgcn.asyncmark()
  call void @llvm.amdgcn.wait.asyncmark(i16 2)
  %slot = and i32 %step, 3
  %mine = getelementptr [64 x i32], ptr addrspace(3) @rows, i32 %slot, i32 %id
  %value = load i32, ptr addrspace(3) %mine
  %more = add i32 %sum, %value
  %next = add i32 %step, 1
  %again = icmp ult i32 %next, %steps
  br i1 %again, label %loop, label %exit
exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %more, ptr addrspace(1) %to
  ret void
}
