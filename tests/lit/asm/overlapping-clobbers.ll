; A statement may name a register in two clobbers, or in a clobber and an output.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -filetype=hsaco -o %t
; RUN: gfxc-run %t --kernel twice --grid 1 --block 1 out:%t.bin:4 i32:40
; RUN: od -An -td4 %t.bin | FileCheck %s
; CHECK: 42

define amdgpu_kernel void @twice(ptr addrspace(1) %out, i32 %x) {
  %two = call i32 asm sideeffect "s_mov_b64 s[0:1], 0\0As_mov_b64 s[2:3], 0\0Av_mov_b32 $0, 2", "={v1},~{v1},~{s[0:1]},~{s[0:3]},~{s2}"()
  %sum = add i32 %x, %two
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
