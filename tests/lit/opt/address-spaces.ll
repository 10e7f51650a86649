; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - | FileCheck %s

@tile = internal addrspace(3) global [64 x float] undef

; As tinygrad writes it: typed flat pointers, an alloca in address space 0, and no declarations.
; CHECK-LABEL: raw:
; CHECK-NOT: {{flat_|scratch_}}
; CHECK: global_load_b32 v{{[0-9]+}}, v{{[0-9]+}}, s[{{.*}}] offset:12
; CHECK: ds_store_b32
; CHECK: ds_load_b32
; CHECK: global_store_b32
; CHECK: .amdhsa_kernarg_size 16
; CHECK-NOT: .amdhsa_user_sgpr_{{dispatch_ptr|queue_ptr|dispatch_id}} 1
; CHECK: .end_amdhsa_kernel
define amdgpu_kernel void @raw(float* noalias %out, float* noalias %in) {
  %sum = alloca [1 x float]
  %local = addrspacecast [64 x float] addrspace(3)* @tile to [64 x float]*
  %lane = tail call i32 @llvm.amdgcn.workitem.id.x()
  %group = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %row = shl i32 %group, 6
  %item = add nsw i32 %row, %lane
  %ahead = add nsw i32 %item, 3
  %from = getelementptr inbounds float, float* %in, i32 %ahead
  %x = load float, float* %from
  store float %x, float* %sum
  %y = load float, float* %sum
  %mine = getelementptr inbounds float, float* %local, i32 %lane
  store float %y, float* %mine
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %z = load float, float* %mine
  store float %z, float* %out
  ret void
}

; CHECK-LABEL: either_space:
; CHECK: flat_store_b32
define amdgpu_kernel void @either_space(ptr %global, i1 %which) {
  %pointer = select i1 %which, ptr %global, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  store i32 1, ptr %pointer
  ret void
}

; Only a kernel's arguments come from the host.
; CHECK-LABEL: called:
; CHECK: flat_store_b32
define void @called(ptr %pointer) {
  store i32 1, ptr %pointer
  ret void
}

; CHECK-LABEL: round_a_loop:
; CHECK-NOT: flat_
; CHECK: global_store_b32
; CHECK-NOT: flat_
; CHECK: s_endpgm
define amdgpu_kernel void @round_a_loop(ptr %first, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i32 0, ptr %at
  %next = getelementptr i32, ptr %at, i64 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An index that may wrap round keeps its constant inside the extension.
; CHECK-LABEL: may_wrap:
; CHECK: s_add_i32 s{{[0-9]+}}, s{{[0-9]+}}, 3
; CHECK-NOT: offset:12
; CHECK: s_endpgm
define amdgpu_kernel void @may_wrap(ptr %out, i32 %index) {
  %ahead = add i32 %index, 3
  %to = getelementptr inbounds float, ptr %out, i32 %ahead
  store float 1.0, ptr %to
  ret void
}

; CHECK-LABEL: hidden_arguments:
; CHECK: .amdhsa_kernarg_size 264
define amdgpu_kernel void @hidden_arguments(ptr %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  store i32 %groups, ptr %out
  ret void
}
