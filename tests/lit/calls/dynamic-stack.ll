; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: for cpu in gfx900 gfx942 gfx1030 gfx1100 gfx1201; do for level in 0 2; do \
; RUN:   gfxc -mcpu=$cpu -O$level -verify-machineinstrs -filetype=hsaco %s -o code && \
; RUN:   gfxc-run --strict code --stack 2048 --grid 8 --block 8 out:got:32 && \
; RUN:   od -An -td4 -w32 got | FileCheck %s || exit 1; done; done
; CHECK: 100 412 924 1636 2548 3660 4972 6484
; RUN: gfxc -mcpu=gfx942 %s -o - | FileCheck %s --check-prefix=MARKED
; MARKED: .amdhsa_uses_dynamic_stack 1

; Writes over its own frame, and saves a register in every lane, active or not.
define internal void @scribble() noinline {
  %junk = alloca [64 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %junk, i8 -1, i32 256, i1 true)
  call void asm sideeffect "", "~{s36}"()
  ret void
}

; count * count, from that many words that each hold it.
define internal i32 @square(i32 %count) noinline {
entry:
  %words = alloca i32, i32 %count, align 64, addrspace(5)
  %address = ptrtoint ptr addrspace(5) %words to i32
  %misalignment = and i32 %address, 63
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %i.next, %fill ]
  %to = getelementptr i32, ptr addrspace(5) %words, i32 %i
  store volatile i32 %count, ptr addrspace(5) %to
  call void @scribble()
  %i.next = add i32 %i, 1
  %filled = icmp eq i32 %i.next, %count
  br i1 %filled, label %add, label %fill
add:
  %j = phi i32 [ 0, %fill ], [ %j.next, %add ]
  %sum = phi i32 [ %misalignment, %fill ], [ %more, %add ]
  %from = getelementptr i32, ptr addrspace(5) %words, i32 %j
  %word = load volatile i32, ptr addrspace(5) %from
  %more = add i32 %sum, %word
  %j.next = add i32 %j, 1
  %added = icmp eq i32 %j.next, %count
  br i1 %added, label %done, label %add
done:
  ret i32 %more
}

; The 100 rounds fit in the stack only if each gives its memory back. Odd lanes hold on to a larger
; alloca while even lanes, which have given theirs back, make a call.
define amdgpu_kernel void @test(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %count = add i32 %id, 1
  %odd = trunc i32 %id to i1
  %twelve = mul i32 %id, 12
  br label %round
round:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %sum = phi i32 [ %twelve, %entry ], [ %more, %join ]
  %saved = call ptr addrspace(5) @llvm.stacksave.p5()
  %fixed = alloca [16 x i32], addrspace(5)
  %part = call i32 @square(i32 %count)
  store volatile i32 %part, ptr addrspace(5) %fixed
  br i1 %odd, label %wait, label %early
early:
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  call void @scribble()
  br label %wait
wait:
  br i1 %odd, label %late, label %join
late:
  %kept = load volatile i32, ptr addrspace(5) %fixed
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  br label %join
join:
  %got = phi i32 [ %kept, %late ], [ %part, %wait ]
  %more = add i32 %sum, %got
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 100
  br i1 %again, label %round, label %done
done:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %more, ptr addrspace(1) %place
  ret void
}
