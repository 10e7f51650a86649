; Where f32 denormals are flushed, v_mad gives what a multiply and an add give.
; RUN: gfxc -mcpu=gfx900 -verify-machineinstrs -denormal-fp-math-f32=preserve-sign %s -o - \
; RUN:   | FileCheck %s --check-prefixes=FLUSH,GFX900
; RUN: gfxc -mcpu=gfx906 -verify-machineinstrs -denormal-fp-math-f32=preserve-sign %s -o - \
; RUN:   | FileCheck %s --check-prefixes=FLUSH,GFX906
; RUN: gfxc -mcpu=gfx900 %s -o - | FileCheck %s --check-prefix=KEEP --implicit-check-not='v_ma{{[a-z]*_(f|mix|legacy)}}'
; RUN: gfxc -mcpu=gfx900 -denormal-fp-math-f32=dynamic %s -o - \
; RUN:   | FileCheck %s --check-prefix=KEEP --implicit-check-not='v_ma{{[a-z]*_(f|mix|legacy)}}'

; gfx942 has no v_mad_f32, so it multiplies and adds.
; RUN: %python -c "import random, sys; sys.stdout.buffer.write(bytes( \
; RUN:   byte & 0xbb for byte in random.Random(1).randbytes(16384)))" > %t.in
; RUN: for cpu in gfx900 gfx906 gfx942; do \
; RUN:   gfxc -mcpu=$cpu -denormal-fp-math-f32=preserve-sign -filetype=hsaco %s -o %t && \
; RUN:   cp %t.in %t.$cpu && gfxc-run --strict %t --kernel each --grid 1024 --block 64 inout:%t.$cpu || exit 1; \
; RUN: done
; RUN: cmp %t.gfx900 %t.gfx942 && cmp %t.gfx906 %t.gfx942 && not cmp %t.in %t.gfx942

; FLUSH-LABEL: {{^}}difference:
; FLUSH: v_mad_f32 v0, -v0, v1, v2
; KEEP: v_mul_f32
; KEEP: v_sub_f32
define float @difference(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %result = fsub float %c, %product
  ret float %result
}

; FLUSH-LABEL: {{^}}accumulate:
; FLUSH: v_mac_f32_e32 v0, v1, v2
define float @accumulate(float %sum, float %a, float %b) {
  %product = fmul float %a, %b
  %result = fadd float %sum, %product
  ret float %result
}

; FLUSH-LABEL: {{^}}halves:
; GFX900: v_mad_mix_f32 v0, v0, v0, v1 op_sel:[0,1,0] op_sel_hi:[1,1,0]
; GFX906: v_fma_mix_f32 v0, v0, v0, v1 op_sel:[0,1,0] op_sel_hi:[1,1,0]
define float @halves(<2 x half> %pair, float %c) {
  %wide = fpext <2 x half> %pair to <2 x float>
  %a = extractelement <2 x float> %wide, i32 0
  %b = extractelement <2 x float> %wide, i32 1
  %product = fmul contract float %a, %b
  %result = fadd contract float %product, %c
  ret float %result
}

; An fma rounds once, so it is never a mad.
; FLUSH-LABEL: {{^}}fused:
; GFX900: v_fma_f32
; GFX906: v_fma_mix_f32
define float @fused(half %half, float %b, float %c) {
  %a = fpext half %half to float
  %result = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %result
}

define amdgpu_kernel void @each(ptr addrspace(1) %data) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 6
  %id = add i32 %first, %item
  %place = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %id
  %in = load <4 x float>, ptr addrspace(1) %place
  %a = extractelement <4 x float> %in, i32 0
  %b = extractelement <4 x float> %in, i32 1
  %c = extractelement <4 x float> %in, i32 2
  %d = extractelement <4 x float> %in, i32 3
  %pair = bitcast float %d to <2 x half>
  %r0 = call float @difference(float %a, float %b, float %c)
  %r1 = call float @accumulate(float %a, float %b, float %c)
  %r2 = call float @halves(<2 x half> %pair, float %c)
  %o0 = insertelement <4 x float> %in, float %r0, i32 0
  %o1 = insertelement <4 x float> %o0, float %r1, i32 1
  %o2 = insertelement <4 x float> %o1, float %r2, i32 2
  store <4 x float> %o2, ptr addrspace(1) %place
  ret void
}
