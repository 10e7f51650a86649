; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: not gfxc -mcpu=gfx942 halves.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=HALVES
; HALVES: halves.ll:2:{{.*}} error: a buffer atomic {{.*}}<4 x half>
; RUN: not gfxc -mcpu=gfx908 returning.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=RETURNING
; RETURNING: returning.ll:2:{{.*}} error: {{.*}} not supported {{.*}}gfx908
; RUN: not gfxc -mcpu=gfx1201 policy.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=POLICY
; POLICY: policy.ll:2:{{.*}} not supported {{.*}} no such cache control
; RUN: not gfxc -mcpu=gfx1100 narrow.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=NARROW
; NARROW: narrow.ll:2:{{.*}} error: {{.*}}dispatch.ptr
; RUN: not gfxc -mcpu=gfx1100 musttail.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=MUSTTAIL
; MUSTTAIL: musttail.ll:2:{{.*}} error: a musttail call through a pointer that may differ

; Half a wave in a matrix instruction can't be seen until it runs.
; RUN: gfxc -mcpu=gfx942 -filetype=hsaco matrix.ll -o matrix
; RUN: gfxc-run matrix --grid 32 --block 32 out:got:16 2>&1 | FileCheck %s --check-prefix=MATRIX
; MATRIX: warning: a matrix instruction ran with some lanes inactive

;--- halves.ll
define <4 x half> @f(ptr addrspace(8) inreg %buffer, <4 x half> %x) {
  %old = call <4 x half> @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.v4f16(<4 x half> %x, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret <4 x half> %old
}

;--- returning.ll
define float @f(ptr addrspace(8) inreg %buffer, float %x) {
  %old = call float @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.f32(float %x, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret float %old
}

;--- policy.ll
define i32 @f(ptr addrspace(8) inreg %buffer) {
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 7)
  ret i32 %x
}

;--- musttail.ll
define void @f(ptr %next) {
  musttail call void %next(ptr %next)
  ret void
}

;--- matrix.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float 1.0, float 2.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  store <4 x float> %d, ptr addrspace(1) %out
  ret void
}

;--- narrow.ll
define ptr addrspace(5) @f() {
  %p = call ptr addrspace(5) @llvm.amdgcn.dispatch.ptr()
  ret ptr addrspace(5) %p
}
