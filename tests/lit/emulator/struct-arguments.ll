; A struct by value may hold buffers' addresses.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %s -o %t.o && %link
; RUN: printf '\050' > %t.in
; RUN: gfxc-run %t i8:1 struct:4 i8:2 in:%t.in out:%t.bin:1 i16:30 i8:100
; RUN: od -An -tu1 %t.bin | FileCheck %s
; CHECK: {{^ +173$}}

; RUN: not gfxc-run %t i8:1 struct:4 i8:2 in:%t.in in:%t.bin i16:30 i8:100 2> %t.errors
; RUN: not gfxc-run %t i8:1 struct:2 i8:2 in:%t.in i8:100 2>> %t.errors
; RUN: not gfxc-run %t i8:1 struct:5 null null null null null i8:100 2>> %t.errors
; RUN: not gfxc-run %t i8:1 struct:2 struct:1 i8:2 i8:100 2>> %t.errors
; RUN: not gfxc-run %t i8:1 struct:2 i8:2 2>> %t.errors
; RUN: FileCheck %s --check-prefix=ERRORS < %t.errors
; ERRORS: fault: {{.*}} of argument 1, which is read-only
; ERRORS: error: argument 1 of k takes 32 bytes, but the struct's fields fill 16
; ERRORS: error: argument 1 of k takes 32 bytes, but the struct's fields fill 40
; ERRORS: error: argument 1 is too large, or has a struct for a field
; ERRORS: error: struct:2 needs as many words after it

%Job = type { i8, ptr addrspace(1), ptr, i16 }

define amdgpu_kernel void @k(i8 %before, %Job %job, i8 %after) {
  %first = extractvalue %Job %job, 0
  %from = extractvalue %Job %job, 1
  %to = extractvalue %Job %job, 2
  %wide = extractvalue %Job %job, 3
  %last = trunc i16 %wide to i8
  %loaded = load i8, ptr addrspace(1) %from
  %a = add i8 %before, %first
  %b = add i8 %a, %loaded
  %c = add i8 %b, %last
  %sum = add i8 %c, %after
  store i8 %sum, ptr %to
  ret void
}
