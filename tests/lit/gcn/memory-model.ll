; The cache controls, waits and atomics of gfx900 and gfx906. llc passes the same checks.
; RUN: gfxc -march=amdgcn -mcpu=gfx900 %s -o - | FileCheck %s --check-prefixes=CHECK,COMPUTE
; RUN: gfxc -mtriple=amdgcn -mcpu=gfx906 %s -o - | FileCheck %s --check-prefixes=CHECK,COMPUTE
; RUN: gfxc -mtriple=amdgcn-amd-amdpal -mcpu=gfx906 %s -o - | FileCheck %s --check-prefixes=CHECK,PAL
; RUN: llc -march=amdgcn -mcpu=gfx900 %s -o - | FileCheck %s --check-prefixes=CHECK,COMPUTE
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx906 %s -o - | FileCheck %s --check-prefixes=CHECK,PAL

; CHECK-LABEL: {{^}}acquire_agent:
; CHECK:      global_load_dword v0, v[0:1], off glc{{$}}
; CHECK-NEXT: s_waitcnt vmcnt(0)
; COMPUTE-NEXT: buffer_wbinvl1_vol
; PAL-NEXT:   buffer_wbinvl1{{$}}
define i32 @acquire_agent(ptr addrspace(1) %p) {
  %value = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  ret i32 %value
}

; CHECK-LABEL: {{^}}acquire_workgroup:
; CHECK:     global_load_dword v0, v[0:1], off{{$}}
; CHECK-NOT: buffer_wbinvl1
; CHECK:     s_setpc_b64
define i32 @acquire_workgroup(ptr addrspace(1) %p) {
  %value = load atomic i32, ptr addrspace(1) %p syncscope("workgroup") acquire, align 4
  ret i32 %value
}

; CHECK-LABEL: {{^}}release_agent:
; CHECK:      global_store_dword v[0:1], v4, off{{$}}
; CHECK-NEXT: s_waitcnt vmcnt(0)
; CHECK-NEXT: global_store_dword v[2:3], v4, off{{$}}
define void @release_agent(ptr addrspace(1) %data, ptr addrspace(1) %flag, i32 %value) {
  store i32 %value, ptr addrspace(1) %data
  store atomic i32 %value, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void
}

; CHECK-LABEL: {{^}}release_workgroup:
; CHECK:      global_store_dword v[0:1], v4, off{{$}}
; CHECK-NEXT: global_store_dword v[2:3], v4, off{{$}}
define void @release_workgroup(ptr addrspace(1) %data, ptr addrspace(1) %flag, i32 %value) {
  store i32 %value, ptr addrspace(1) %data
  store atomic i32 %value, ptr addrspace(1) %flag syncscope("workgroup") release, align 4
  ret void
}

; CHECK-LABEL: {{^}}volatile_copy:
; CHECK: global_load_dword {{.*}} off glc{{$}}
; CHECK: global_store_dword {{.*}} off{{$}}
define void @volatile_copy(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %value = load volatile i32, ptr addrspace(1) %from
  store volatile i32 %value, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: {{^}}nontemporal_copy:
; CHECK: global_load_dword {{.*}} off glc slc{{$}}
; CHECK: global_store_dword {{.*}} off glc slc{{$}}
define void @nontemporal_copy(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %value = load i32, ptr addrspace(1) %from, !nontemporal !0
  store i32 %value, ptr addrspace(1) %to, !nontemporal !0
  ret void
}

; CHECK-LABEL: {{^}}float_atomics:
; CHECK: global_atomic_cmpswap v
; CHECK: global_atomic_cmpswap_x2
; CHECK: ds_add_f32
define void @float_atomics(ptr addrspace(1) %p, ptr addrspace(3) %lds, float %x, double %y) {
  %a = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !1
  %b = atomicrmw fmax ptr addrspace(1) %p, double %y syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !1
  %c = atomicrmw fadd ptr addrspace(3) %lds, float %x monotonic
  ret void
}

; A shader's first SGPRs are its arguments, and no stack's buffer.
; CHECK-LABEL: {{^}}shader:
; CHECK: v_add_f32_e32 v0, s1, v0
define amdgpu_ps float @shader(float inreg %unused, float inreg %a, float %b) {
  %sum = fadd float %a, %b
  ret float %sum
}

!0 = !{i32 1}
!1 = !{}
