; RUN: gfxc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}signs_differ:
; CHECK: v_xor_b32
; CHECK-COUNT-1: v_cmp
; CHECK-NOT: v_cmp
define i1 @signs_differ(i32 %a, i32 %b) {
  %first = icmp slt i32 %a, 0
  %second = icmp slt i32 %b, 0
  %differ = xor i1 %first, %second
  ret i1 %differ
}

; CHECK-LABEL: {{^}}rounded_pair:
; CHECK-NOT: v_lshrrev
; CHECK: v_perm_b32 {{.*}}, 0x7060302
define <2 x i16> @rounded_pair(i32 %a, i32 %b, i1 %c, i1 %d) {
  %a16 = lshr i32 %a, 16
  %b16 = lshr i32 %b, 16
  %a.half = trunc i32 %a16 to i16
  %b.half = trunc i32 %b16 to i16
  %low = select i1 %c, i16 32767, i16 %a.half
  %high = select i1 %d, i16 32767, i16 %b.half
  %first = insertelement <2 x i16> poison, i16 %low, i32 0
  %both = insertelement <2 x i16> %first, i16 %high, i32 1
  ret <2 x i16> %both
}

; CHECK-LABEL: {{^}}long_multiply_add:
; CHECK-NOT: v_add_co
; CHECK: v_add3_u32
; CHECK-NOT: v_add_co
define i64 @long_multiply_add(i64 %a, i64 %b, i64 %c) {
  %product = mul i64 %a, %b
  %sum = add i64 %product, %c
  ret i64 %sum
}

; CHECK-LABEL: {{^}}scalar_rotate:
; CHECK: s_lshr_b64 {{.*}}, 25
; CHECK-NOT: s_or_b32
define i32 @scalar_rotate(i32 inreg %x) {
  %rotated = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 7)
  ret i32 %rotated
}
