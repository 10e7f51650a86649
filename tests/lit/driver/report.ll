; RUN: gfxc -mcpu=gfx1100 --report -filetype=null %s 2>&1 | FileCheck %s

; CHECK:     Rules that fired in negated_minimum:
; CHECK:     1  (fneg x@(minnum a b)) if {{.*}} => (maxnum (fneg a) (fneg b))
; CHECK:     Rules that fired in empty:
; CHECK-NOT: =>
; CHECK:     VGPRs
define float @negated_minimum(float %a, float %b) {
  %least = call float @llvm.minnum.f32(float %a, float %b)
  %result = fneg float %least
  ret float %result
}

define amdgpu_kernel void @empty() {
  ret void
}
