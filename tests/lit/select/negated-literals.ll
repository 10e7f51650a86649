; Where denormals are flushed, arithmetic on constants is left to the machine, and selection may then
; negate one. Assembly can't spell that on a double's literal, which so goes in registers.
; RUN: rm -rf %t && mkdir %t && cd %t && cp %s test.ll
; RUN: sh %S/../intrinsics/Inputs/same-as-llc.sh test.ll "gfx942 gfx1030 gfx1100 gfx1201 gfx1250" \
; RUN:   --grid 1 --block 1 out:got:32 f64:1.25
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs test.ll -o - | FileCheck %s
; CHECK: v_fma_f64 {{.*}}-s[

define amdgpu_kernel void @test(ptr addrspace(1) %out, double %x) #0 {
  %zero = fmul contract double -0.0, -0.0
  %a = fsub contract double -0.0, %zero
  store volatile double %a, ptr addrspace(1) %out
  %product = fmul contract double 3.0, 5.0
  %b = fsub contract double %x, %product
  %p = getelementptr double, ptr addrspace(1) %out, i32 1
  store volatile double %b, ptr addrspace(1) %p
  %scaled = fmul contract double 7.0, %x
  %c = fsub contract double 9.0, %scaled
  %q = getelementptr double, ptr addrspace(1) %out, i32 2
  store volatile double %c, ptr addrspace(1) %q
  ret void
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
