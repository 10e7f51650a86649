; On gfx90a the amount of a 64-bit shift leaves the wave's last VGPR, and the emulator faults if not.
; RUN: gfxc -mcpu=gfx90a %s -filetype=hsaco -o %t
; RUN: gfxc-run %t --kernel shift --grid 1 --block 1 out:%t.bin:8
; RUN: od -An -tx8 %t.bin | FileCheck %s
; CHECK: 0000030000000000

; RUN: gfxc -mcpu=gfx90a %s -o - | sed -e /v_swap_b32/d -e 's/\(v_lshlrev_b64 v.2:3.\), v1/\1, v7/' \
; RUN:   | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj -o %t.o
; RUN: ld.lld -shared %t.o -o %t
; RUN: not gfxc-run %t --kernel shift --grid 1 --block 1 out:%t.bin:8 2>&1 | FileCheck %s --check-prefix=FAULT
; FAULT: hazard: a 64-bit shift's amount is in the wave's last VGPR

define amdgpu_kernel void @shift(ptr addrspace(1) %out) {
  %shifted = call i64 asm "v_lshlrev_b64 $0, $1, $2", "={v[2:3]},{v7},{v[2:3]}"(i32 40, i64 3)
  store i64 %shifted, ptr addrspace(1) %out
  ret void
}
