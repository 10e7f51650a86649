; A load or a sample reads only the channels that are used. The image's one pixel is (1, 2, 3, 4).
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: %python -c "import struct, sys; sys.stdout.buffer.write(struct.pack('4f', 1, 2, 3, 4))" > %t.image
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco %s -o %t
; RUN: gfxc-run %t --strict image:rgba32f:1x1:in:%t.image sampler:nearest out:%t.out:24
; RUN: od -An -v -tf4 -w24 %t.out | FileCheck %s --check-prefix=VALUES

; VALUES: 2 4 4 1 3 2
; CHECK-DAG: image_load v[{{.*}} dmask:0xa
; CHECK-DAG: image_load v{{[0-9]+}}, {{.*}} dmask:0x8
; CHECK-DAG: image_sample_lz v[{{.*}} dmask:0x5
; A gather's mask names the one channel that it takes from four pixels.
; CHECK-DAG: image_gather4_lz v[{{.*}} dmask:0x2
define amdgpu_kernel void @channels(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %out) {
  %r = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %all = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 0, i32 0, <8 x i32> %r, i32 0, i32 0)
  %two = call <2 x float> @llvm.amdgcn.image.load.2d.v2f32.i32(i32 9, i32 0, i32 0, <8 x i32> %r, i32 0, i32 0)
  %three = call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32(i32 7, float 0.5, float 0.5, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  %four = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 2, float 0.5, float 0.5, <8 x i32> %r, <4 x i32> %s, i1 0, i32 0, i32 0)
  %green_alpha = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 1, i32 3>
  %alpha = extractelement <2 x float> %two, i32 1
  %red_blue = shufflevector <3 x float> %three, <3 x float> poison, <2 x i32> <i32 0, i32 2>
  %green = extractelement <4 x float> %four, i32 2
  %out8 = getelementptr i8, ptr addrspace(1) %out, i64 8
  %out12 = getelementptr i8, ptr addrspace(1) %out, i64 12
  %out20 = getelementptr i8, ptr addrspace(1) %out, i64 20
  store <2 x float> %green_alpha, ptr addrspace(1) %out, align 4
  store float %alpha, ptr addrspace(1) %out8
  store <2 x float> %red_blue, ptr addrspace(1) %out12, align 4
  store float %green, ptr addrspace(1) %out20
  ret void
}
