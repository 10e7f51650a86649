; Whole-wave mode computes in the lanes that are inactive, and disturbs nothing that they hold.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %run-everywhere scan.ll "gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 gfx1250" 8 --strict --grid 8 --block 8
; RUN: %run-everywhere wide.ll "gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 gfx1250" 4 --strict --grid 4 --block 4
; RUN: %run-everywhere callee.ll "gfx900 gfx942 gfx1100 gfx1250" 4 --strict --grid 4 --block 4
; RUN: not gfxc -mcpu=gfx942 unset.ll 2>&1 | FileCheck %s --check-prefix=ERROR
; ERROR: unset.ll:{{[0-9]+}}:13: error: {{.*}}set.inactive
; RUN: %run-everywhere carries.ll "gfx900 gfx942 gfx1100" 4 --strict --grid 4 --block 4

;--- carries.ll
; The region's sum has a carry that only code after the region uses.
; CHECK: -2 -1 1 2
define amdgpu_kernel void @carries(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %whole = call i32 @llvm.amdgcn.set.inactive.i32(i32 %id, i32 0)
  %sum = add i32 %whole, -2
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %whole, i32 -2)
  %carry = extractvalue { i32, i1 } %pair, 1
  %one = zext i1 %carry to i32
  %total = add i32 %result, %one
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %total, ptr addrspace(1) %place
  ret void
}

;--- scan.ll
; The odd lanes sum id + 1 over themselves and the odd lanes before. The even ones keep -id meanwhile.
; CHECK: 0 2 -2 6 -4 12 -6 20
define amdgpu_kernel void @scan(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %kept = sub i32 0, %id
  %is_odd = trunc i32 %id to i1
  br i1 %is_odd, label %odd, label %exit
odd:
  %value = add i32 %id, 1
  %s0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %value, i32 0)
  %t0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s0, i32 273, i32 15, i32 15, i1 false)
  %s1 = add i32 %s0, %t0
  %t1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s1, i32 274, i32 15, i32 15, i1 false)
  %s2 = add i32 %s1, %t1
  %t2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s2, i32 276, i32 15, i32 15, i1 false)
  %s3 = add i32 %s2, %t2
  %sum = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s3)
  br label %exit
exit:
  %result = phi i32 [ %kept, %entry ], [ %sum, %odd ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

;--- wide.ll
; Lane 9 was never launched, so it holds the second operand.
; CHECK: 700 701 702 703
define amdgpu_kernel void @wide(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = zext i32 %id to i64
  %all = call i64 @llvm.amdgcn.set.inactive.i64(i64 %own, i64 u0x700000000)
  %product = mul i64 %all, 100
  %far = call i64 @llvm.amdgcn.readlane.i64(i64 %product, i32 9)
  %kept = call i64 @llvm.amdgcn.wwm.i64(i64 %far)
  %high = lshr i64 %kept, 32
  %low = trunc i64 %high to i32
  %result = add i32 %low, %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

;--- callee.ll
; The lanes that don't make the call keep their values, which are in registers that a callee may use.
; CHECK: 0 7 132 9
define internal i32 @neighbour(i32 %value) noinline {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %value, i32 6)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %sum = add i32 %all, %left
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  ret i32 %result
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %one = insertelement <12 x i32> poison, i32 %id, i32 0
  %splat = shufflevector <12 x i32> %one, <12 x i32> poison, <12 x i32> zeroinitializer
  %products = mul <12 x i32> %splat, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11>
  %kept = call <12 x i32> asm sideeffect "", "=v,0"(<12 x i32> %products)
  %is_odd = trunc i32 %id to i1
  br i1 %is_odd, label %odd, label %exit
odd:
  %got = call i32 @neighbour(i32 %id)
  %alone = insertelement <12 x i32> zeroinitializer, i32 %got, i32 0
  br label %exit
exit:
  %terms = phi <12 x i32> [ %kept, %entry ], [ %alone, %odd ]
  %result = call i32 @llvm.vector.reduce.add.v12i32(<12 x i32> %terms)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

;--- unset.ll
define i32 @unset(i32 %value) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %value, i32 273, i32 15, i32 15, i1 false)
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %moved)
  ret i32 %result
}
