; The reader remembers words, runs of flags and types. What only starts like one is read afresh.
; RUN: gfxc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O0 -print-after-all %s -o /dev/null 2>&1 | FileCheck %s
; CHECK: = fadd nnan ninf nsz arcp <4 x float>
; CHECK-NEXT: = fmul nnan ninf nsz arcp afn <4 x float>
; CHECK-NEXT: = fsub nnan ninf nsz <4 x float>
; CHECK-NEXT: = fptrunc <4 x half>
; RUN: sed 's/^;flags//' %s | not gfxc -mcpu=gfx1100 2>&1 | FileCheck %s --check-prefix=FLAGS
; FLAGS: error: 'nnan' does not apply to this instruction

define void @repeats(<4 x float> %x, ptr addrspace(1) %a, ptr addrspace(3) %b, ptr %c) {
float:
  %sum = fadd nnan ninf nsz arcp <4 x float> %x, %x
;flags %bad = add nnan ninf nsz arcp i32 1, 2
  %product = fmul nnan ninf nsz arcp afn <4 x float> %sum, %x
  %rest = fsub nnan ninf nsz <4 x float> %product, %x
  %narrow = fptrunc <4 x float> %rest to <4 x half>
  br label %floats
floats:
  store <4 x half> %narrow, ptr addrspace(1) %a
  store <4 x half> %narrow, ptr addrspace(3) %b
  store <4 x half> %narrow, ptr %c
  ret void
}
