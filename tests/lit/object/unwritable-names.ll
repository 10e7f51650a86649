; An assembler would read these names as something else. An object can hold them.
; DEFINE: %{name} =
; DEFINE: %{check} = sed 's/@kernel/@"%{name}"/' %s > %t.ll && gfxc -mcpu=gfx1100 -filetype=obj %t.ll -o %t.o \
; DEFINE:   && not gfxc -mcpu=gfx1100 %t.ll -o - 2>&1 | FileCheck %s
; REDEFINE: %{name} = .text
; RUN: %{check}
; REDEFINE: %{name} = .
; RUN: %{check}
; REDEFINE: %{name} = tables
; RUN: %{check}
; REDEFINE: %{name} = .Llocal
; RUN: %{check}
; RUN: gfxc -mcpu=gfx1100 %s -o - | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o %t.o

target triple = "amdgcn-amd-amdhsa"
@table = addrspace(1) global i32 1, section "tables"

; CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: assembly can't hold a name that
define amdgpu_kernel void @kernel() {
  ret void
}
