; A code object of version 4 has llc's arguments, and a stack of a fixed size.
; RUN: gfxc -mcpu=gfx1100 %s -o %t.s && FileCheck %s --implicit-check-not=uses_dynamic_stack < %t.s
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %t.s -o /dev/null
; CHECK: .amdhsa_private_segment_fixed_size 16384
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco %s -o %t.ours
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o %t.theirs
; RUN: for side in ours theirs; do llvm-readelf -h --notes %t.$side \
; RUN:   | grep -E 'ABI Version|^ +-? *\.|^ +- [0-9]' | grep -Ev 'gpr_|private_segment' > %t.$side.txt; done
; RUN: diff %t.ours.txt %t.theirs.txt
; RUN: gfxc-run %t.ours --grid 1,1 --block 1,1 --offset 5,77 out:%t.got:8 i32:9
; RUN: od -An -td8 %t.got | FileCheck %s --check-prefix=OFFSET
; OFFSET: {{^ *}}77{{$}}

define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %count) "amdgpu-no-default-queue" {
  %slots = alloca i64, i32 %count, addrspace(5)
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %second = getelementptr i64, ptr addrspace(4) %hidden, i32 1
  %offset = load i64, ptr addrspace(4) %second
  store volatile i64 %offset, ptr addrspace(5) %slots
  %again = load volatile i64, ptr addrspace(5) %slots
  store i64 %again, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
