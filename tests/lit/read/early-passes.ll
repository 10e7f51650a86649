; A switch, an irreducible loop, an alloca with a variable index, a memset and atomics that no
; processor has, all the way to the emulator. tests/unit/early_passes.c tries each pass in depth.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 8 --block 8 out:%t.bin:44 && od -An -v -w44 -tu4 %t.bin | FileCheck %s
; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 8 --block 8 out:%t.bin:44 && od -An -v -w44 -tu4 %t.bin | FileCheck %s
; RUN: gfxc -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=NO-SCRATCH

; Lanes 1, 2 and 6 start at `twice`, and the others at `once`. The last two words are bytes of 1, 2,
; 3 and 4 added twice over, and 8 times 1.5 taken from zero.
; CHECK: 14 14 10 18 10 12 12 16 0 134611970 3242196992
; NO-SCRATCH: .private_segment_fixed_size: 0

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %table = alloca [8 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %table, i8 0, i32 32, i1 false)
  %own = getelementptr inbounds i32, ptr addrspace(5) %table, i32 %lane
  store i32 %lane, ptr addrspace(5) %own
  switch i32 %lane, label %once [ i32 1, label %twice
                                  i32 2, label %twice
                                  i32 6, label %twice ]
once:
  %a = load i32, ptr addrspace(5) %own
  %plus_one = add i32 %a, 1
  store i32 %plus_one, ptr addrspace(5) %own
  br label %twice
twice:
  %b = load i32, ptr addrspace(5) %own
  %doubled = shl i32 %b, 1
  store i32 %doubled, ptr addrspace(5) %own
  %small = icmp ult i32 %doubled, 10
  br i1 %small, label %once, label %end
end:
  %result = load i32, ptr addrspace(5) %own
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %place
  %quarter = and i32 %lane, 3
  %byte = getelementptr [36 x i8], ptr addrspace(1) %out, i32 1, i32 %quarter
  %narrow = trunc i32 %quarter to i8
  %amount = add i8 %narrow, 1
  atomicrmw add ptr addrspace(1) %byte, i8 %amount monotonic
  %total = getelementptr float, ptr addrspace(1) %out, i32 10
  atomicrmw fsub ptr addrspace(1) %total, float 1.5 monotonic
  ret void
}
