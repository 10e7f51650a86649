; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: parameter:
; CHECK-NOT: v_mul
; CHECK: v_mov_b32_e32 v0, 1
define i32 @parameter(i32 range(i32 10, 20) %x) {
  %tens = udiv i32 %x, 10
  ret i32 %tens
}

; The range outlives the optimiser, so the legaliser has it too.
; CHECK-LABEL: loaded:
; CHECK: v_mul_u32_u24
define i32 @loaded(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !range !0
  %square = mul i32 %x, %x
  ret i32 %square
}

; The first load comes to stand for the second, which promises nothing.
; CHECK-LABEL: shared:
; CHECK: global_load_b32
; CHECK: v_lshrrev_b32_e32 v0, 8, v
define i32 @shared(ptr addrspace(1) %p) {
  %perhaps_poison = load i32, ptr addrspace(1) %p, !range !0
  %x = load i32, ptr addrspace(1) %p
  %high = lshr i32 %x, 8
  ret i32 %high
}

; CHECK-LABEL: both_declared:
; CHECK-NOT: global_load
; CHECK: v_mov_b32_e32 v0, 0
define i32 @both_declared(ptr addrspace(1) %p) {
  %first = load i32, ptr addrspace(1) %p, !range !0
  %x = load i32, ptr addrspace(1) %p, !range !0
  %high = lshr i32 %x, 8
  ret i32 %high
}

; CHECK-LABEL: one_operation:
; CHECK: v_min_u32
; CHECK: v_lshrrev_b32_e32 v0, 8, v
define i32 @one_operation(i32 %a, i32 %b) {
  %perhaps_poison = call range(i32 0, 256) i32 @llvm.umin.i32(i32 %a, i32 %b)
  %x = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %high = lshr i32 %x, 8
  ret i32 %high
}

; CHECK-LABEL: frozen:
; CHECK: v_lshrrev_b32_e32 v0, 8, v0
define i32 @frozen(i32 range(i32 0, 256) %x) {
  %any = freeze i32 %x
  %high = lshr i32 %any, 8
  ret i32 %high
}

!0 = !{i32 0, i32 256}
