; gfx908 and gfx90a add floats in memory only if denormals may be flushed, and gfx908 gives no result.
; RUN: gfxc -mcpu=gfx908 -verify-machineinstrs %s -o - | FileCheck --check-prefixes=CODE,GFX908 %s
; RUN: gfxc -mcpu=gfx90a -verify-machineinstrs %s -o - | FileCheck --check-prefixes=CODE,GFX90A %s
; RUN: %run-everywhere %s 'gfx900 gfx908 gfx90a' 1 --kernel unused --grid 4 --block 4
; CHECK: 1086324736

; CODE-LABEL: unused:
; CODE-NOT: cmpswap
; CODE: global_atomic_add_f32 {{.*}}]{{$}}
define amdgpu_kernel void @unused(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign" {
  store float 0.0, ptr addrspace(1) %out
  fence syncscope("agent") seq_cst
  %old = atomicrmw fadd ptr addrspace(1) %out, float 1.5 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

; CODE-LABEL: {{^}}used:
; GFX908: global_atomic_cmpswap
; GFX90A: global_atomic_add_f32 {{.*}} glc
define float @used(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign" {
  %old = atomicrmw fadd ptr addrspace(1) %out, float 1.5 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret float %old
}

; CODE-LABEL: keeps_denormals:
; CODE: global_atomic_cmpswap
define void @keeps_denormals(ptr addrspace(1) %out) {
  %old = atomicrmw fadd ptr addrspace(1) %out, float 1.5 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

!0 = !{}
