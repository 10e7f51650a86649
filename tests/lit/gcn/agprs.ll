; gfx908's matrix instructions accumulate only in AGPRs, which only a VGPR or a small constant fills.
; RUN: gfxc -mcpu=gfx908 -verify-machineinstrs %s -filetype=hsaco -o %t
; RUN: gfxc-run %t --kernel products --grid 64 --block 64 out:%t.bin:16 i32:3
; RUN: od -An -tf4 %t.bin | FileCheck %s --check-prefix=PRODUCTS
; PRODUCTS: 72 72 72 72
; RUN: gfxc-run %t --kernel copies --grid 1 --block 1 out:%t.bin:12 i32:77
; RUN: od -An -td4 %t.bin | FileCheck %s --check-prefix=COPIES
; COPIES: 77 1000 77
; RUN: gfxc -mcpu=gfx90a -verify-machineinstrs %s -filetype=hsaco -o %t
; RUN: gfxc-run %t --kernel copies --grid 1 --block 1 out:%t.bin:12 i32:77
; RUN: od -An -td4 %t.bin | FileCheck %s --check-prefix=COPIES

define amdgpu_kernel void @products(ptr addrspace(1) %out, i32 %turns) {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %more, %loop ]
  %more = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 2.0, float 3.0, <4 x float> %sum, i32 0, i32 0, i32 0)
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, %turns
  br i1 %done, label %end, label %loop
end:
  %zeros = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 0.0, float 3.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %all = fadd <4 x float> %more, %zeros
  store <4 x float> %all, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @copies(ptr addrspace(1) %out, i32 %x) {
  %scalar = call i32 asm "v_accvgpr_read_b32 $0, $1", "=v,a"(i32 %x)
  %literal = call i32 asm "v_accvgpr_read_b32 $0, $1", "=v,a"(i32 1000)
  %first = call i32 asm "v_accvgpr_write_b32 $0, $1", "={a3},v"(i32 %x)
  %moved = call i32 asm "v_accvgpr_read_b32 $0, $1", "=v,{a9}"(i32 %first)
  store volatile i32 %scalar, ptr addrspace(1) %out
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store volatile i32 %literal, ptr addrspace(1) %second
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store volatile i32 %moved, ptr addrspace(1) %third
  ret void
}
