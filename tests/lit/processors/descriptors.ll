; A kernel of each kind has llc's descriptor and ELF flags, but for register counts and unused inputs.
; RUN: %python %S/Inputs/descriptors.py %s %t gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1151 \
; RUN:   gfx1201 gfx1250 gfx9-generic gfx9-4-generic gfx11-generic gfx942:-xnack,-sramecc \
; RUN:   gfx1010:+wavefrontsize64,+cumode,+xnack gfx1100:+wavefrontsize64 gfx12-generic:+cumode

@tile = internal addrspace(3) global [100 x i32] poison

declare void @elsewhere(ptr)

define amdgpu_kernel void @empty() {
  ret void
}

define amdgpu_kernel void @modes(ptr addrspace(1) %out, float %x) "amdgpu-ieee"="false"
    "amdgpu-dx10-clamp"="false" "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %square = fmul float %x, %x
  store float %square, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @inputs(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.z()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %id = call i64 @llvm.amdgcn.dispatch.id()
  store volatile i32 %item, ptr addrspace(1) %out
  store volatile i32 %group, ptr addrspace(1) %out
  store volatile ptr addrspace(4) %packet, ptr addrspace(1) %out
  store volatile i64 %id, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @shared(i32 %index) {
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  store volatile i32 1, ptr addrspace(3) %slot
  ret void
}

define amdgpu_kernel void @stack(i32 %index) {
  %array = alloca [300 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 1, ptr addrspace(5) %slot
  ret void
}

define amdgpu_kernel void @calls() {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @elsewhere(ptr %flat)
  ret void
}
