; What no path reaches makes neither a dynamic stack nor a loop.
; RUN: gfxc -mcpu=gfx942 -O0 -verify-machineinstrs %s -o - | FileCheck %s --implicit-check-not=v_readlane
; CHECK: .amdhsa_uses_dynamic_stack 0

define amdgpu_kernel void @test(i32 %count) {
  ret void
never:
  br label %nor
nor:
  %slots = alloca i32, i32 %count, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %id, i32 0)
  store volatile i32 %sum, ptr addrspace(5) %slots
  br label %never
}
