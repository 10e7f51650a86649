; Accumulators stay in place round a loop, and one that is used again is not overwritten.
; RUN: rm -rf %t && split-file %s %t && cd %t && %python %S/Inputs/fill.py
; DEFINE: %{same} = sh %S/Inputs/same-as-llc.sh
; DEFINE: %{launch} = --grid 64 --block 64 in:input out:got:8192 i32:3
; RUN: %{same} mfma.ll "gfx908 gfx90a gfx942 gfx950" %{launch}
; RUN: %{same} wmma.ll "gfx1100 gfx1151" %{launch}
; RUN: gfxc -mcpu=gfx942 mfma.ll -o - | FileCheck %s
; RUN: gfxc -mcpu=gfx1100 wmma.ll -o - | FileCheck %s
; CHECK: {{^}}.LBB{{.*}}:
; CHECK-NOT: {{v_mov|v_dual_mov|v_accvgpr}}
; CHECK: {{v_mfma|v_wmma}}{{[^ ]*}} [[FIRST:[va]\[[0-9:]+\]]], {{.*}}, [[FIRST]]
; CHECK-NOT: {{v_mov|v_dual_mov|v_accvgpr}}
; CHECK: {{v_mfma|v_wmma}}{{[^ ]*}} [[SECOND:[va]\[[0-9:]+\]]], {{.*}}, [[SECOND]]
; CHECK-NOT: {{v_mov|v_dual_mov|v_accvgpr}}
; CHECK: s_cbranch

;--- mfma.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %c = phi <4 x float> [zeroinitializer, %entry], [%c1, %loop]
  %d = phi <4 x float> [splat (float 1.0), %entry], [%d1, %loop]
  %pa = getelementptr [64 x [2 x <4 x half>]], ptr addrspace(1) %in, i32 %i, i32 %id, i32 0
  %pb = getelementptr <4 x half>, ptr addrspace(1) %pa, i32 1
  %a = load <4 x half>, ptr addrspace(1) %pa
  %b = load <4 x half>, ptr addrspace(1) %pb
  %c1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> %c, i32 0, i32 0, i32 0)
  %d1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %b, <4 x half> %a, <4 x float> %d, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %e = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %c1, i32 0, i32 0, i32 0)
  %sum = fadd <4 x float> %c1, %d1
  %row = getelementptr [2 x <4 x float>], ptr addrspace(1) %out, i32 %id
  %second = getelementptr <4 x float>, ptr addrspace(1) %row, i32 1
  store <4 x float> %sum, ptr addrspace(1) %row
  store <4 x float> %e, ptr addrspace(1) %second
  ret void
}

;--- wmma.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %half = and i32 %id, 15
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %c = phi <8 x float> [zeroinitializer, %entry], [%c1, %loop]
  %d = phi <8 x float> [splat (float 1.0), %entry], [%d1, %loop]
  %pa = getelementptr [16 x [2 x <16 x half>]], ptr addrspace(1) %in, i32 %i, i32 %half, i32 0
  %pb = getelementptr <16 x half>, ptr addrspace(1) %pa, i32 1
  %a = load <16 x half>, ptr addrspace(1) %pa
  %b = load <16 x half>, ptr addrspace(1) %pb
  %c1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %b, <8 x float> %c)
  %d1 = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %b, <16 x half> %a, <8 x float> %d)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %e = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %a, <8 x float> %c1)
  %sum = fadd <8 x float> %c1, %d1
  %row = getelementptr [2 x <8 x float>], ptr addrspace(1) %out, i32 %id
  %second = getelementptr <8 x float>, ptr addrspace(1) %row, i32 1
  store <8 x float> %sum, ptr addrspace(1) %row
  store <8 x float> %e, ptr addrspace(1) %second
  ret void
}
