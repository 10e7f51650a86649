; Without real-true16 only the long form can name a high half.
; RUN: gfxc -mcpu=gfx1201 -mattr=-real-true16 %s -o - | FileCheck %s
; CHECK: v_fma_f16 v0, v1, v2, v0 op_sel:[1,0,0,0]

define half @f(half %sum, <2 x half> %pair, half %factor) {
  %high = extractelement <2 x half> %pair, i32 1
  %result = call half @llvm.fma.f16(half %high, half %factor, half %sum)
  ret half %result
}
