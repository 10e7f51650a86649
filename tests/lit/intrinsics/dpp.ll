; A move between lanes is folded into its user only where lanes with no source keep their value.
; RUN: rm -rf %t && split-file %s %t && cd %t && %python %S/Inputs/fill.py
; DEFINE: %{same} = sh %S/Inputs/same-as-llc.sh
; DEFINE: %{launch} = --grid 64 --block 64 in:input out:got:4096
; RUN: %{same} moves.ll "gfx900 gfx942 gfx1030 gfx1100 gfx1201 gfx1250" %{launch}
; RUN: gfxc -mcpu=gfx942 moves.ll -o - | FileCheck %s
; RUN: gfxc -mcpu=gfx1100 moves.ll -o - | FileCheck %s
; CHECK: v_add_f32_dpp {{.*}} row_shr:1
; RUN: %{same} ballot.ll "gfx942 gfx1100" %{launch}

; llc 22 folds these wrongly, so the answer is that of code with no folds.
; RUN: gfxc -O0 -mcpu=gfx942 -filetype=hsaco reversed.ll -o plain && gfxc-run plain %{launch}
; RUN: mv got expected
; RUN: gfxc -mcpu=gfx942 -filetype=hsaco reversed.ll -o gfx942 && gfxc-run gfx942 %{launch}
; RUN: cmp got expected
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco reversed.ll -o gfx1100 && gfxc-run gfx1100 %{launch}
; RUN: cmp got expected
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj reversed.ll -o llc.o
; RUN: ld.lld -shared llc.o -o llc && gfxc-run llc %{launch} && not cmp got expected

;--- reversed.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %p
  %m0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %difference = sub i32 %id, %m0
  %count = and i32 %id, 7
  %m1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %count, i32 177, i32 15, i32 15, i1 true)
  %shifted = shl i32 %difference, %m1
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %shifted, ptr addrspace(1) %q
  ret void
}

;--- moves.ll
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %id
  %wide = load i64, ptr addrspace(1) %p
  %x = trunc i64 %wide to i32
  %real = bitcast i32 %x to float
  %m0 = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %real, i32 273, i32 15, i32 15, i1 true)
  %r0 = fadd float %m0, %real
  %m1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %id, i32 %x, i32 274, i32 15, i32 15, i1 false)
  %r1 = sub i32 %x, %m1
  %m2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 7, i32 %x, i32 177, i32 5, i32 9, i1 true)
  %r2 = xor i32 %m2, %id
  %m3 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 260, i32 15, i32 15, i1 true)
  %r3 = sub i32 %m3, %id
  %r4 = call i64 @llvm.amdgcn.update.dpp.i64(i64 3, i64 %wide, i32 321, i32 15, i32 7, i1 false)
  %m5 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %row = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %id
  store float %r0, ptr addrspace(1) %row
  %p1 = getelementptr i32, ptr addrspace(1) %row, i32 1
  store i32 %r1, ptr addrspace(1) %p1
  %p2 = getelementptr i32, ptr addrspace(1) %row, i32 2
  store i32 %r2, ptr addrspace(1) %p2
  %p3 = getelementptr i32, ptr addrspace(1) %row, i32 3
  store i32 %r3, ptr addrspace(1) %p3
  %p4 = getelementptr i32, ptr addrspace(1) %row, i32 4
  store i64 %r4, ptr addrspace(1) %p4
  %odd = trunc i32 %id to i1
  br i1 %odd, label %some, label %done
some:
  ; The lanes that %m5 read are off here.
  %r5 = add i32 %m5, %id
  %p5 = getelementptr i32, ptr addrspace(1) %row, i32 6
  store i32 %r5, ptr addrspace(1) %p5
  br label %done
done:
  ret void
}

;--- ballot.ll
; What depends on the active lanes stays where it is, though only some lanes use it.
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %third = urem i32 %id, 3
  %vote = icmp eq i32 %third, 1
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %odd = trunc i32 %id to i1
  br i1 %odd, label %some, label %done
some:
  %row = getelementptr [2 x i64], ptr addrspace(1) %out, i32 %id
  store i64 %votes, ptr addrspace(1) %row
  %second = getelementptr i64, ptr addrspace(1) %row, i32 1
  store i32 %first, ptr addrspace(1) %second
  br label %done
done:
  ret void
}
