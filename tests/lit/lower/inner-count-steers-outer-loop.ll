; Lanes leave the inner loop with different counts, which go straight to the outer loop's phi. The
; outer loop's test of that phi is then divergent, though it reads nothing that names a lane.
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 4 --block 4 out:%t.bin:16 && od -An -tu4 %t.bin | FileCheck %s
; RUN: gfxc -mcpu=gfx942 -O0 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 4 --block 4 out:%t.bin:16 && od -An -tu4 %t.bin | FileCheck %s
; CHECK: 10 10 12 12{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer
outer:
  %total = phi i32 [ 0, %entry ], [ %next_count, %latch ]
  %again = icmp ult i32 %total, 10
  br i1 %again, label %inner, label %end
inner:
  %count = phi i32 [ %total, %outer ], [ %next_count, %inner ]
  %step = phi i32 [ 0, %outer ], [ %next_step, %inner ]
  %next_count = add i32 %count, 1
  %next_step = add i32 %step, 1
  %more = icmp ult i32 %step, %lane
  br i1 %more, label %inner, label %latch
latch:
  br label %outer
end:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %total, ptr addrspace(1) %place
  ret void
}
