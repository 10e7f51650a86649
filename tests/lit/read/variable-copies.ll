; The second store to %a takes the place of the first, and stores what a later load gave.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 1 --block 1 out:%t.bin:4 i32:42 && od -An -tu4 %t.bin | FileCheck %s
; CHECK: 42

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
entry:
  %a = alloca i32, addrspace(5)
  %b = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %b
  br label %copy
copy:
  store i32 1, ptr addrspace(5) %a
  %from_b = load i32, ptr addrspace(5) %b
  store i32 %from_b, ptr addrspace(5) %a
  br label %end
end:
  %result = load i32, ptr addrspace(5) %a
  store i32 %result, ptr addrspace(1) %out
  ret void
}
