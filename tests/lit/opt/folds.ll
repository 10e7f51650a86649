; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: short_branch:
; CHECK-NOT: exec
; CHECK: v_cndmask_b32
define i32 @short_branch(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %y = mul i32 %x, %x
  br label %join
join:
  %result = phi i32 [ %y, %side ], [ %x, %entry ]
  ret i32 %result
}

; CHECK-LABEL: within:
; CHECK: v_cmp_{{gt|lt}}_u32
; CHECK-NOT: v_cmp
; CHECK: s_setpc
define i1 @within(i32 %x) {
  %above = icmp sgt i32 %x, -1
  %below = icmp slt i32 %x, 20
  %both = and i1 %below, %above
  ret i1 %both
}

; CHECK-LABEL: by_a_power_of_two:
; CHECK-NOT: v_rcp
; CHECK: v_lshrrev_b32
define i32 @by_a_power_of_two(i1 %c, i32 %x) {
  %divisor = select i1 %c, i32 4, i32 16
  %quotient = udiv i32 %x, %divisor
  ret i32 %quotient
}

; CHECK-LABEL: exact_reciprocal:
; CHECK: v_mul_f32{{.*}}0x3e800000
define float @exact_reciprocal(float %x) {
  %quotient = fdiv float %x, 4.0
  ret float %quotient
}

; CHECK-LABEL: inexact_reciprocal:
; CHECK: v_div_fixup_f32
define float @inexact_reciprocal(float %x) {
  %quotient = fdiv float %x, 3.0
  ret float %quotient
}

; The mode decides what a denormal product is.
; CHECK-LABEL: denormal:
; CHECK: v_mul_f32
define float @denormal() {
  %product = fmul float 0x3810000000000000, 0.5
  ret float %product
}

; CHECK-LABEL: zero_sum:
; CHECK-NOT: v_add_f32
; CHECK: s_setpc
define float @zero_sum(float %x) {
  %sum = fadd nsz float 0.0, %x
  ret float %sum
}

; Two sums become one, which has lost the promise that only the first made.
; CHECK-LABEL: merged_flags:
; CHECK-NOT: offset:4
; CHECK: s_setpc
define void @merged_flags(ptr addrspace(1) %out, ptr addrspace(1) %other, i32 %x) {
  %promised = add nsw i32 %x, 1
  store i32 %promised, ptr addrspace(1) %other
  %index = add i32 %x, 1
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 0, ptr addrspace(1) %to
  ret void
}

; A cycle with two ways in, one of which is never taken, and a cycle with none.
; CHECK-LABEL: irreducible:
; CHECK: global_store_b32
define void @irreducible(ptr addrspace(1) %out, i32 %n) {
entry:
  br i1 false, label %first, label %second
first:
  %a = phi i32 [ 0, %entry ], [ %next, %second ]
  store i32 %a, ptr addrspace(1) %out
  br label %second
second:
  %b = phi i32 [ 1, %entry ], [ %a, %first ], [ %own, %lost ]
  %next = add i32 %b, %b
  %more = icmp ult i32 %next, %n
  br i1 %more, label %first, label %done
lost:
  %own = add i32 %own, 0
  br i1 true, label %lost, label %second
done:
  ret void
}

; CHECK-LABEL: negative:
; CHECK-NOT: v_mul_f32
; CHECK: s_setpc
define float @negative(float %x) {
  %product = fmul nsz float %x, -1.0
  ret float %product
}

; The loads become one, and its bytes are extended where they lie.
; CHECK-LABEL: signed_bytes:
; CHECK-NOT: {{v_and_b32|v_bfe_u32}}
; CHECK: s_setpc
define <4 x i32> @signed_bytes(ptr addrspace(1) %p0) {
  %p1 = getelementptr i8, ptr addrspace(1) %p0, i64 1
  %p2 = getelementptr i8, ptr addrspace(1) %p0, i64 2
  %p3 = getelementptr i8, ptr addrspace(1) %p0, i64 3
  %b0 = load i8, ptr addrspace(1) %p0
  %b1 = load i8, ptr addrspace(1) %p1
  %b2 = load i8, ptr addrspace(1) %p2
  %b3 = load i8, ptr addrspace(1) %p3
  %v0 = insertelement <4 x i8> poison, i8 %b0, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %b1, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %b2, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %b3, i32 3
  %wide = sext <4 x i8> %v3 to <4 x i32>
  ret <4 x i32> %wide
}

; CHECK-LABEL: halves_in_place:
; CHECK-NOT: v_perm_b32
; CHECK: s_setpc
define <2 x bfloat> @halves_in_place(ptr addrspace(1) %p0) {
  %p1 = getelementptr bfloat, ptr addrspace(1) %p0, i64 1
  %low = load bfloat, ptr addrspace(1) %p0
  %high = load bfloat, ptr addrspace(1) %p1
  %half = insertelement <2 x bfloat> poison, bfloat %low, i32 0
  %both = insertelement <2 x bfloat> %half, bfloat %high, i32 1
  ret <2 x bfloat> %both
}

; OpenCL's `a > b ? a : b` on vectors, as clang writes it.
; CHECK-LABEL: blend:
; CHECK-NOT: v_cmp
; CHECK: v_pk_max_i16
define <2 x i16> @blend(<2 x i16> %a, <2 x i16> %b) {
  %greater = icmp sgt <2 x i16> %a, %b
  %truth = sext <2 x i1> %greater to <2 x i16>
  %sign = icmp slt <2 x i16> %truth, zeroinitializer
  %mask = sext <2 x i1> %sign to <2 x i16>
  %others = xor <2 x i16> %mask, splat (i16 -1)
  %from_b = and <2 x i16> %b, %others
  %from_a = and <2 x i16> %a, %mask
  %result = or <2 x i16> %from_b, %from_a
  ret <2 x i16> %result
}
