; What llc cannot compile, gets wrong, or has other answers for. A wrong answer traps.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: for cpu in gfx900 gfx942 gfx1030 gfx1100 gfx1201 gfx1250; do \
; RUN:   gfxc -mcpu=$cpu -verify-machineinstrs -filetype=hsaco %s -o code && \
; RUN:   gfxc-run --strict code --grid 1 --block 1 out:got:4 f32:-2.75 && \
; RUN:   od -An -td4 got | FileCheck %s || exit 1; done
; CHECK: {{^ *}}1{{$}}

define internal void @require(i1 %holds) noinline {
  br i1 %holds, label %good, label %bad
good:
  ret void
bad:
  call void @llvm.trap()
  unreachable
}

define internal ptr @caller() noinline {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address
}

define internal void @require_parts(float %x, i32 %fraction, float %whole) noinline {
  %parts = call { float, float } @llvm.modf.f32(float %x)
  %first = extractvalue { float, float } %parts, 0
  %second = extractvalue { float, float } %parts, 1
  %bits = bitcast float %first to i32
  %a = icmp eq i32 %bits, %fraction
  %b = fcmp oeq float %second, %whole
  %both = and i1 %a, %b
  call void @require(i1 %both)
  ret void
}

define internal void @require_soon_after(i64 %early, i64 %late) noinline {
  %distance = sub i64 %late, %early
  %less = sub i64 %distance, 1
  %soon = icmp ult i64 %less, 100000
  call void @require(i1 %soon)
  ret void
}

; One sum in two modes is two values.
define internal void @require_two_sums(float %x) noinline strictfp {
  %near = call float @llvm.experimental.constrained.fadd.f32(float %x, float 0x3E10000000000000, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  call void @llvm.set.rounding(i32 2)
  %up = call float @llvm.experimental.constrained.fadd.f32(float %x, float 0x3E10000000000000, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  call void @llvm.set.rounding(i32 1)
  %greater = call i1 @llvm.experimental.constrained.fcmp.f32(float %up, float %near, metadata !"ogt", metadata !"fpexcept.ignore")
  call void @require(i1 %greater)
  ret void
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, float %x) {
  %cycles = call i64 @llvm.readcyclecounter()
  %time = call i64 @llvm.readsteadycounter()
  call void @require_two_sums(float %x)
  call void @require_parts(float %x, i32 u0xbf400000, float -2.0)
  call void @require_parts(float -3.0, i32 u0x80000000, float -3.0)
  call void @require_parts(float 0x7FF0000000000000, i32 0, float 0x7FF0000000000000)

  %both = call { float, float } @llvm.sincos.f32(float %x)
  %sine = extractvalue { float, float } %both, 0
  %cosine = extractvalue { float, float } %both, 1
  %sine.thousandths = fmul float %sine, 1000.0
  %cosine.thousandths = fmul float %cosine, 1000.0
  %s = fptosi float %sine.thousandths to i32
  %c = fptosi float %cosine.thousandths to i32
  %s.right = icmp eq i32 %s, -381
  %c.right = icmp eq i32 %c, -924
  call void @require(i1 %s.right)
  call void @require(i1 %c.right)

  %pc = call i64 @llvm.amdgcn.s.getpc()
  %returned = call ptr @caller()
  %pc.after = call i64 @llvm.amdgcn.s.getpc()
  %between = ptrtoint ptr %returned to i64
  %past = add i64 %pc.after, 1
  call void @require_soon_after(i64 %pc, i64 %between)
  call void @require_soon_after(i64 %between, i64 %past)

  %cycles.after = call i64 @llvm.readcyclecounter()
  %time.after = call i64 @llvm.readsteadycounter()
  call void @require_soon_after(i64 %cycles, i64 %cycles.after)
  call void @require_soon_after(i64 %time, i64 %time.after)

  store volatile i32 1, ptr addrspace(1) %out
  %negative = fcmp olt float %x, 0.0
  br i1 %negative, label %stop, label %on
stop:
  call void @llvm.amdgcn.endpgm()
  unreachable
on:
  store volatile i32 2, ptr addrspace(1) %out
  ret void
}
