; After each machine pass, the MIR reads back as it was written, and the remaining passes make the
; same of it as they do in one run.
; RUN: %python %S/Inputs/stop_after.py %s -mcpu=gfx1100
; RUN: %python %S/Inputs/stop_after.py %s -mcpu=gfx942
; RUN: %python %S/Inputs/stop_after.py %s -mcpu=gfx900
; RUN: %python %S/Inputs/stop_after.py %s -mcpu=gfx1201

; The module does hold what it is meant to try.
; RUN: gfxc -mcpu=gfx1100 -stop-after=allocate %s -o - | FileCheck %s
; CHECK-DAG: S_SWAPPC_B64
; CHECK-DAG: S_CBRANCH_EXEC
; CHECK-DAG: DS_{{STORE|WRITE}}_B32
; CHECK-DAG: V_WRITELANE_B32
; CHECK-DAG: V_XOR_B32_e32 90,
; CHECK: name: spills
; CHECK: SCRATCH_STORE_DWORD

; A comparison whose mask is a ballot must not sink to a block with fewer lanes, so MIR marks it.
; RUN: gfxc -mcpu=gfx1100 -stop-after=dead-code %s -o - | grep '# gfxc.* ballot'

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison
@table = addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

declare i32 @elsewhere(i32)

define internal i32 @scramble(i32 %x, i32 %index) noinline {
  %array = alloca [40 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 %x, ptr addrspace(5) %slot
  %mixed = call i32 asm "v_xor_b32 $0, 0x5a, $1", "=&v,v,~{v9},~{s40}"(i32 %x)
  %far = call i32 @elsewhere(i32 %mixed)
  %first = load volatile i32, ptr addrspace(5) %array
  %sum = add i32 %far, %first
  ret i32 %sum
}

define amdgpu_kernel void @loops(ptr addrspace(1) %out, i32 %rounds, half %scale, double %bias) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  br label %outer
outer:
  %round = phi i32 [0, %entry], [%next_round, %latch]
  %total = phi i32 [1, %entry], [%neighbour, %latch]
  br label %inner
inner:
  %step = phi i32 [0, %outer], [%next_step, %inner]
  %value = phi i32 [%total, %outer], [%scrambled, %inner]
  %scrambled = call i32 @scramble(i32 %value, i32 %step)
  %next_step = add i32 %step, 1
  %more = icmp ult i32 %next_step, %id
  br i1 %more, label %inner, label %latch
latch:
  store i32 %scrambled, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %entry_address = getelementptr i32, ptr addrspace(4) @table, i32 %round
  %other = load i32, ptr addrspace(4) %entry_address
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %neighbour = load i32, ptr addrspace(3) %theirs
  %next_round = add i32 %round, 1
  %again = icmp ult i32 %next_round, %rounds
  br i1 %again, label %outer, label %done
done:
  %small = uitofp i32 %neighbour to half
  %scaled = fmul half %small, %scale
  %wide = fpext half %scaled to double
  %biased = fadd double %wide, %bias
  %result = fptosi double %biased to i32
  %old = atomicrmw add ptr addrspace(1) %out, i32 %result syncscope("agent") seq_cst
  ret void
}

define amdgpu_kernel void @votes(ptr addrspace(1) %out, i32 %bound) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_low = icmp ult i32 %id, %bound
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %is_low)
  store i64 %mask, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @spills(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-num-vgpr"="32" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <64 x i32>, ptr addrspace(1) %in, i32 %id
  %to = getelementptr <64 x i32>, ptr addrspace(1) %out, i32 %id
  %values = load volatile <64 x i32>, ptr addrspace(1) %from
  store volatile <64 x i32> %values, ptr addrspace(1) %to
  ret void
}
