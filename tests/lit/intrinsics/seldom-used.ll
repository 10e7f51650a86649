; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %run-everywhere environment.ll "gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 gfx1250" 3 --strict f32:1 f32:1e-10
; RUN: %run-everywhere fast-division.ll "gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 gfx1250" 3 --strict f32:6 f32:2 f32:8.507059e37
; RUN: %run-everywhere clamped-dot.ll "gfx1100 gfx1201" 3 --strict i32:-1 i32:2147483000
; RUN: %run-everywhere registers.ll "gfx900 gfx90a" 2 --strict
; RUN: not gfxc -mcpu=gfx1100 registers.ll 2>&1 | FileCheck %s --check-prefix=ERROR
; ERROR: error: {{.*}}flat_scratch

;--- environment.ll
; 1 + 1e-10 rounds up under the new environment, and to 1 again under the saved one. The flags come back too.
; CHECK: 1065353217 1065353216 21
define amdgpu_kernel void @environment(float %one, float %tiny, ptr addrspace(1) %out) strictfp {
  %saved = call i64 @llvm.get.fpenv.i64()
  %upward = or i64 %saved, u0x1500000001
  call void @llvm.set.fpenv.i64(i64 %upward)
  %up = call float @llvm.experimental.constrained.fadd.f32(float %one, float %tiny, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %now = call i64 @llvm.get.fpenv.i64()
  call void @llvm.set.fpenv.i64(i64 %saved)
  %nearest = call float @llvm.experimental.constrained.fadd.f32(float %one, float %tiny, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %high = lshr i64 %now, 32
  %flags = trunc i64 %high to i32
  %at0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store float %up, ptr addrspace(1) %at0
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %nearest, ptr addrspace(1) %at1
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %flags, ptr addrspace(1) %at2
  ret void
}

;--- fast-division.ll
; A divisor of 2^126 is scaled first, since its reciprocal could be flushed. The last is allow.runtime.check.
; CHECK: 1077936128 1065353216 1
define amdgpu_kernel void @divide(float %six, float %two, float %huge, ptr addrspace(1) %out) {
  %three = call float @llvm.amdgcn.fdiv.fast(float %six, float %two)
  %one = call float @llvm.amdgcn.fdiv.fast(float %huge, float %huge)
  %allowed = call i1 @llvm.allow.runtime.check(metadata !"bounds")
  %flag = zext i1 %allowed to i32
  %at0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store float %three, ptr addrspace(1) %at0
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %one, ptr addrspace(1) %at1
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %flag, ptr addrspace(1) %at2
  ret void
}

;--- clamped-dot.ll
; Both factors are unsigned, yet the sum is clamped as a signed number.
; CHECK: 2147483647 2147483647 -2147222900
define amdgpu_kernel void @dot(i32 %ones, i32 %large, ptr addrspace(1) %out) {
  %bytes = call i32 @llvm.amdgcn.sudot4(i1 false, i32 %ones, i1 false, i32 %ones, i32 %large, i1 true)
  %nibbles = call i32 @llvm.amdgcn.sudot8(i1 false, i32 %ones, i1 false, i32 %ones, i32 %large, i1 true)
  %negative = sub i32 0, %large
  %free = call i32 @llvm.amdgcn.sudot4(i1 false, i32 %ones, i1 false, i32 %ones, i32 %negative, i1 true)
  %at0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store i32 %bytes, ptr addrspace(1) %at0
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %nibbles, ptr addrspace(1) %at1
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %free, ptr addrspace(1) %at2
  ret void
}

;--- registers.ll
; CHECK: 77 1
define amdgpu_kernel void @registers(ptr addrspace(1) %out) {
  call void asm sideeffect "s_mov_b32 m0, 77\0As_mov_b64 flat_scratch, 5", ""()
  %m0 = call i32 @llvm.read_register.i32(metadata !{!"m0"})
  %whole = call i64 @llvm.read_register.i64(metadata !{!"flat_scratch"})
  %low = call i32 @llvm.read_register.i32(metadata !{!"flat_scratch_lo"})
  %wide = zext i32 %low to i64
  %agree = icmp eq i64 %whole, %wide
  %flag = zext i1 %agree to i32
  %at0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store i32 %m0, ptr addrspace(1) %at0
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %flag, ptr addrspace(1) %at1
  ret void
}
