; A phi that follows a negated one in its block still gets its register.
; RUN: gfxc -mcpu=gfx906 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: negated_phi:
; CHECK:       global_store_short
; CHECK:       s_setpc_b64
define i32 @negated_phi(ptr addrspace(1) %p, i32 %c) {
entry:
  %h = load volatile half, ptr addrspace(1) %p
  %taken = icmp eq i32 %c, 0
  br i1 %taken, label %side, label %join
side:
  %n = load volatile i32, ptr addrspace(1) %p
  %g = load volatile half, ptr addrspace(1) %p
  br label %join
join:
  %x = phi half [ %h, %entry ], [ %g, %side ]
  %y = phi i32 [ 7, %entry ], [ %n, %side ]
  %negative = fneg half %x
  store half %negative, ptr addrspace(1) %p
  ret i32 %y
}
