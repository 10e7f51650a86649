; RUN: gfxc -mcpu=gfx1100 --optimize -verify-machineinstrs %s -o %t.s
; RUN: FileCheck %s < %t.s
; RUN: FileCheck %s --check-prefix=KEPT --implicit-check-not='{{^(bump|choose|twice|unused):}}' < %t.s
; RUN: gfxc -mcpu=gfx1100 --optimize -filetype=hsaco %s -o %t
; RUN: gfxc-run %t --kernel all_inlined --grid 1 --block 1 out:%t.bin:16 i32:5
; RUN: od -An -tu4 %t.bin | FileCheck %s --check-prefix=RESULT
; RESULT: 5 6 10 12{{$}}

; With noinline on the kernels too, as clang puts it at -O0, it is not heeded.
; RUN: sed 's/^attributes #1 = .*/attributes #1 = { noinline }/' %s | gfxc -mcpu=gfx1100 --optimize \
; RUN:   | not grep '^barred:'

; KEPT-DAG: {{^}}barred:
; KEPT-DAG: {{^}}replaceable:
; KEPT-DAG: {{^}}recursive:

@version = linkonce_odr hidden addrspace(4) constant i32 11
@setting = weak hidden addrspace(4) constant i32 77

; It has its own copy of the caller's variable.
define internal i32 @bump(ptr addrspace(5) byval(i32) %copy) {
  %old = load i32, ptr addrspace(5) %copy
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(5) %copy
  ret i32 %new
}

define linkonce_odr i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define internal i32 @unused(i32 %x) noinline {
  ret i32 %x
}

define internal i32 @choose(ptr %function, i32 %x) {
  %version = load i32, ptr addrspace(4) @version
  %is_new = icmp sge i32 %version, 10
  br i1 %is_new, label %new, label %old
new:
  %result = call i32 %function(i32 %x)
  ret i32 %result
old:
  %other = call i32 @unused(i32 %x)
  ret i32 %other
}

; CHECK-LABEL: all_inlined:
; CHECK-NOT: {{s_swappc|scratch_}}
; CHECK: global_store_b128
define amdgpu_kernel void @all_inlined(ptr addrspace(1) %out, i32 %x) #1 {
  %variable = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %variable
  %b = call i32 @bump(ptr addrspace(5) byval(i32) %variable)
  %a = load i32, ptr addrspace(5) %variable
  %c = call i32 @choose(ptr @twice, i32 %a)
  %d = call i32 @twice(i32 %b)
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}

define internal i32 @barred(i32 %x) noinline {
  ret i32 %x
}

define weak hidden i32 @replaceable(i32 %x) {
  ret i32 %x
}

define internal i32 @recursive(i32 %x) {
  %is_last = icmp eq i32 %x, 0
  br i1 %is_last, label %done, label %more
more:
  %less = sub i32 %x, 1
  %rest = call i32 @recursive(i32 %less)
  ret i32 %rest
done:
  ret i32 0
}

; CHECK-LABEL: none_inlined:
; CHECK: setting@rel32
; CHECK-COUNT-3: s_swappc_b64
define amdgpu_kernel void @none_inlined(ptr addrspace(1) %out) #1 {
  %x = load i32, ptr addrspace(4) @setting
  %a = call i32 @barred(i32 %x)
  %b = call i32 @replaceable(i32 %a)
  %c = call i32 @recursive(i32 %b)
  store i32 %c, ptr addrspace(1) %out
  ret void
}

attributes #1 = { nounwind }
