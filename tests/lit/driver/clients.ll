; The libraries that Triton and AMDGPU.jl load, called as those call them.
; RUN: llvm-as %s -o %t.bc
; DEFINE: %{run} = gfxc-run %t.hsaco --kernel square --grid 1 --block 1 out:%t.bin:4 i32:9 && \
; DEFINE:   od -An -i %t.bin | grep -w 81 && grep s_endpgm %t.s
; DEFINE: %{triton} = call-clients triton %helpers/libtriton_amd_codegen.so
; DEFINE: %{julia} = call-clients julia %helpers/libamdgpu.so

; RUN: %{triton} gfx1100 -real-true16 %t.bc %t.s %t.o | grep -E 'revision gfxc-.*-[0-9a-f]{16}$'
; RUN: ld.lld -shared %t.o -o %t.hsaco && %{run}
; Triton's inlines every function that is not noinline.
; RUN: grep -c s_swappc %t.s | grep -x 1 && grep 'kept@rel32' %t.s
; RUN: not %{triton} gfx1 "" %t.bc %t.s %t.o | grep "failed: the processor 'gfx1'"
; RUN: echo 'define' > %t.bad
; RUN: not %{triton} gfx942 "" %t.bad %t.s %t.o | grep "failed: <Triton's llir>:.* error"

; RUN: rm %t.s %t.hsaco
; RUN: %{julia} gfx1030 +wavefrontsize64,-wavefrontsize32 %t.bc %t.s %t.hsaco > %t.queries && %{run}
; RUN: grep 'wavefront_size32 0' %t.s
; RUN: FileCheck %s < %t.queries
; CHECK: gfx942
; CHECK-NEXT: wavefrontsize64
; CHECK-NEXT: LLVM 22
; RUN: opt -S -mtriple=amdgcn-amd-amdhsa < /dev/null | grep -F "$(tail -1 %t.queries)"
; RUN: not %{julia} gfx1030 +nothing %t.bc %t.s %t.hsaco | grep "failed: '+nothing' is not a feature"
; RUN: not %{julia} gfx1030 "" %t.bad %t.s %t.hsaco | grep "severity 0: <input>:.* error"

define amdgpu_kernel void @square(ptr addrspace(1) %out, i32 %x) {
  %half = sitofp i32 %x to half
  %product = call half @inlined(half %half)
  %y = call i32 @kept(half %product)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

define internal half @inlined(half %x) {
  %product = fmul half %x, %x
  ret half %product
}

define internal i32 @kept(half %x) noinline {
  %y = fptosi half %x to i32
  ret i32 %y
}
