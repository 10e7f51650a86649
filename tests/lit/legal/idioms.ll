; The idioms of docs/optimisations.md. The generated kernels check what they compute.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: carries:
; CHECK-NOT: v_cmp
; CHECK: v_add_co_u32
; CHECK: v_add_co_ci_u32
; CHECK-NOT: v_cmp
; CHECK: s_setpc
define { i32, i32 } @carries(i32 %a, i32 %b, i32 %c, i32 %d) {
  %low = add i32 %a, %b
  %carry = icmp ult i32 %low, %b
  %one = zext i1 %carry to i32
  %sum = add i32 %c, %d
  %high = add i32 %sum, %one
  %first = insertvalue { i32, i32 } poison, i32 %low, 0
  %both = insertvalue { i32, i32 } %first, i32 %high, 1
  ret { i32, i32 } %both
}

; CHECK-LABEL: shuffle:
; CHECK-NOT: ds_
; CHECK: row_ror:8
define i32 @shuffle(i32 %x) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %other = xor i32 %lane, 8
  %address = shl i32 %other, 2
  %moved = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %x)
  ret i32 %moved
}

; CHECK-LABEL: splat:
; CHECK-NOT: v_perm
; CHECK: v_pk_mul_f16 {{.*}} op_sel:
define <2 x half> @splat(<2 x half> %a, <2 x half> %b) {
  %high = shufflevector <2 x half> %b, <2 x half> poison, <2 x i32> <i32 1, i32 1>
  %product = fmul <2 x half> %a, %high
  ret <2 x half> %product
}

; CHECK-LABEL: range:
; CHECK: v_mul_u32_u24
define i32 @range(ptr addrspace(1) %p, i32 range(i32 0, 5000) %factor) {
  %x = load i32, ptr addrspace(1) %p, !range !0
  %product = mul i32 %x, %factor
  ret i32 %product
}

; A value out of its range is poison, and may be anything once it is frozen.
; CHECK-LABEL: frozen_range:
; CHECK: v_and_b32
define i32 @frozen_range(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !range !0
  %frozen = freeze i32 %x
  %low = and i32 %frozen, 1023
  ret i32 %low
}

; CHECK-LABEL: repeated_load:
; CHECK-COUNT-2: global_load_b32
; CHECK-NOT: global_load
; CHECK: s_setpc
define i32 @repeated_load(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %lds) {
  %first = load i32, ptr addrspace(1) %p
  store i32 %first, ptr addrspace(3) %lds
  %same = load i32, ptr addrspace(1) %p
  store i32 %same, ptr addrspace(1) %q
  %changed = load i32, ptr addrspace(1) %p
  ret i32 %changed
}

; A negative constant stays in the sum, which may wrap to an index near 2^31.
; CHECK-LABEL: index:
; CHECK-DAG: global_load_b32 {{.*}} offset:256
; CHECK-DAG: global_load_b32 {{.*}} off{{$}}
define i32 @index(ptr addrspace(1) %p, i32 %i) {
  %after = add i32 %i, 64
  %before = add i32 %i, -64
  %pa = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %after
  %pb = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %before
  %a = load i32, ptr addrspace(1) %pa
  %b = load i32, ptr addrspace(1) %pb
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: bytes:
; CHECK-COUNT-2: v_pk_sub_i16 {{.*}} clamp
; CHECK: v_perm_b32
define i32 @bytes(i32 %word) {
  %four = bitcast i32 %word to <4 x i8>
  %less = call <4 x i8> @llvm.ssub.sat.v4i8(<4 x i8> %four, <4 x i8> splat (i8 32))
  %result = bitcast <4 x i8> %less to i32
  ret i32 %result
}

; CHECK-LABEL: far_pairs:
; CHECK: v_add_nc_u32
; CHECK-COUNT-2: ds_load_2addr_b32
define i32 @far_pairs(ptr addrspace(3) %p) {
  %pa = getelementptr i8, ptr addrspace(3) %p, i32 16396
  %pb = getelementptr i8, ptr addrspace(3) %p, i32 16428
  %pc = getelementptr i8, ptr addrspace(3) %p, i32 16684
  %pd = getelementptr i8, ptr addrspace(3) %p, i32 16716
  %a = load i32, ptr addrspace(3) %pa
  %b = load i32, ptr addrspace(3) %pb
  %c = load i32, ptr addrspace(3) %pc
  %d = load i32, ptr addrspace(3) %pd
  %ab = xor i32 %a, %b
  %cd = sub i32 %c, %d
  %all = and i32 %ab, %cd
  ret i32 %all
}

; The base steps in scalar registers, and the divisor's reciprocal is found before the loop.
; CHECK-LABEL: stepping:
; CHECK: v_rcp_f32
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: {{v_rcp|v_mad_[iu]64|v_add_co}}
; CHECK: global_store_b32 v{{[0-9]+}}, v{{[0-9]+}}, s[
; CHECK-NOT: {{v_rcp|v_mad_[iu]64|v_add_co}}
; CHECK: s_cbranch_scc{{.}} [[LOOP]]
define amdgpu_kernel void @stepping(ptr addrspace(1) %out, i32 %stride, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %i, %stride
  %index = add nsw i32 %row, %lane
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %index
  %quotient = udiv i32 %index, %count
  store i32 %quotient, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{i32 0, i32 1000}
