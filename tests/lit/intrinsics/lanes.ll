; Reductions, comparisons and counters over the active lanes of a wave.
; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{same} = sh %S/Inputs/same-as-llc.sh
; RUN: %{same} any.ll "gfx900 gfx942 gfx1100 gfx1201" --grid 32 --block 32 out:got:4096 i32:-7
; RUN: %{same} wave32.ll "gfx1030 gfx1201" --grid 32 --block 32 out:got:384 i32:305419896
; RUN: %{same} wave64.ll "gfx942" --grid 64 --block 64 out:got:1024 i64:81985529216486895

; RUN: not gfxc -mcpu=gfx1100 wave64.ll -o /dev/null 2>&1 | FileCheck %s
; CHECK: wave64.ll:{{.*}} error: in this wave size, llvm.amdgcn.inverse.ballot is not supported for i64

;--- any.ll
@counter = addrspace(3) global i32 poison

define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %same) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 100, ptr addrspace(3) @counter
  %third = urem i32 %id, 3
  %active = icmp ne i32 %third, 0
  br i1 %active, label %some, label %done
some:
  %x = mul i32 %id, 1234567891
  %y = or i32 %x, 16
  %wide = sext i32 %x to i64
  %real = uitofp i32 %id to float
  %r0 = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %x, i32 0)
  %r1 = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 %x, i32 0)
  %r2 = call i32 @llvm.amdgcn.wave.reduce.and.i32(i32 %y, i32 0)
  %r3 = call i32 @llvm.amdgcn.wave.reduce.or.i32(i32 %id, i32 0)
  %r4 = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %x, i32 0)
  %r5 = call i32 @llvm.amdgcn.wave.reduce.min.i32(i32 %x, i32 0)
  %r6 = call i32 @llvm.amdgcn.wave.reduce.max.i32(i32 %x, i32 0)
  %r7 = call i32 @llvm.amdgcn.wave.reduce.umin.i32(i32 %x, i32 0)
  %r8 = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)
  %r9 = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %same, i32 0)
  %r10 = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 %same, i32 0)
  %r11 = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %same, i32 0)
  %r12 = call i32 @llvm.amdgcn.wave.reduce.max.i32(i32 %same, i32 0)
  %r13 = call float @llvm.amdgcn.wave.reduce.fadd.f32(float %real, i32 0)
  %r14 = call float @llvm.amdgcn.wave.reduce.fsub.f32(float %real, i32 0)
  %r15 = call float @llvm.amdgcn.wave.reduce.fmin.f32(float %real, i32 0)
  %r16 = call float @llvm.amdgcn.wave.reduce.fmax.f32(float %real, i32 0)
  %r17 = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) @counter, i1 false)
  %r18 = call i32 @llvm.amdgcn.ds.consume.p3(ptr addrspace(3) @counter, i1 false)
  %r19 = load volatile i32, ptr addrspace(3) @counter
  %r20 = call i64 @llvm.amdgcn.wave.reduce.add.i64(i64 %wide, i32 0)
  %r21 = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 5, i32 40)
  %r22 = call i64 @llvm.amdgcn.fcmp.i64.f32(float %real, float 9.0, i32 3)
  %five = icmp eq i32 %id, 5
  %vote = call i1 @llvm.amdgcn.wqm.vote(i1 %five)
  %r23 = zext i1 %vote to i32
  %low21 = trunc i64 %r21 to i32
  %low22 = trunc i64 %r22 to i32
  %row = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %p0 = getelementptr i32, ptr addrspace(1) %row, i32 0
  store i32 %r0, ptr addrspace(1) %p0
  %p1 = getelementptr i32, ptr addrspace(1) %row, i32 1
  store i32 %r1, ptr addrspace(1) %p1
  %p2 = getelementptr i32, ptr addrspace(1) %row, i32 2
  store i32 %r2, ptr addrspace(1) %p2
  %p3 = getelementptr i32, ptr addrspace(1) %row, i32 3
  store i32 %r3, ptr addrspace(1) %p3
  %p4 = getelementptr i32, ptr addrspace(1) %row, i32 4
  store i32 %r4, ptr addrspace(1) %p4
  %p5 = getelementptr i32, ptr addrspace(1) %row, i32 5
  store i32 %r5, ptr addrspace(1) %p5
  %p6 = getelementptr i32, ptr addrspace(1) %row, i32 6
  store i32 %r6, ptr addrspace(1) %p6
  %p7 = getelementptr i32, ptr addrspace(1) %row, i32 7
  store i32 %r7, ptr addrspace(1) %p7
  %p8 = getelementptr i32, ptr addrspace(1) %row, i32 8
  store i32 %r8, ptr addrspace(1) %p8
  %p9 = getelementptr i32, ptr addrspace(1) %row, i32 9
  store i32 %r9, ptr addrspace(1) %p9
  %p10 = getelementptr i32, ptr addrspace(1) %row, i32 10
  store i32 %r10, ptr addrspace(1) %p10
  %p11 = getelementptr i32, ptr addrspace(1) %row, i32 11
  store i32 %r11, ptr addrspace(1) %p11
  %p12 = getelementptr i32, ptr addrspace(1) %row, i32 12
  store i32 %r12, ptr addrspace(1) %p12
  %p13 = getelementptr i32, ptr addrspace(1) %row, i32 13
  store float %r13, ptr addrspace(1) %p13
  %p14 = getelementptr i32, ptr addrspace(1) %row, i32 14
  store float %r14, ptr addrspace(1) %p14
  %p15 = getelementptr i32, ptr addrspace(1) %row, i32 15
  store float %r15, ptr addrspace(1) %p15
  %p16 = getelementptr i32, ptr addrspace(1) %row, i32 16
  store float %r16, ptr addrspace(1) %p16
  %p17 = getelementptr i32, ptr addrspace(1) %row, i32 17
  store i32 %r17, ptr addrspace(1) %p17
  %p18 = getelementptr i32, ptr addrspace(1) %row, i32 18
  store i32 %r18, ptr addrspace(1) %p18
  %p19 = getelementptr i32, ptr addrspace(1) %row, i32 19
  store i32 %r19, ptr addrspace(1) %p19
  %p20 = getelementptr i32, ptr addrspace(1) %row, i32 20
  store i64 %r20, ptr addrspace(1) %p20
  %p21 = getelementptr i32, ptr addrspace(1) %row, i32 22
  store i32 %low21, ptr addrspace(1) %p21
  %p22 = getelementptr i32, ptr addrspace(1) %row, i32 23
  store i32 %low22, ptr addrspace(1) %p22
  %p23 = getelementptr i32, ptr addrspace(1) %row, i32 24
  store i32 %r23, ptr addrspace(1) %p23
  br label %done
done:
  ret void
}

;--- wave32.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %mask) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [3 x i32], ptr addrspace(1) %out, i32 %id
  %square = mul i32 %id, %id
  %from = xor i32 %id, 21
  %moved = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %square, i32 %from)
  store i32 %moved, ptr addrspace(1) %row
  %chosen = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 %mask)
  br i1 %chosen, label %some, label %done
some:
  %exec = call i32 @llvm.read_register.i32(metadata !0)
  %second = getelementptr i32, ptr addrspace(1) %row, i32 1
  store i32 %exec, ptr addrspace(1) %second
  br label %done
done:
  %constant = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 61680)
  %either = xor i1 %chosen, %constant
  %number = select i1 %either, i32 7, i32 9
  %third = getelementptr i32, ptr addrspace(1) %row, i32 2
  store i32 %number, ptr addrspace(1) %third
  ret void
}

!0 = !{!"exec_lo"}

;--- wave64.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out, i64 %mask) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id
  %chosen = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %mask)
  br i1 %chosen, label %some, label %done
some:
  %exec = call i64 @llvm.read_register.i64(metadata !0)
  store i64 %exec, ptr addrspace(1) %row
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %id, i32 0)
  %third = getelementptr i32, ptr addrspace(1) %row, i32 2
  store i32 %sum, ptr addrspace(1) %third
  br label %done
done:
  ret void
}

!0 = !{!"exec"}
