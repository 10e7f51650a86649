; Under -stress a value outside its declared range is poison, and so no false fact: nothing traps.
; Each breach here keeps to the range's known bits, whose check makes no such allowance.
; RUN: gfxc -mcpu=gfx1100 --optimize -stress=2 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: gfxc -mcpu=gfx1100 --optimize -stress=2 -filetype=hsaco %s -o %t.hsaco
; RUN: printf 'z\0\0\0' > %t.bin
; RUN: gfxc-run %t.hsaco --kernel breach --grid 1 --block 1 inout:%t.bin i32:0
; RUN: printf 'okay' | cmp - %t.bin

; CHECK: s_trap
define amdgpu_kernel void @breach(ptr addrspace(1) %p, i32 range(i32 1, 16) %n) {
  %x = load i32, ptr addrspace(1) %p, !range !0
  %a = add i32 %x, 3
  %b = mul i32 %n, 5
  %poison = xor i32 %a, %b
  %never = icmp eq ptr addrspace(1) %p, null
  %result = select i1 %never, i32 %poison, i32 u0x79616b6f
  store i32 %result, ptr addrspace(1) %p
  ret void
}

!0 = !{i32 0, i32 100}
