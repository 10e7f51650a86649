; A load of two halves gives one word, whose bytes are not to be traced to the load's operands.
; The pixel at 1, 0 is (5, 6, 7, 8).
; RUN: %python -c "import struct, sys; sys.stdout.buffer.write(struct.pack('8f', *range(1, 9)))" > %t.image
; RUN: for cpu in gfx900 gfx1100; do \
; RUN:   gfxc -mcpu=$cpu -verify-machineinstrs -filetype=hsaco %s -o %t && \
; RUN:   gfxc-run %t --strict --kernel test image:rgba32f:2x1:in:%t.image out:%t.out:8 && \
; RUN:   od -An -tf4 %t.out | FileCheck %s || exit 1; \
; RUN: done

; CHECK: 7 8
define amdgpu_kernel void @test(ptr addrspace(4) %image, ptr addrspace(1) %out) {
  %r = load <8 x i32>, ptr addrspace(4) %image
  %halves = call <2 x half> @llvm.amdgcn.image.load.2d.v2f16.i32(i32 12, i32 1, i32 0, <8 x i32> %r, i32 0, i32 0)
  %floats = fpext <2 x half> %halves to <2 x float>
  store <2 x float> %floats, ptr addrspace(1) %out
  ret void
}
