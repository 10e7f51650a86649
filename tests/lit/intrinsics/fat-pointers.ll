; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %python -c "open('in', 'wb').write(bytes(i * 37 %% 251 for i in range(512)))"
; RUN: sh %S/Inputs/same-as-llc.sh all.ll "gfx906 gfx942 gfx1100 gfx1201" --grid 32 --block 32 \
; RUN:   out:got:4096 in:in

; An offset that varies needs no loop over resources.
; RUN: gfxc -mcpu=gfx942 walk.ll -o - | FileCheck %s --implicit-check-not=v_readfirstlane
; CHECK: buffer_load_dword {{.*}} offen

; RUN: not gfxc -mcpu=gfx942 field.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=FIELD
; FIELD: field.ll:2:{{.*}} insertvalue is not supported so for a buffer fat pointer

;--- all.ll
define internal ptr addrspace(7) @advance(ptr addrspace(7) %pointer, i32 %words) noinline {
  %moved = getelementptr i32, ptr addrspace(7) %pointer, i32 %words
  ret ptr addrspace(7) %moved
}

define amdgpu_kernel void @test(ptr addrspace(1) %out.global, ptr addrspace(1) %in.global) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %in = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %in.global, i16 0, i64 400, i32 822243328)
  %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out.global, i16 0, i64 4096, i32 822243328)
  %out = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
  %row = getelementptr [32 x i32], ptr addrspace(7) %out, i32 %id
  %start = getelementptr [3 x i32], ptr addrspace(7) %in, i32 %id
  %end = getelementptr i32, ptr addrspace(7) %in, i32 110
  br label %loop
loop: ; It runs past the end, where loads give 0.
  %at = phi ptr addrspace(7) [ %start, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %word = load i32, ptr addrspace(7) %at
  %more = add i32 %sum, %word
  %next = getelementptr i32, ptr addrspace(7) %at, i32 1
  %last = icmp eq ptr addrspace(7) %next, %end
  br i1 %last, label %rest, label %loop
rest:
  store i32 %more, ptr addrspace(7) %row
  %odd = trunc i32 %id to i1
  %either = select i1 %odd, ptr addrspace(7) %start, ptr addrspace(7) %row
  %chosen = load volatile i32, ptr addrspace(7) %either
  %second = call ptr addrspace(7) @advance(ptr addrspace(7) %row, i32 1)
  store i32 %chosen, ptr addrspace(7) %second

  %pair = load { i8, i64 }, ptr addrspace(7) %in
  %third = getelementptr i32, ptr addrspace(7) %row, i32 2
  store { i8, i64 } %pair, ptr addrspace(7) %third
  %copy = getelementptr i32, ptr addrspace(7) %row, i32 6
  call void @llvm.memcpy.p7.p7.i32(ptr addrspace(7) align 4 %copy, ptr addrspace(7) align 4 %start, i32 23, i1 false)

  %counter = getelementptr i32, ptr addrspace(7) %row, i32 12
  store atomic i32 %id, ptr addrspace(7) %counter syncscope("agent") release, align 4
  %old = atomicrmw add ptr addrspace(7) %counter, i32 5 syncscope("agent") seq_cst
  %tried = cmpxchg ptr addrspace(7) %counter, i32 9, i32 77 acq_rel monotonic
  %took = extractvalue { i32, i1 } %tried, 1
  %flag = select i1 %took, i32 1000, i32 %old
  %after = getelementptr i32, ptr addrspace(7) %row, i32 13
  %slot = alloca ptr addrspace(7), addrspace(5)
  store volatile ptr addrspace(7) %after, ptr addrspace(5) %slot
  %offset = load volatile i32, ptr addrspace(5) %slot
  %again = load volatile ptr addrspace(7), ptr addrspace(5) %slot
  %low = ptrtoint ptr addrspace(7) %copy to i32
  %a = insertelement <3 x i32> poison, i32 %flag, i32 0
  %b = insertelement <3 x i32> %a, i32 %offset, i32 1
  %c = insertelement <3 x i32> %b, i32 %low, i32 2
  store <3 x i32> %c, ptr addrspace(7) %again, align 4
  ret void
}

;--- walk.ll
define float @walk(ptr addrspace(8) inreg %resource, i32 %index) {
  %start = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
  %place = getelementptr float, ptr addrspace(7) %start, i32 %index
  %value = load float, ptr addrspace(7) %place
  ret float %value
}

;--- field.ll
define { ptr addrspace(7) } @wrap(ptr addrspace(7) %pointer) {
  %whole = insertvalue { ptr addrspace(7) } poison, ptr addrspace(7) %pointer, 0
  ret { ptr addrspace(7) } %whole
}
