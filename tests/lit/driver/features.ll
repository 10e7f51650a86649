; Target features and the flags that turn a pass off are obeyed or refused.
; RUN: rm -rf %t && split-file %s %t && cd %t

; Every feature that llc knows is known. Another name gets one warning, and case doesn't matter.
; RUN: llc -mtriple=amdgcn -mattr=help 2>&1 < /dev/null | sed -n '/Available features/,$p' \
; RUN:   | awk '$2 == "-" { print $1 }' > names
; RUN: test $(wc -l < names) -gt 200
; RUN: for name in $(cat names); do gfxc -mcpu=gfx942 -mattr=-$name empty.ll -o /dev/null || true; done \
; RUN:   2>&1 | not grep warning
; RUN: gfxc -mcpu=gfx1100 -mattr=+WavefrontSize64,,-no-such unknown.ll -o - 2> errors \
; RUN:   | FileCheck %s --check-prefix=WAVE64
; RUN: FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=warning < errors
; WAVE64:  .amdhsa_wavefront_size32 0
; UNKNOWN: warning: '-no-such' is not a recognized feature for this target (ignoring feature)
; UNKNOWN: unknown.ll:1:{{[0-9]+}}: warning: '+made-up' is not a recognized feature

; Each line of `choices` has a processor, a flag, and what gfxc chooses unless it is given the flag.
; RUN: grep . choices | while read -r cpu flag gone; do \
; RUN:   gfxc -mcpu=$cpu choices.ll -o with.s && grep -qE "$gone" with.s && \
; RUN:   gfxc -mcpu=$cpu $flag -verify-machineinstrs choices.ll -o without.s && \
; RUN:   not grep -E "$gone" without.s || { echo "$cpu $flag"; exit 1; }; \
; RUN: done

; The last mention decides, and a flag comes after an attribute.
; RUN: gfxc -mcpu=gfx950 attribute.ll -o - | not grep v_pk_
; RUN: gfxc -mcpu=gfx950 -mattr=+packed-fp32-ops attribute.ll -o - | grep v_pk_
; RUN: gfxc -mcpu=gfx1100 -amdgpu-enable-vopd=0 -amdgpu-enable-vopd choices.ll -o - | grep v_dual

; Workarounds can be turned on, and not off.
; RUN: gfxc -mcpu=gfx950 -mattr=+cvt-fp8-vop1-bug fp8.ll -o - | grep v_cvt_f32_fp8_sdwa
; RUN: gfxc -mcpu=gfx942 -mattr=-cvt-fp8-vop1-bug fp8.ll -o - | grep v_cvt_f32_fp8_sdwa
; RUN: gfxc -mcpu=gfx1151 transcendental.ll -o - | not grep s_waitcnt_depctr
; RUN: gfxc -mcpu=gfx1151 -mattr=+valu-trans-use-hazard transcendental.ll -o - | grep s_waitcnt_depctr
; RUN: gfxc -mcpu=gfx90a barrier.ll -o - | grep -B1 s_barrier | not grep vmcnt
; RUN: gfxc -mcpu=gfx90a -mattr=-back-off-barrier barrier.ll -o - | grep -B1 s_barrier | grep 'vmcnt(0)'

; RUN: for feature in +tgsplit +precise-memory +architected-flat-scratch -packed-tid -vop3p +offset-3f-bug; do \
; RUN:   not gfxc -mcpu=gfx90a -mattr=$feature empty.ll 2>&1 \
; RUN:     | grep -F "error: the target feature $feature is not supported on gfx90a" || exit 1; \
; RUN: done

; A function that names another processor than -mcpu describes that one.
; RUN: gfxc -mcpu=gfx1100 described.ll -o /dev/null

; Unaligned accesses become bytes, and move the same ones.
; RUN: printf 0123456789abcdefghijklmnopqrstuv > bytes
; RUN: for cpu in gfx900 gfx1100; do \
; RUN:   gfxc -mcpu=$cpu -mattr=-unaligned-access-mode unaligned.ll -o unaligned.s && \
; RUN:   not grep -E '^\s(global|flat|ds|buffer|scratch)_.*(dword|b32|b64|b96|b128)' unaligned.s && \
; RUN:   gfxc -mcpu=$cpu -mattr=-unaligned-access-mode unaligned.ll -filetype=hsaco -o unaligned && \
; RUN:   gfxc-run unaligned --strict --grid 1 --block 1 in:bytes out:moved:15 && \
; RUN:   printf 123456789abcdef | cmp - moved || exit 1; \
; RUN: done
; RUN: gfxc -mcpu=gfx1100 -mattr=-unaligned-ds-access unaligned.ll -o - | FileCheck %s --check-prefix=LDS
; LDS: global_load_b
; LDS-NOT: {{ds_.*_b(32|64|96)}}

;--- choices
gfx950 -mattr=-packed-fp32-ops v_pk_(fma|mul|add)_f32
gfx1250 -mattr=-packed-fp32-ops v_pk_(fma|mul|add)_f32
gfx1100 -amdgpu-enable-vopd=0 v_dual
gfx1201 -mattr=-vopd v_dual
gfx1100 -amdgpu-enable-delay-alu=false s_delay_alu
gfx942 -amdgpu-dpp-combine=0 v_add_u32_dpp
gfx1100 -mattr=-dpp v_add_nc_u32.*_dpp
gfx942 -amdgpu-sdwa-peephole=0 _sdwa
gfx1030 -mattr=-sdwa _sdwa
gfx942 -amdgpu-scalarize-global-loads=0 s_load_dword.*0x40
gfx942 -mattr=-fma-mix-insts v_fma_mix
gfx942 -mattr=-dot7-insts v_dot4
gfx1100 -mattr=-dot7-insts,-dot8-insts v_dot4
gfx942 -mattr=-lshl-add-u64-inst v_lshl_add_u64
gfx942 -mattr=-atomic-fadd-rtn-insts global_atomic_add_f32
gfx1201 -mattr=-salu-float s_mul_f32
gfx1250 -mattr=-bf16-pk-insts v_pk_mul_bf16
gfx950 -mattr=-bf16-cvt-insts v_cvt_pk_bf16
gfx942 -mattr=-mai-insts accvgpr|a\[
gfx908 -mattr=-mai-insts accvgpr|a\[
gfx942 -mattr=-trap-handler s_trap
gfx1100 -mattr=-trap-handler s_trap

;--- choices.ll
define <2 x float> @packed(<2 x float> %a, <2 x float> %b) {
  %product = fmul <2 x float> %a, %b
  ret <2 x float> %product
}

define i32 @other_lane(i32 %a, i32 %b) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 273, i32 15, i32 15, i1 true)
  %sum = add i32 %moved, %b
  ret i32 %sum
}

define i32 @high_half(i32 %a, i32 %b) {
  %half = lshr i32 %a, 16
  %sum = xor i32 %half, %b
  ret i32 %sum
}

define float @mixed(half %a, float %b) {
  %wide = fpext half %a to float
  %sum = call float @llvm.fma.f32(float %wide, float %b, float %b)
  ret float %sum
}

define i32 @dot(<4 x i8> %a, ptr addrspace(1) %p, i64 %offset) {
  %second = getelementptr i8, ptr addrspace(1) %p, i64 %offset
  %x = load <4 x i8>, ptr addrspace(1) %p
  %y = load <4 x i8>, ptr addrspace(1) %second
  %wide_x = zext <4 x i8> %x to <4 x i32>
  %wide_y = zext <4 x i8> %y to <4 x i32>
  %products = mul <4 x i32> %wide_x, %wide_y
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %products)
  ret i32 %sum
}

define float @atomic(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") monotonic
  ret float %old
}

define bfloat @brain(bfloat %a, bfloat %b) {
  %product = fmul bfloat %a, %b
  ret bfloat %product
}

define amdgpu_kernel void @uniform(ptr addrspace(1) %p, float %x) {
  %place = getelementptr i8, ptr addrspace(1) %p, i64 64
  %value = load float, ptr addrspace(1) %place
  %product = fmul float %value, %x
  store float %product, ptr addrspace(1) %p
  call void @llvm.trap()
  unreachable
}

define amdgpu_kernel void @spills(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
  %values = load volatile <288 x i32>, ptr addrspace(1) %p
  store volatile <288 x i32> %values, ptr addrspace(1) %p
  ret void
}

;--- empty.ll
define void @f() {
  ret void
}

;--- unknown.ll
define amdgpu_kernel void @first() "target-features"="+made-up,+DPP" {
  ret void
}
define amdgpu_kernel void @second() "target-features"="+made-up" {
  ret void
}

;--- attribute.ll
define <2 x float> @packed(<2 x float> %a, <2 x float> %b) "target-features"="-packed-fp32-ops" {
  %product = fmul <2 x float> %a, %b
  ret <2 x float> %product
}

;--- described.ll
define amdgpu_kernel void @k() "target-cpu"="gfx1030" "target-features"="-gfx11-insts,-packed-tid" {
  ret void
}

;--- fp8.ll
define float @f(i32 %bytes) {
  %value = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 0)
  ret float %value
}

;--- transcendental.ll
define float @f(float %x) {
  %inverse = call float @llvm.amdgcn.rcp.f32(float %x)
  %sum = fadd float %inverse, %x
  ret float %sum
}

;--- barrier.ll
define void @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  ret void
}

;--- unaligned.ll
@shared = addrspace(3) global [32 x i8] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %slot = alloca [32 x i8], align 16, addrspace(5)
  %from = getelementptr i8, ptr addrspace(1) %in, i32 1
  %in_lds = getelementptr i8, ptr addrspace(3) @shared, i32 2
  %in_scratch = getelementptr i8, ptr addrspace(5) %slot, i32 3
  %first = load i120, ptr addrspace(1) %from, align 1
  store volatile i120 %first, ptr addrspace(3) %in_lds, align 2
  %second = load volatile i120, ptr addrspace(3) %in_lds, align 2
  store volatile i120 %second, ptr addrspace(5) %in_scratch, align 1
  %third = load volatile i120, ptr addrspace(5) %in_scratch, align 1
  store i120 %third, ptr addrspace(1) %out, align 1
  ret void
}
