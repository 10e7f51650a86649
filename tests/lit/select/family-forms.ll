; Each family's own instructions are used, and give what llc's code gives.
; RUN: rm -rf %t && split-file %s %t && cd %t && %python %S/../intrinsics/Inputs/fill.py
; DEFINE: %{same} = sh %S/../intrinsics/Inputs/same-as-llc.sh
; DEFINE: %{launch} = --grid 64 --block 64 in:input out:got:4096

; RUN: %{same} parts.ll "gfx900 gfx942 gfx1030 gfx1100 gfx1201" %{launch}
; RUN: gfxc -mcpu=gfx906 parts.ll -o - | FileCheck %s --check-prefix=SDWA
; SDWA-DAG: v_add_u32_sdwa {{.*}}_sel:BYTE_1
; SDWA-DAG: v_sub{{.*}}_sdwa {{.*}}sext({{.*}}_sel:WORD_1

; RUN: %{same} floats.ll "gfx90a gfx942 gfx1151 gfx1201 gfx1250" %{launch} f32:1.5 f32:-3.25
; RUN: gfxc -mcpu=gfx942 floats.ll -o - | FileCheck %s --check-prefix=PACKED
; PACKED-DAG: v_pk_fma_f32
; PACKED-DAG: v_pk_mul_f32
; RUN: gfxc -mcpu=gfx1151 floats.ll -o - | FileCheck %s --check-prefix=SCALAR
; SCALAR: s_mul_f32

; RUN: %{same} lds.ll "gfx900 gfx942 gfx1100 gfx1201" %{launch} i32:0
; RUN: gfxc -mcpu=gfx1100 lds.ll -o - | FileCheck %s --check-prefix=LDS
; LDS: ds_store_2addr_b32
; LDS: ds_load_2addr_b32

; RUN: %{same} preload.ll "gfx90a gfx942 gfx950 gfx1100 gfx1250" %{launch} u8:200 i16:-3 i64:81985529216486895 i32:9
; RUN: gfxc -mcpu=gfx942 preload.ll -o - | FileCheck %s --check-prefix=PRELOAD
; PRELOAD: .amdhsa_user_sgpr_kernarg_preload_length 8

;--- parts.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %p
  %down = lshr i32 %x, 8
  %byte = and i32 %down, 255
  %r0 = add i32 %byte, %id
  %high = ashr i32 %x, 16
  %r1 = sub i32 %id, %high
  %halves = bitcast i32 %x to <2 x half>
  %low.half = extractelement <2 x half> %halves, i32 0
  %high.half = extractelement <2 x half> %halves, i32 1
  %difference = fsub half %low.half, %high.half
  %pair = insertelement <2 x half> %halves, half %difference, i32 1
  %r2 = bitcast <2 x half> %pair to i32
  %v0 = insertelement <4 x i32> zeroinitializer, i32 %r0, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %x, i32 3
  %row = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <4 x i32> %v3, ptr addrspace(1) %row
  ret void
}

;--- floats.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out, float %s, float %t) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x float>, ptr addrspace(1) %in, i32 %id
  %x = load <2 x float>, ptr addrspace(1) %p
  %product = fmul float %s, %t
  %less = fcmp olt float %product, %t
  %chosen = select i1 %less, float %product, float %s
  %one = insertelement <2 x float> poison, float %chosen, i32 0
  %both = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
  %swapped = shufflevector <2 x float> %x, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %negated = fneg <2 x float> %swapped
  %y = call <2 x float> @llvm.fma.v2f32(<2 x float> %x, <2 x float> %both, <2 x float> %negated)
  %z = fmul <2 x float> %y, %x
  %row = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %id
  store <2 x float> %z, ptr addrspace(1) %row
  ret void
}

;--- lds.ll
@tile = internal addrspace(3) global [64 x [8 x i32]] poison, align 4

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %zero) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [8 x i32], ptr addrspace(3) @tile, i32 %id
  %p3 = getelementptr i32, ptr addrspace(3) %p0, i32 3
  %also3 = getelementptr i32, ptr addrspace(3) %p3, i32 %zero
  %square = mul i32 %id, %id
  store i32 %id, ptr addrspace(3) %p0
  store i32 %square, ptr addrspace(3) %p3
  fence syncscope("workgroup") acq_rel
  %a = load i32, ptr addrspace(3) %p0
  %b = load i32, ptr addrspace(3) %p3
  fence syncscope("workgroup") acq_rel
  ; These two may not be paired across the store.
  %c = load i32, ptr addrspace(3) %p0
  store i32 77, ptr addrspace(3) %also3
  %d = load i32, ptr addrspace(3) %p3
  %difference = sub i32 %a, %b
  %v1 = insertelement <4 x i32> zeroinitializer, i32 %difference, i32 0
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  %row = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <4 x i32> %v3, ptr addrspace(1) %row
  ret void
}

;--- preload.ll
define amdgpu_kernel void @test(ptr addrspace(1) inreg %in, ptr addrspace(1) inreg %out, i8 inreg %a,
                                i16 inreg %b, i64 inreg %c, i32 %d) {
  %wide.a = zext i8 %a to i64
  %wide.b = sext i16 %b to i64
  %wide.d = zext i32 %d to i64
  %x = mul i64 %wide.a, %wide.b
  %y = add i64 %x, %c
  %z = xor i64 %y, %wide.d
  store i64 %z, ptr addrspace(1) %out
  ret void
}
