; The processors that LLVM 22 lacks. gfx117x has gfx12's matrix instructions and 8-bit floats, and its own
; number for v_med3_f32.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %run-everywhere gfx12-forms.ll "gfx1170 gfx11-7-generic gfx1201" 4 --strict --grid 32 --block 32 f32:3
; RUN: gfxc -mcpu=gfx1170 gfx12-forms.ll -o - | FileCheck %s --check-prefix=ASM --implicit-check-not=ieee_mode
; ASM-DAG: v_wmma_f32_16x16x16_f16
; ASM-DAG: v_med3_num_f32

; RUN: not gfxc -mcpu=gfx1154 gfx12-forms.ll 2>&1 | FileCheck %s --check-prefix=LACKS -DCPU=gfx1154
; RUN: not gfxc -mcpu=gfx12-5-generic cube.ll 2>&1 | FileCheck %s --check-prefix=LACKS -DCPU=gfx12-5-generic
; RUN: gfxc -mcpu=gfx1251 cube.ll -o /dev/null
; LACKS: error: llvm.amdgcn.{{.*}} is not supported {{.*}}on [[CPU]]

; RUN: gfxc -mtriple=amdgpu11.7-amd-amdhsa cube.ll -o - | grep gfx11-7-generic
; RUN: not gfxc -mtriple=amdgpu11-amd-amdhsa -mcpu=gfx1170 cube.ll

; RUN: not gfxc -mcpu=gfx1310 cube.ll 2>&1 | FileCheck %s --check-prefix=GFX13
; GFX13: the processor 'gfx1310' is not supported: gfxc lacks the encodings
; RUN: not gfxc -mcpu=gfx1250-strict cube.ll 2>&1 | FileCheck %s --check-prefix=STRICT
; STRICT: the processor 'gfx1250-strict' is not supported: it has faults

;--- gfx12-forms.ll
; CHECK: 144 2 1 3
define amdgpu_kernel void @forms(float %three, ptr addrspace(1) %out) {
  %half = fptrunc float %three to half
  %one = insertelement <8 x half> poison, half %half, i32 0
  %all = shufflevector <8 x half> %one, <8 x half> poison, <8 x i32> zeroinitializer
  %product = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %all, <8 x half> %all, <8 x float> zeroinitializer)
  %element = extractelement <8 x float> %product, i32 7
  %median = call float @llvm.amdgcn.fmed3.f32(float %element, float 1.0, float 2.0)
  %least = call float @llvm.minimum.f32(float %element, float 1.0)
  %bytes = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float 1.0, float %three, i32 0, i1 true)
  %back = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 3)
  %a = insertelement <4 x float> poison, float %element, i32 0
  %b = insertelement <4 x float> %a, float %median, i32 1
  %c = insertelement <4 x float> %b, float %least, i32 2
  %d = insertelement <4 x float> %c, float %back, i32 3
  %integers = fptosi <4 x float> %d to <4 x i32>
  store <4 x i32> %integers, ptr addrspace(1) %out
  ret void
}

;--- cube.ll
define float @cube(float %x) {
  %face = call float @llvm.amdgcn.cubeid(float %x, float %x, float 1.0)
  ret float %face
}
