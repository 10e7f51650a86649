; llvm.assume narrows a value's range where every lane that has the value reaches it.
; RUN: gfxc -mcpu=gfx1100 %s -o - | FileCheck %s
; RUN: llvm-as %s -o - | gfxc -mcpu=gfx1100 -o - | FileCheck %s

; CHECK-LABEL: small:
; CHECK: v_mul_u32_u24
define i32 @small(i32 %a, i32 %b) {
  %positive = icmp sgt i32 %a, 0
  call void @llvm.assume(i1 %positive)
  %below = icmp slt i32 %a, 1000
  call void @llvm.assume(i1 %below)
  %fits = icmp ult i32 %b, 4096
  call void @llvm.assume(i1 %fits)
  call void @llvm.assume(i1 true) ["cold"()]
  %product = mul i32 %a, %b
  ret i32 %product
}

; CHECK-LABEL: maybe_negative:
; CHECK: v_mul_lo_u32
define i32 @maybe_negative(i32 %a) {
  %below = icmp slt i32 %a, 1000
  call void @llvm.assume(i1 %below)
  %product = mul i32 %a, %a
  ret i32 %product
}

; CHECK-LABEL: on_one_path:
; CHECK: v_mul_lo_u32
define i32 @on_one_path(i32 %a, i1 %c) {
  br i1 %c, label %then, label %end
then:
  %fits = icmp ult i32 %a, 4096
  call void @llvm.assume(i1 %fits)
  br label %end
end:
  %product = mul i32 %a, %a
  ret i32 %product
}

; CHECK-LABEL: after_a_call_that_may_not_return:
; CHECK: v_mul_lo_u32
define void @after_a_call_that_may_not_return(i32 %a, ptr %f) {
  %product = mul i32 %a, %a
  call void %f(i32 %product)
  %fits = icmp ult i32 %a, 4096
  call void @llvm.assume(i1 %fits)
  ret void
}
