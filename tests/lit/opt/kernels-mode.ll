; A function runs in its kernel's float mode, whatever its own attributes say.
; RUN: gfxc -mcpu=gfx1100 --optimize -filetype=hsaco %s -o %t
; RUN: gfxc-run %t --strict out:%t.out:4
; RUN: od -An -tx4 %t.out | FileCheck %s
; CHECK: 80000000

define internal float @least() {
  %result = call float @llvm.canonicalize.f32(float 0xB6A0000000000000)
  ret float %result
}

define amdgpu_kernel void @flushing(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %value = call float @least()
  store float %value, ptr addrspace(1) %out
  ret void
}
