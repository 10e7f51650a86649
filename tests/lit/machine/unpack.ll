; A packed f32 instruction in an MFMA's shadow is split in two.
; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s --check-prefix=SPLIT
; RUN: gfxc -mcpu=gfx90a -verify-machineinstrs %s -o - | FileCheck %s --check-prefix=WHOLE
; RUN: %run-everywhere %s 'gfx90a gfx942 gfx950' 2 --grid 1 --block 1

; SPLIT:         v_mfma
; SPLIT-COUNT-2: v_fma
; WHOLE:         v_mfma
; WHOLE:         v_pk_fma_f32

; The square of each number, less itself.
; CHECK: 6 20

@numbers = addrspace(1) global <2 x float> <float 3.0, float 5.0>

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x float>, ptr addrspace(1) @numbers, i32 %id
  %x = load <2 x float>, ptr addrspace(1) %from
  %first = extractelement <2 x float> %x, i32 0
  %bits = bitcast float %first to i32
  %product = call <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32 %bits, i32 %id, <16 x i32> zeroinitializer, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %negated = fneg <2 x float> %x
  %y = call <2 x float> @llvm.fma.v2f32(<2 x float> %x, <2 x float> %x, <2 x float> %negated)
  %result = fptosi <2 x float> %y to <2 x i32>
  store <2 x i32> %result, ptr addrspace(1) %out
  call void asm sideeffect "", "v"(<16 x i32> %product)
  ret void
}
