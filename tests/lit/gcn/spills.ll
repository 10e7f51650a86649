; Spills go through the stack's buffer, near the start of the frame and beyond an offset's reach.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj %s -o %t.o
; RUN: ld.lld -shared %t.o -o %t.llc
; RUN: gfxc -mcpu=gfx900 -verify-machineinstrs -filetype=hsaco %s -o %t.gfxc
; RUN: %python -c "import sys; sys.stdout.buffer.write(bytes(i * 7 % 251 for i in range(32768)))" > %t.in
; RUN: for kernel in near far; do for compiler in llc gfxc; do \
; RUN:   gfxc-run --strict %t.$compiler --kernel $kernel --grid 128 --block 128 in:%t.in \
; RUN:     out:%t.$compiler.out:32768 || exit 1; \
; RUN: done; cmp %t.llc.out %t.gfxc.out || exit 1; done
; RUN: gfxc -mcpu=gfx900 %s -o - | FileCheck %s

; CHECK-LABEL: near:
; CHECK: buffer_store_dword v{{[0-9]+}}, off, s[0:3], 0 offset:4{{$}}
define amdgpu_kernel void @near(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-num-vgpr"="32" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <64 x i32>, ptr addrspace(1) %in, i32 %id
  %to = getelementptr <64 x i32>, ptr addrspace(1) %out, i32 %id
  %values = load volatile <64 x i32>, ptr addrspace(1) %from
  store volatile <64 x i32> %values, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: far:
; CHECK: s_mov_b32 s32, 0x44c00
; CHECK-NEXT: buffer_store_dword v{{[0-9]+}}, off, s[0:3], s32{{$}}
define amdgpu_kernel void @far(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-num-vgpr"="32" {
  %array = alloca [1100 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %array
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <64 x i32>, ptr addrspace(1) %in, i32 %id
  %to = getelementptr <64 x i32>, ptr addrspace(1) %out, i32 %id
  %values = load volatile <64 x i32>, ptr addrspace(1) %from
  store volatile <64 x i32> %values, ptr addrspace(1) %to
  ret void
}
