; Loads, stores, samples and gathers give the same known values from gfxc's code and from llc's.
; The pixel at x, y of the 4 by 3 image is (x + 10 y, 1 + x, 2 + y, 0.5).
; RUN: %python -c "import struct, sys; sys.stdout.buffer.write(b''.join( \
; RUN:   struct.pack('4f', x + 10 * y, 1 + x, 2 + y, 0.5) for y in range(3) for x in range(4)))" > %t.image
; RUN: %python -c "import sys; sys.stdout.buffer.write(bytes([0, 51, 102, 255]))" > %t.bytes
; DEFINE: %{cpu} =
; DEFINE: %{image} = image:rgba32f:4x3:in:%t.image
; DEFINE: %{run} = gfxc-run %t --strict --kernel
; DEFINE: %{check} = \
; DEFINE:   %{run} read %{image} sampler:nearest sampler:linear,border sampler:repeat,normalized \
; DEFINE:     sampler:mirror out:%t.read:176 && \
; DEFINE:   %{run} write --grid 3 --block 3 %{image} image:rgba8:2x1:out:%t.unorm:8 \
; DEFINE:     image:rg16f:2x1:out:%t.half:8 image:r8i:2x1:out:%t.signed:2 && \
; DEFINE:   %{run} choose --grid 4 --block 4 %{image} image:r8:4x1:in:%t.bytes out:%t.chosen:16 && \
; DEFINE:   (od -An -v -tf4 %t.read %t.chosen; od -An -tx1 -w18 %t.unorm %t.half %t.signed) | FileCheck %s
; DEFINE: %{ours} = gfxc -mcpu=%{cpu} -verify-machineinstrs -filetype=hsaco %s -o %t && %{check}
; DEFINE: %{both} = %{ours} && llc -mtriple=amdgcn-amd-amdhsa -mcpu=%{cpu} -filetype=obj %s -o %t.o && \
; DEFINE:   ld.lld -shared %t.o -o %t && %{check}
; REDEFINE: %{cpu} = gfx900
; RUN: %{both}
; REDEFINE: %{cpu} = gfx1030
; RUN: %{both}
; REDEFINE: %{cpu} = gfx1100
; RUN: %{both}
; REDEFINE: %{cpu} = gfx1201
; RUN: %{both}
; REDEFINE: %{cpu} = gfx1010 -O0
; RUN: %{ours}

; Any NaN is stored as 0 in a normalised channel, a signalling one too.
; RUN: %python -c "import struct, sys; sys.stdout.buffer.write(struct.pack('4I', \
; RUN:   0x7f800001, 0x7fc00000, 0xff800001, 0x3f800000))" > %t.nans
; RUN: %{run} write image:rgba32f:1x1:in:%t.nans image:rgba8:1x1:out:%t.unorm:4 \
; RUN:   image:rg16f:1x1:out:%t.half:4 image:r8i:1x1:out:%t.signed:1
; RUN: od -An -tx1 %t.unorm | FileCheck %s --check-prefix=NANS
; NANS: 00 00 00 ff

; RUN: not %{run} write %{image} %{image} %{image} %{image} 2>&1 | FileCheck %s --check-prefix=READ-ONLY
; READ-ONLY: fault: `image_store {{.*}} of the image of argument 1, which is read-only
; RUN: not %{run} choose in:%t.image %{image} out:%t.chosen:4 2>&1 | FileCheck %s --check-prefix=NO-IMAGE
; NO-IMAGE: fault: `image_load {{.*}} its resource describes no image
; RUN: not %{run} choose image:r8:5x1:in:%t.bytes %{image} null 2>&1 | FileCheck %s --check-prefix=SIZE
; SIZE: error: argument 0: the image needs 5 bytes, and has 4
; RUN: not %{run} choose image:rgb8:4x1:in:%t.bytes 2>&1 | FileCheck %s --check-prefix=FORMAT
; FORMAT: error: 'image:rgb8:4x1:in:{{.*}}' does not start as

define amdgpu_kernel void @read(ptr addrspace(4) %image, ptr addrspace(4) %nearest.p,
    ptr addrspace(4) %linear.p, ptr addrspace(4) %repeat.p, ptr addrspace(4) %mirror.p,
    ptr addrspace(1) %out) {
  %r = load <8 x i32>, ptr addrspace(4) %image
  %nearest = load <4 x i32>, ptr addrspace(4) %nearest.p
  %linear = load <4 x i32>, ptr addrspace(4) %linear.p
  %repeat = load <4 x i32>, ptr addrspace(4) %repeat.p
  %mirror = load <4 x i32>, ptr addrspace(4) %mirror.p
; CHECK: 23 4 4 0.5
  %a = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 3, i32 2, <8 x i32> %r, i32 0, i32 0)
; Two channels of a pixel, and two of none.
; CHECK-NEXT: 2 0.5 0 0
  %b0 = call <2 x float> @llvm.amdgcn.image.load.mip.2d.v2f32.i16(i32 10, i16 1, i16 2, i16 0, <8 x i32> %r, i32 0, i32 0)
  %b1 = call <2 x float> @llvm.amdgcn.image.load.2d.v2f32.i32(i32 3, i32 4, i32 0, <8 x i32> %r, i32 0, i32 1)
  %b = shufflevector <2 x float> %b0, <2 x float> %b1, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
; CHECK-NEXT: 12 3 3 0.5
  %c0 = call <4 x half> @llvm.amdgcn.image.load.2d.v4f16.i32(i32 15, i32 2, i32 1, <8 x i32> %r, i32 0, i32 0)
  %c = fpext <4 x half> %c0 to <4 x float>
; CHECK-NEXT: 4 3 1 1
  %d0 = call <4 x float> @llvm.amdgcn.image.getresinfo.2d.v4f32.i32(i32 15, i32 0, <8 x i32> %r, i32 0, i32 0)
  %d1 = bitcast <4 x float> %d0 to <4 x i32>
  %d = uitofp <4 x i32> %d1 to <4 x float>
; CHECK-NEXT: 13 4 3 0.5
  %e = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float 9.0, float 1.5, <8 x i32> %r, <4 x i32> %nearest, i1 0, i32 0, i32 0)
; CHECK-NEXT: 6.25 2.25 2.5 0.5
  %f = call <4 x float> @llvm.amdgcn.image.sample.l.2d.v4f32.f16(i32 15, half 1.75, half 1.0, half 1.0, <8 x i32> %r, <4 x i32> %linear, i1 0, i32 0, i32 0)
; Half of it is the border.
; CHECK-NEXT: 5 0.5 1.5 0.25
  %g = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float 0.0, float 1.5, <8 x i32> %r, <4 x i32> %linear, i1 0, i32 0, i32 0)
; CHECK-NEXT: 21 2 4 0.5
  %h = call <4 x float> @llvm.amdgcn.image.sample.d.2d.v4f32.f32.f32(i32 15, float 7.0, float 6.0, float 5.0, float 4.0, float 1.375, float -0.25, <8 x i32> %r, <4 x i32> %repeat, i1 0, i32 0, i32 0)
; The offset is 2, -1, which leads to 5, -1.
; CHECK-NEXT: 2 3 2 0.5
  %i = call <4 x float> @llvm.amdgcn.image.sample.b.cl.o.2d.v4f32.f32.f32(i32 15, i32 16130, float 3.0, float 3.5, float 0.5, float 8.0, <8 x i32> %r, <4 x i32> %mirror, i1 0, i32 0, i32 0)
; CHECK-NEXT: 21 22 12 11
  %j = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 1, float 2.0, float 2.0, <8 x i32> %r, <4 x i32> %nearest, i1 0, i32 0, i32 0)
; Whether 15 is less than each of those.
; CHECK-NEXT: 1 1 0 0
  %less = or <4 x i32> %nearest, <i32 4096, i32 0, i32 0, i32 0>
  %k = call <4 x float> @llvm.amdgcn.image.gather4.c.lz.2d.v4f32.f32(i32 1, float 15.0, float 2.0, float 2.0, <8 x i32> %r, <4 x i32> %less, i1 0, i32 0, i32 0)
  %t0 = insertvalue [11 x <4 x float>] poison, <4 x float> %a, 0
  %t1 = insertvalue [11 x <4 x float>] %t0, <4 x float> %b, 1
  %t2 = insertvalue [11 x <4 x float>] %t1, <4 x float> %c, 2
  %t3 = insertvalue [11 x <4 x float>] %t2, <4 x float> %d, 3
  %t4 = insertvalue [11 x <4 x float>] %t3, <4 x float> %e, 4
  %t5 = insertvalue [11 x <4 x float>] %t4, <4 x float> %f, 5
  %t6 = insertvalue [11 x <4 x float>] %t5, <4 x float> %g, 6
  %t7 = insertvalue [11 x <4 x float>] %t6, <4 x float> %h, 7
  %t8 = insertvalue [11 x <4 x float>] %t7, <4 x float> %i, 8
  %t9 = insertvalue [11 x <4 x float>] %t8, <4 x float> %j, 9
  %all = insertvalue [11 x <4 x float>] %t9, <4 x float> %k, 10
  store [11 x <4 x float>] %all, ptr addrspace(1) %out
  ret void
}

; Odd lanes read the second image.
; CHECK-NEXT: 0 0.2 2 1
define amdgpu_kernel void @choose(ptr addrspace(4) %first, ptr addrspace(4) %second, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %is_odd = trunc i32 %x to i1
  %image = select i1 %is_odd, ptr addrspace(4) %second, ptr addrspace(4) %first
  %r = load <8 x i32>, ptr addrspace(4) %image
  %value = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 %x, i32 0, <8 x i32> %r, i32 0, i32 0)
  %at = getelementptr float, ptr addrspace(1) %out, i32 %x
  store float %value, ptr addrspace(1) %at
  ret void
}

; The third lane is outside the images. Values are limited to their formats' ranges.
; CHECK-NEXT: 00 ff ff 80 ff ff ff 80 00 00 00 3c 00 3c 00 40 00 80
define amdgpu_kernel void @write(ptr addrspace(4) %image, ptr addrspace(4) %unorm.p,
    ptr addrspace(4) %half.p, ptr addrspace(4) %signed.p) {
  %r = load <8 x i32>, ptr addrspace(4) %image
  %unorm = load <8 x i32>, ptr addrspace(4) %unorm.p
  %half = load <8 x i32>, ptr addrspace(4) %half.p
  %signed = load <8 x i32>, ptr addrspace(4) %signed.p
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %pixel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 0, <8 x i32> %r, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2d.v4f32.i32(<4 x float> %pixel, i32 15, i32 %x, i32 0, <8 x i32> %unorm, i32 0, i32 0)
  %two = shufflevector <4 x float> %pixel, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %halves = fptrunc <2 x float> %two to <2 x half>
  call void @llvm.amdgcn.image.store.mip.2d.v2f16.i32(<2 x half> %halves, i32 3, i32 %x, i32 0, i32 0, <8 x i32> %half, i32 0, i32 0)
  %large = mul i32 %x, -1000
  %bits = bitcast i32 %large to float
  call void @llvm.amdgcn.image.store.2d.f32.i32(float %bits, i32 1, i32 %x, i32 0, <8 x i32> %signed, i32 0, i32 0)
  ret void
}
