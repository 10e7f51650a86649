; Rounding modes, and the arithmetic that is spelt out with other operations.
; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{same} = sh %S/Inputs/same-as-llc.sh
; RUN: %{same} modes.ll "gfx906 gfx1100 gfx1201" --grid 32 --block 32 out:got:16384
; RUN: %{same} spelt.ll "gfx942 gfx1100" --grid 256 --block 64 out:got:16384
; RUN: %{same} bitop.ll gfx950 --grid 64 --block 64 out:got:256
; RUN: %{same} mad.ll gfx906 --grid 64 --block 64 out:got:256

; Metadata arguments are the same in bitcode.
; RUN: gfxc -mcpu=gfx1100 spelt.ll -o text.s && llvm-as spelt.ll -o spelt.bc
; RUN: gfxc -mcpu=gfx1100 spelt.bc -o - | diff - text.s

; RUN: not gfxc -mcpu=gfx942 divide.ll -o /dev/null 2>&1 | FileCheck %s
; CHECK: divide.ll:2:{{.*}}constrained.fdiv.f32 is supported only with the rounding mode "round.tonearest"

;--- modes.ll
; The same operations, whose operands never change, in each of the 16 modes.
define amdgpu_kernel void @test(ptr addrspace(1) %out) strictfp "amdgpu-no-flat-scratch-init" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x() strictfp
  %noise = mul i32 %id, -1640531535
  %fraction = and i32 %noise, -2139095041
  %bits = or i32 %fraction, 1065353216
  %x = bitcast i32 %bits to float
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %common = icmp ult i32 %index, 4
  %mixed = add i32 %index, 4
  %mode = select i1 %common, i32 %index, i32 %mixed
  call void @llvm.set.rounding(i32 1) strictfp
  %near = call float @llvm.experimental.constrained.fmul.f32(float %x, float 7.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @llvm.set.rounding(i32 %mode) strictfp
  %square = call float @llvm.experimental.constrained.fmul.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %sum = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 0x3E10000000000000, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %zero = call float @llvm.experimental.constrained.fsub.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %wide = call double @llvm.experimental.constrained.fpext.f64.f32(float %x, metadata !"fpexcept.strict") strictfp
  %fused = call double @llvm.experimental.constrained.fma.f64(double %wide, double 0x3FD5555555555555, double %wide, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %read = call i32 @llvm.get.rounding() strictfp
  %whole = call i32 @llvm.get.fpmode.i32() strictfp
  call void @llvm.set.rounding(i32 1) strictfp
  %row = getelementptr [32 x [8 x i32]], ptr addrspace(1) %out, i32 %index, i32 %id
  %a = insertelement <4 x float> poison, float %near, i32 0
  %b = insertelement <4 x float> %a, float %square, i32 1
  %c = insertelement <4 x float> %b, float %sum, i32 2
  %d = insertelement <4 x float> %c, float %zero, i32 3
  %e = insertvalue <{ <4 x float>, double, i32, i32 }> poison, <4 x float> %d, 0
  %f = insertvalue <{ <4 x float>, double, i32, i32 }> %e, double %fused, 1
  %g = insertvalue <{ <4 x float>, double, i32, i32 }> %f, i32 %read, 2
  %h = insertvalue <{ <4 x float>, double, i32, i32 }> %g, i32 %whole, 3
  store <{ <4 x float>, double, i32, i32 }> %h, ptr addrspace(1) %row, align 4
  %next = add i32 %index, 1
  %again = icmp ult i32 %next, 16
  br i1 %again, label %loop, label %done
done:
  ret void
}

;--- spelt.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = shl i32 %group, 6
  %id = add i32 %start, %item
  %noise = mul i32 %id, -1640531535
  ; Magnitudes from below the least half to above the greatest, with zero and infinity.
  %exponent = urem i32 %id, 50
  %biased = add i32 %exponent, 97
  %field = shl i32 %biased, 23
  %fraction = and i32 %noise, -2139095041
  %finite = or i32 %fraction, %field
  %first = icmp ult i32 %id, 2
  %special = mul i32 %id, 2139095040
  %bits = select i1 %first, i32 %special, i32 %finite
  %x = bitcast i32 %bits to float
  %size = call float @llvm.fabs.f32(float %x)
  %up = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward")
  %down = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.downward")
  %in = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.towardzero")
  %root = call float @llvm.amdgcn.rsq.clamp.f32(float %size)
  %fenced = call float @llvm.arithmetic.fence.f32(float %x)
  %product = call i32 @llvm.smul.fix.i32(i32 %noise, i32 %bits, i32 7)
  %short = trunc i32 %noise to i16
  %factor = trunc i32 %id to i16
  %clamped = call i16 @llvm.smul.fix.sat.i16(i16 %short, i16 %factor, i32 6)
  %unsigned = call i32 @llvm.umul.fix.sat.i32(i32 %noise, i32 %id, i32 7)
  %row = getelementptr [16 x i32], ptr addrspace(1) %out, i32 %id
  %a = insertvalue { half, half, half, i16, float, float, i32, i32 } poison, half %up, 0
  %b = insertvalue { half, half, half, i16, float, float, i32, i32 } %a, half %down, 1
  %c = insertvalue { half, half, half, i16, float, float, i32, i32 } %b, half %in, 2
  %d = insertvalue { half, half, half, i16, float, float, i32, i32 } %c, i16 %clamped, 3
  %e = insertvalue { half, half, half, i16, float, float, i32, i32 } %d, float %root, 4
  %f = insertvalue { half, half, half, i16, float, float, i32, i32 } %e, float %fenced, 5
  %g = insertvalue { half, half, half, i16, float, float, i32, i32 } %f, i32 %product, 6
  %h = insertvalue { half, half, half, i16, float, float, i32, i32 } %g, i32 %unsigned, 7
  store { half, half, half, i16, float, float, i32, i32 } %h, ptr addrspace(1) %row
  ret void
}

;--- bitop.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = mul i32 %id, -1640531535
  %b = mul i32 %a, %a
  %result = call i32 @llvm.amdgcn.bitop3.i32(i32 %a, i32 %b, i32 305419896, i32 210)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}

;--- mad.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = uitofp i32 %id to float
  %result = call float @llvm.amdgcn.fmad.ftz.f32(float %x, float 0x3FD5555560000000, float %x)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store float %result, ptr addrspace(1) %place
  ret void
}

;--- divide.ll
define float @divide(float %x) strictfp {
  %y = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret float %y
}
