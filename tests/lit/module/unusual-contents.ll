; fp128 that is only moved, differences of addresses, assembly outside any function, and invoke.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %run-everywhere quads.ll "gfx942 gfx1100" 8 --strict i32:1
; RUN: %run-everywhere relative.ll "gfx942 gfx1100" 2 --strict i32:1
; RUN: %run-everywhere assembly.ll "gfx942 gfx1100" 1 --strict
; RUN: %run-everywhere invoke.ll "gfx942 gfx1100" 2 --strict --grid 2 --block 2
; RUN: llvm-as invoke.ll && gfxc -mcpu=gfx942 -filetype=hsaco invoke.bc -o invoke
; RUN: gfxc-run invoke --grid 2 --block 2 out:got:8 && od -An -td4 got | FileCheck invoke.ll
; RUN: gfxc -mcpu=gfx942 invoke.ll -o - | not grep -e type_info -e personality
; RUN: for name in quads relative assembly; do llvm-as $name.ll && gfxc -mcpu=gfx942 $name.ll -o text.s && \
; RUN:   gfxc -mcpu=gfx942 $name.bc -o - | diff text.s - && \
; RUN:   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj text.s -o /dev/null || exit 1; done

; RUN: sed 's/select i1 %%is_set,/fadd/' quads.ll | sed 's/fadd fp128 %%loaded, fp128/fadd fp128 %%loaded,/' \
; RUN:   | not gfxc -mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=SUM
; SUM: <stdin>:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}fp128
; RUN: sed 's/.set ANSWER, 42/s_nop 0/' assembly.ll | not gfxc -mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=CODE
; CODE: error: {{.*}}s_nop

;--- quads.ll
; CHECK: 2 1 0 1073741824 0 0 0 1073676288
@table = addrspace(1) global [2 x fp128] [fp128 0xL00000000000000003FFF000000000000, fp128 0xL00000001000000024000000000000000]

define internal fp128 @pass(fp128 %value) noinline {
  ret fp128 %value
}

define amdgpu_kernel void @quads(i32 %index, ptr addrspace(1) %out) {
  %from = getelementptr fp128, ptr addrspace(1) @table, i32 %index
  %loaded = load fp128, ptr addrspace(1) %from
  %is_set = icmp ne i32 %index, 0
  %chosen = select i1 %is_set, fp128 %loaded, fp128 0xL00000000000000000000000000000000
  %passed = call fp128 @pass(fp128 %chosen)
  store fp128 %passed, ptr addrspace(1) %out
  %one = load fp128, ptr addrspace(1) @table
  %bits = bitcast fp128 %one to i128
  %second = getelementptr i128, ptr addrspace(1) %out, i32 1
  store i128 %bits, ptr addrspace(1) %second
  ret void
}

;--- relative.ll
; A table of offsets from itself, as clang makes of a switch.
; CHECK: 11 22
@first = internal addrspace(4) constant i32 11
@second = internal addrspace(4) constant [2 x i32] [i32 0, i32 22]
@offsets = internal addrspace(4) constant [2 x i32] [
  i32 0,
  i32 trunc (i64 sub (i64 ptrtoint (ptr addrspace(4) @first to i64), i64 ptrtoint (ptr addrspace(4) @offsets to i64)) to i32)]
@wide = internal addrspace(4) constant [2 x i64] [
  i64 0,
  i64 sub (i64 ptrtoint (ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @second, i64 4) to i64), i64 ptrtoint (ptr addrspace(4) @wide to i64))]

define amdgpu_kernel void @relative(i32 %index, ptr addrspace(1) %out) {
  %narrow.at = getelementptr i32, ptr addrspace(4) @offsets, i32 %index
  %narrow = load i32, ptr addrspace(4) %narrow.at
  %a.at = getelementptr i8, ptr addrspace(4) @offsets, i32 %narrow
  %a = load i32, ptr addrspace(4) %a.at
  %wide.at = getelementptr i64, ptr addrspace(4) @wide, i32 %index
  %offset = load i64, ptr addrspace(4) %wide.at
  %b.at = getelementptr i8, ptr addrspace(4) @wide, i64 %offset
  %b = load i32, ptr addrspace(4) %b.at
  %at0 = getelementptr i32, ptr addrspace(1) %out, i32 0
  store i32 %a, ptr addrspace(1) %at0
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %at1
  ret void
}

;--- assembly.ll
; CHECK: 42
module asm "; a comment"
module asm ".set ANSWER, 42"

define amdgpu_kernel void @answer(ptr addrspace(1) %out) {
  %answer = call i32 asm "v_mov_b32 $0, ANSWER", "=v"()
  store i32 %answer, ptr addrspace(1) %out
  ret void
}

;--- invoke.ll
; CHECK: 5 6
@type_info = external addrspace(1) global ptr

declare i32 @personality(...)

define internal i32 @add_five(i32 %x) noinline {
  %sum = add i32 %x, 5
  ret i32 %sum
}

define amdgpu_kernel void @invokes(ptr addrspace(1) %out) personality ptr @personality {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = invoke i32 @add_five(i32 %id) to label %again unwind label %pad
again:
  invoke void @llvm.donothing() to label %exit unwind label %pad
pad:
  %stage = phi i32 [ 0, %entry ], [ 1, %again ]
  %thrown = landingpad { ptr, i32 } cleanup catch ptr addrspace(1) @type_info
  store i32 %stage, ptr addrspace(1) %out
  resume { ptr, i32 } %thrown
exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
