; OpenCL's printf: the metadata is what LLVM writes, a full buffer gives -1, and bad calls are refused.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: gfxc -mcpu=gfx942 -verify-machineinstrs -filetype=hsaco formats.ll -o code && llvm-readelf --notes code | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 formats.ll -o - | FileCheck %s
; CHECK-DAG: '{{[12]}}:4:4:8:16:8:%hhu %v2hhd %v3hlf 100%% %s\72\n'
; CHECK-DAG: '{{[12]}}:1:4:%d'
; CHECK-DAG: hidden_printf_buffer
; RUN: gfxc-run code --strict --grid 1 --block 1 \
; RUN:   | FileCheck %s --check-prefix=PRINTED --match-full-lines
; PRINTED: 255 -1,2 1.000000,2.000000,3.000000 100% four:
; PRINTED-NEXT: 0

; The emulator's buffer has 4 MiB less its header, so it holds 1,023 records of 4,096 bytes.
; RUN: printf '@text = private addrspace(4) constant [4092 x i8] c"%%4091s\\00"' '' >> full.ll
; RUN: gfxc -mcpu=gfx1100 -filetype=hsaco full.ll -o code
; RUN: gfxc-run code --grid 1056 --block 32 --threads 2 out:results:4 | wc -l | grep -x 1023
; RUN: od -An -i results | grep -w -- -33

; RUN: not gfxc -mcpu=gfx942 format.ll 2>&1 | grep "format.ll:3:.* the format must be a literal"
; RUN: not gfxc -mcpu=gfx942 string.ll 2>&1 | grep "string.ll:4:.* the argument of %%s must be a literal"
; RUN: not gfxc -mcpu=gfx942 libc.ll 2>&1 | grep "libc.ll:3:.* 'printf' is not defined"

;--- formats.ll
@first = private addrspace(4) constant [31 x i8] c"%hhu %v2hhd %v3hlf 100%% %s:\0A\00\00"
@second = private addrspace(4) constant [3 x i8] c"%d\00"
@four = private addrspace(4) constant [5 x i8] c"four\00"
declare i32 @printf(ptr addrspace(4), ...)
define amdgpu_kernel void @k() {
  %status = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @first, i8 -1, <2 x i8> <i8 -1, i8 2>, <3 x float> <float 1.0, float 2.0, float 3.0>, ptr addrspace(4) @four)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @second, i32 %status)
  ret void
}
;--- full.ll
@format = private addrspace(4) constant [4 x i8] c"%s\0A\00"
declare i32 @printf(ptr addrspace(4), ...)
define amdgpu_kernel void @k(ptr addrspace(1) %sum) {
  %status = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @format, ptr addrspace(4) @text, i32 1)
  atomicrmw add ptr addrspace(1) %sum, i32 %status monotonic
  ret void
}
;--- format.ll
declare i32 @printf(ptr addrspace(4), ...)
define amdgpu_kernel void @k(ptr addrspace(4) %format) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format)
  ret void
}
;--- string.ll
@format = private addrspace(4) constant [3 x i8] c"%s\00"
declare i32 @printf(ptr addrspace(4), ...)
define amdgpu_kernel void @k(ptr addrspace(4) %text) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @format, ptr addrspace(4) %text)
  ret void
}
;--- libc.ll
declare i32 @printf(ptr, ...)
define amdgpu_kernel void @k(ptr %format) {
  call i32 (ptr, ...) @printf(ptr %format)
  ret void
}
