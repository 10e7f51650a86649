; What C++ does with its local objects, none of which needs scratch memory.
; RUN: gfxc -mcpu=gfx942 --optimize -verify-machineinstrs %s -o - \
; RUN:   | FileCheck %s --implicit-check-not=scratch_

; CHECK-LABEL: tested_for_null:
; CHECK: v_mov_b32_e32 v0, 7
define i32 @tested_for_null() {
  %slot = alloca i32, addrspace(5)
  %p = addrspacecast ptr addrspace(5) %slot to ptr
  store i32 0, ptr %p
  %given = icmp ne ptr %p, null
  br i1 %given, label %write, label %end
write:
  store i32 7, ptr %p
  br label %end
end:
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: chosen_by_reference:
; CHECK: v_min_i32
define i32 @chosen_by_reference(i32 %a, i32 %b) {
  %first = alloca i32, addrspace(5)
  %second = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %first
  store i32 %b, ptr addrspace(5) %second
  %less = icmp slt i32 %a, %b
  %p = select i1 %less, ptr addrspace(5) %first, ptr addrspace(5) %second
  %x = load i32, ptr addrspace(5) %p
  ret i32 %x
}

; CHECK-LABEL: packed:
; CHECK: v_mov_b32_e32 v0, 0x34567800
define i32 @packed() {
  %slot = alloca [8 x i8], addrspace(5)
  store i64 0, ptr addrspace(5) %slot
  %odd = getelementptr i8, ptr addrspace(5) %slot, i32 1
  store i32 u0x12345678, ptr addrspace(5) %odd, align 1
  %x = load i32, ptr addrspace(5) %slot
  ret i32 %x
}

; CHECK-LABEL: leaves_a_scope:
; CHECK-COUNT-1: v_cmp
; CHECK-NOT: v_cmp
; CHECK: s_setpc_b64
define void @leaves_a_scope(i32 %a, ptr addrspace(1) %p) {
entry:
  %early = icmp eq i32 %a, 0
  br i1 %early, label %one, label %other
one:
  store volatile i32 1, ptr addrspace(1) %p
  br label %cleanup
other:
  store volatile i32 2, ptr addrspace(1) %p
  br label %cleanup
cleanup:
  %way = phi i32 [ 1, %one ], [ 0, %other ]
  %goes_on = icmp eq i32 %way, 0
  br i1 %goes_on, label %rest, label %end
rest:
  store volatile i32 3, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; All 64 work-items go round four times. With a bound of 250 they would differ.
; CHECK-LABEL: strided:
; CHECK-COUNT-4: global_store_dword
; CHECK-NOT: s_cbranch
; CHECK: s_endpgm
define amdgpu_kernel void @strided(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %q
  %next = add i32 %i, 64
  %more = icmp slt i32 %next, 256
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: ragged:
; CHECK: s_cbranch
define amdgpu_kernel void @ragged(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %q
  %next = add i32 %i, 64
  %more = icmp slt i32 %next, 250
  br i1 %more, label %loop, label %end
end:
  ret void
}

; std::min(*p, std::max(a, b)), and the test that starts a range-based for.
; CHECK-LABEL: clamped:
; CHECK-COUNT-1: global_load_dword
; CHECK-NOT: _load_
; CHECK: s_setpc_b64
define i32 @clamped(ptr addrspace(1) %global, i32 %a, i32 %b) {
  %slot = alloca [2 x i32], addrspace(5)
  %first = addrspacecast ptr addrspace(5) %slot to ptr
  %second = getelementptr inbounds i32, ptr %first, i64 1
  %p = addrspacecast ptr addrspace(1) %global to ptr
  store i32 %a, ptr %first
  store i32 %b, ptr %second
  %less = icmp slt i32 %a, %b
  %greatest = select i1 %less, ptr %second, ptr %first
  %x = load i32, ptr %greatest
  %y = load i32, ptr %p
  %below = icmp slt i32 %y, %x
  %least = select i1 %below, ptr %p, ptr %greatest
  %z = load i32, ptr %least
  %is_empty = icmp eq ptr %first, %second
  %result = select i1 %is_empty, i32 0, i32 %z
  ret i32 %result
}
