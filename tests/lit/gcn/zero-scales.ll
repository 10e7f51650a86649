; A scale that is the constant 0 leaves a product as it is: here 128 times 1.0 * 1.0, in fp8.
; RUN: split-file %s %t
; RUN: gfxc -mcpu=gfx950 %t/mfma.ll -filetype=hsaco -o %t/k
; RUN: gfxc-run %t/k --kernel k --grid 64 --block 64 out:%t/out:8
; RUN: od -An -tx4 %t/out | FileCheck %s
; RUN: gfxc -mcpu=gfx1250 %t/wmma.ll -filetype=hsaco -o %t/k
; RUN: gfxc-run %t/k --kernel k --grid 32 --block 32 out:%t/out:8
; RUN: od -An -tx4 %t/out | FileCheck %s
; CHECK: 43000000 43800000

;--- mfma.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %plain = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v8i32(
      <8 x i32> splat (i32 943208504), <8 x i32> splat (i32 943208504), <4 x float> zeroinitializer,
      i32 0, i32 0, i32 1, i32 0, i32 2, i32 0)
  %doubled = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v8i32(
      <8 x i32> splat (i32 943208504), <8 x i32> splat (i32 943208504), <4 x float> zeroinitializer,
      i32 0, i32 0, i32 0, i32 127, i32 0, i32 128)
  %both = shufflevector <4 x float> %plain, <4 x float> %doubled, <2 x i32> <i32 0, i32 4>
  store <2 x float> %both, ptr addrspace(1) %out
  ret void
}

;--- wmma.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %plain = call <8 x float> @llvm.amdgcn.wmma.scale16.f32.16x16x128.f8f6f4.v8f32.v16i32.v16i32(
      i32 0, <16 x i32> splat (i32 943208504), i32 0, <16 x i32> splat (i32 943208504),
      i16 0, <8 x float> zeroinitializer, i32 0, i32 0, i64 0, i32 0, i32 0, i64 0, i1 0, i1 0)
  %doubled = call <8 x float> @llvm.amdgcn.wmma.scale.f32.16x16x128.f8f6f4.v8f32.v16i32.v16i32(
      i32 0, <16 x i32> splat (i32 943208504), i32 0, <16 x i32> splat (i32 943208504),
      i16 0, <8 x float> zeroinitializer, i32 0, i32 0, i32 0, i32 0, i32 0, i32 -2139062144, i1 0, i1 0)
  %both = shufflevector <8 x float> %plain, <8 x float> %doubled, <2 x i32> <i32 0, i32 8>
  store <2 x float> %both, ptr addrspace(1) %out
  ret void
}
