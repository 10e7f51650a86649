; Each function adds its digit to a number, and the one that should run last traps unless that is right.
; RUN: gfxc -mcpu=gfx1100 -verify-machineinstrs -filetype=hsaco %s -o %t
; RUN: gfxc-run %t --kernel amdgcn.device.init --grid 1 --block 1 --trace | FileCheck %s --check-prefix=RAN
; RUN: gfxc-run %t --kernel amdgcn.device.fini --grid 1 --block 1 --trace | FileCheck %s --check-prefix=RAN
; RAN: s_sleep
; RUN: llvm-readelf --notes %t | FileCheck %s
; CHECK:      .kind: init
; CHECK-NEXT: .max_flat_workgroup_size: 1
; CHECK-NEXT: .name: amdgcn.device.init
; CHECK:      .kind: fini

@llvm.global_ctors = appending addrspace(1) global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @check, ptr null }, { i32, ptr, ptr } { i32 200, ptr @two, ptr null },
  { i32, ptr, ptr } { i32 100, ptr @one, ptr null }, { i32, ptr, ptr } { i32 200, ptr @one, ptr null }]
@llvm.global_dtors = appending addrspace(1) global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @one, ptr null }, { i32, ptr, ptr } { i32 300, ptr @one, ptr null },
  { i32, ptr, ptr } { i32 1, ptr @check, ptr null }, { i32, ptr, ptr } { i32 200, ptr @two, ptr null }]
@number = internal addrspace(1) global i32 0

define internal void @append(i32 %digit) {
  %old = load i32, ptr addrspace(1) @number
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr addrspace(1) @number
  ret void
}

define internal void @one() {
  call void @append(i32 1)
  ret void
}

define internal void @two() {
  call void @append(i32 2)
  ret void
}

define internal void @check() {
  %number = load i32, ptr addrspace(1) @number
  %right = icmp eq i32 %number, 121
  br i1 %right, label %good, label %bad
good:
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
bad:
  call void @llvm.trap()
  unreachable
}
