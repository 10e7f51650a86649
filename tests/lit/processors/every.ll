; On every processor these kernels assemble with llvm-mc to gfxc's own bytes, and give Python's results.
; RUN: %python %S/Inputs/every.py %s %t

; LLVM's passes for waits and hazards find nothing to add to their code, on each family.
; DEFINE: %{opinion} = %python %S/../../opinion/run.py --build $(dirname $(command -v gfxc)) \
; DEFINE:   --llvm $(dirname $(command -v llc)) %s %examples/matmul.ll --flags
; RUN: %{opinion}=-mcpu=gfx900
; RUN: %{opinion}=-mcpu=gfx90a
; RUN: %{opinion}=-mcpu=gfx942
; RUN: %{opinion}=-mcpu=gfx1010
; RUN: %{opinion}="-mcpu=gfx1100 -mattr=+wavefrontsize64"
; RUN: %{opinion}=-mcpu=gfx1201
; RUN: %{opinion}=-mcpu=gfx1250
; They do find what is missing before gfxc's own pass has run.
; RUN: not %{opinion}=-mcpu=gfx1201 --stop-after=waits | FileCheck %s
; CHECK: llc adds
; CHECK: + S_WAITCNT_DEPCTR

; Each kernel stores a dword for each of 128 work-items.

@tile = internal addrspace(3) global [132 x i32] poison, align 16
@total = internal addrspace(3) global i32 poison

define amdgpu_kernel void @collatz(ptr addrspace(1) %out, i32 %seed) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %item, %seed
  %first = zext i32 %start to i64
  br label %loop
loop:
  %n = phi i64 [ %first, %entry ], [ %next, %latch ]
  %steps = phi i32 [ 0, %entry ], [ %more, %latch ]
  %is_odd = trunc i64 %n to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %triple = mul i64 %n, 3
  %up = add i64 %triple, 1
  br label %latch
even:
  %down = lshr i64 %n, 1
  br label %latch
latch:
  %next = phi i64 [ %up, %odd ], [ %down, %even ]
  %more = add i32 %steps, 1
  %done = icmp eq i64 %next, 1
  br i1 %done, label %exit, label %loop
exit:
  %quotient = udiv i32 1000003, %more
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %quotient, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @floats(ptr addrspace(1) %out, i32 %seed) "denormal-fp-math-f32"="preserve-sign" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %half = uitofp i32 %item to half
  %scaled = fmul half %half, 0xH4300
  %single = fpext half %scaled to float
  %divisor = uitofp i32 %seed to float
  %ratio = fdiv float %single, %divisor
  %double = fpext float %ratio to double
  %root = call double @llvm.sqrt.f64(double %double)
  %result = fptrunc double %root to float
  %to = getelementptr float, ptr addrspace(1) %out, i32 %item
  store float %result, ptr addrspace(1) %to
  ret void
}

; Wide, aligned only to a dword, and at an offset from a flat address.
define internal i32 @sum_of_four(ptr %before) noinline {
  %from = getelementptr inbounds nuw i32, ptr %before, i32 1
  %four = load <4 x i32>, ptr %from, align 4
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %four)
  ret i32 %sum
}

define amdgpu_kernel void @shared(ptr addrspace(1) %out, i32 %seed) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %square = mul i32 %item, %item
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %item
  store i32 %square, ptr addrspace(3) %mine
  store atomic i32 %seed, ptr addrspace(3) @total syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  atomicrmw add ptr addrspace(3) @total, i32 %item syncscope("workgroup") monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %place = urem i32 %item, 100
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %place
  %flat = addrspacecast ptr addrspace(3) %other to ptr
  %sum = call i32 @sum_of_four(ptr %flat)
  %total = load i32, ptr addrspace(3) @total
  %result = add i32 %sum, %total
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @stack(ptr addrspace(1) %out, i32 %seed) {
entry:
  %array = alloca [40 x i32], addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %next, %fill ]
  %product = mul i32 %i, %item
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 %product, ptr addrspace(5) %slot
  %next = add i32 %i, 1
  %full = icmp eq i32 %next, 40
  br i1 %full, label %exit, label %fill
exit:
  %place = urem i32 %item, %seed
  %chosen = getelementptr i32, ptr addrspace(5) %array, i32 %place
  %flat = addrspacecast ptr addrspace(5) %chosen to ptr
  %sum = call i32 @sum_of_four(ptr %flat)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %item
  atomicrmw xchg ptr addrspace(1) %to, i32 %sum syncscope("agent") acq_rel
  ret void
}
