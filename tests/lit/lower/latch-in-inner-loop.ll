; The outer loop's only back edge leaves from the header of the inner loop. Lanes that stay in the
; inner loop must not be lost while others go round the outer one.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run --strict %t --grid 4 --block 4 out:%t.bin:16 && od -An -tu4 %t.bin | FileCheck %s
; CHECK: 0 100 200 300{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer
outer:
  %turn = phi i32 [ 0, %entry ], [ %next_turn, %inner ]
  %next_turn = add i32 %turn, 1
  br label %inner
inner:
  %step = phi i32 [ 0, %outer ], [ %next_step, %body ]
  %again = icmp ult i32 %turn, %lane
  br i1 %again, label %outer, label %body
body:
  %next_step = add i32 %step, 50
  %more = icmp ult i32 %next_step, 100
  br i1 %more, label %inner, label %end
end:
  %result = mul i32 %turn, %next_step
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %place
  ret void
}
