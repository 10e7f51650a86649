; Either compiler's amdgpu_gfx function can call either's. llc compiles them only for a triple with
; no runtime.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: for cpu in gfx906 gfx1100; do \
; RUN:   for part in kernel caller callee; do \
; RUN:     gfxc -mcpu=$cpu -verify-machineinstrs -filetype=obj $part.ll -o $part.gfxc.o || exit 1; done; \
; RUN:   for part in caller callee; do llc -mtriple=amdgcn -mcpu=$cpu $part.ll -o - | grep -v amd_amdgpu_isa \
; RUN:     | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$cpu -filetype=obj -o $part.llc.o || exit 1; done; \
; RUN:   for caller in llc gfxc; do for callee in llc gfxc; do \
; RUN:     ld.lld -shared kernel.gfxc.o caller.$caller.o callee.$callee.o -o linked && \
; RUN:     gfxc-run linked --grid 4 --block 4 out:got:16 i32:1000 && \
; RUN:     od -An -td4 got | FileCheck %s || exit 1; done; done; done
; CHECK: 1012 2019 1026 2033

;--- caller.ll
declare hidden amdgpu_gfx i32 @work(i32 inreg, i1, <32 x i32>, i32)

; Values stay in the registers that the convention preserves, and in none of those that only the C
; convention does.
define hidden amdgpu_gfx i32 @middle(i32 %id, i32 inreg %same) noinline {
  %lanes = insertelement <32 x i32> zeroinitializer, i32 %id, i32 31
  %odd = trunc i32 %id to i1
  %kept = call <16 x i32> asm sideeffect "s_mov_b32 s8, 3\0As_mov_b32 s23, 4", "={s[8:23]}"()
  %high = call i32 asm sideeffect "s_mov_b32 s72, 5", "={s72}"()
  %result = call amdgpu_gfx i32 @work(i32 inreg %same, i1 %odd, <32 x i32> %lanes, i32 7)
  %sum = call i32 asm sideeffect "s_add_u32 $0, s8, s23\0As_add_u32 $0, $0, s72", "=&s,{s[8:23]},{s72},~{scc}"(<16 x i32> %kept, i32 %high)
  %total = add i32 %result, %sum
  ret i32 %total
}

;--- kernel.ll
declare hidden amdgpu_gfx i32 @middle(i32, i32 inreg)

define amdgpu_kernel void @start(ptr addrspace(1) %out, i32 %same) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call amdgpu_gfx i32 @middle(i32 %id, i32 inreg %same)
  %total = add i32 %result, %same
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %total, ptr addrspace(1) %place
  ret void
}

;--- callee.ll
define hidden amdgpu_gfx i32 @work(i32 inreg %same, i1 %odd, <32 x i32> %lanes, i32 %last) {
  call void asm sideeffect "s_mov_b64 s[34:35], 0\0As_mov_b64 s[36:37], 0\0As_mov_b64 s[38:39], 0\0As_mov_b32 s8, 0\0As_mov_b32 s72, 0", "~{s[34:35]},~{s[36:39]},~{s8},~{s72}"()
  %lane = extractelement <32 x i32> %lanes, i32 31
  %product = mul i32 %lane, %last
  %chosen = select i1 %odd, i32 %same, i32 0
  %sum = add i32 %product, %chosen
  ret i32 %sum
}
