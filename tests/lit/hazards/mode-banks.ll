; On gfx1250 a write of the mode can change the VGPR banks, so they are set again after it.
; RUN: gfxc -mcpu=gfx1250 %s -filetype=hsaco -o %t
; RUN: gfxc-run %t --kernel mode --grid 1 --block 1 out:%t.bin:4
; RUN: od -An -tx4 %t.bin | FileCheck %s
; CHECK: 0000002a

; RUN: gfxc -mcpu=gfx1250 %s -o - | sed /s_set_vgpr_msb/d \
; RUN:   | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1250 -filetype=obj -o %t.o
; RUN: ld.lld -shared %t.o -o %t.unfixed
; RUN: not gfxc-run %t.unfixed --kernel mode --grid 1 --block 1 out:%t.bin:4 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FAULT
; FAULT: VGPR

define amdgpu_kernel void @mode(ptr addrspace(1) %out) {
  call void @llvm.amdgcn.s.setreg(i32 2049, i32 1044480)
  store volatile i32 42, ptr addrspace(1) %out
  ret void
}
