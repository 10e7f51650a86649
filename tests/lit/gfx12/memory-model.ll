; Scopes, hints, cache controls and split waits, as AMDGPUUsage gives them.
; RUN: gfxc -mcpu=gfx1201 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,RDNA4,WGP
; RUN: gfxc -mcpu=gfx1200 -mattr=+cumode %s -o - | FileCheck %s --check-prefixes=CHECK,RDNA4,CU
; RUN: gfxc -mcpu=gfx1250 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,GFX1250,CU

; CHECK-LABEL: hints:
; CHECK:         global_load_b32 {{.*}} th:TH_LOAD_NT
; GFX1250:       s_wait_loadcnt 0
; RDNA4:         s_wait_loadcnt 0
; RDNA4-NEXT:    s_wait_storecnt 0
; CHECK-NEXT:    global_store_b32 {{.*}} scope:SCOPE_SYS
; CHECK-NEXT:    s_wait_storecnt 0
define void @hints(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !nontemporal !{i32 1}
  store volatile i32 %x, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: agent:
; RDNA4-NOT:     global_wb
; CHECK:         s_wait_storecnt 0
; GFX1250-NEXT:  global_wb scope:SCOPE_DEV
; GFX1250-NEXT:  s_wait_storecnt 0
; CHECK-NEXT:    global_atomic_swap_b32 {{.*}} th:TH_ATOMIC_RETURN scope:SCOPE_DEV
; CHECK-NEXT:    s_wait_loadcnt 0
; CHECK-NEXT:    global_inv scope:SCOPE_DEV
; CHECK-NEXT:    s_wait_loadcnt 0
define i32 @agent(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw xchg ptr addrspace(1) %p, i32 %x syncscope("agent") acq_rel
  ret i32 %old
}

; CHECK-LABEL: system:
; CHECK:         global_wb scope:SCOPE_SYS
; CHECK-NEXT:    s_wait_storecnt 0
; CHECK-NEXT:    global_store_b32 {{.*}} scope:SCOPE_SYS
define void @system(ptr addrspace(1) %p, i32 %x) {
  store atomic i32 %x, ptr addrspace(1) %p release, align 4
  ret void
}

; CHECK-LABEL: barrier:
; CHECK:         ds_store_b32
; CHECK-NEXT:    s_wait_storecnt_dscnt 0
; CHECK-NEXT:    s_barrier_signal -1
; CHECK-NEXT:    s_barrier_wait -1
; WGP-NEXT:      global_inv scope:SCOPE_SE
; CU-NEXT:       s_set{{_?}}pc
define void @barrier(ptr addrspace(3) %p, i32 %x) {
  store i32 %x, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

; A store may be replayed on gfx1250, so its data stays until s_wait_xcnt, and a volatile access is
; kept out of a replay.
; CHECK-LABEL: replay:
; CHECK:         global_store_b32
; GFX1250-NEXT:  s_wait_xcnt 0
; RDNA4-NOT:     s_wait_xcnt
; CHECK:         global_load_b32 {{.*}} scope:SCOPE_SYS
define i32 @replay(ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  %y = load volatile i32, ptr addrspace(1) %p
  ret i32 %y
}
