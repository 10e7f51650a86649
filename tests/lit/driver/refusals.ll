; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{refuse} = not gfxc -mcpu=gfx942 -filetype=hsaco

;--- triple.ll
; RUN: %{refuse} triple.ll 2>&1 | FileCheck triple.ll
; CHECK: triple.ll:3:{{[0-9]+}}: error: the triple 'x86_64-pc-linux-gnu' is not supported
target triple = "x86_64-pc-linux-gnu"

;--- no-cpu.ll
; RUN: not gfxc no-cpu.ll 2>&1 | FileCheck no-cpu.ll
; CHECK: no-cpu.ll:3:{{[0-9]+}}: error: no processor is named
define void @f() {
  ret void
}

;--- lds-size.ll
; RUN: %{refuse} lds-size.ll 2>&1 | FileCheck lds-size.ll
; CHECK: lds-size.ll:4:{{[0-9]+}}: error: 'k' needs at least 65540 bytes of LDS, and gfx942 has 65536
@tile = addrspace(3) global [16385 x i32] poison
define amdgpu_kernel void @k() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

;--- lds-initialiser.ll
; RUN: %{refuse} lds-initialiser.ll 2>&1 | FileCheck lds-initialiser.ll
; CHECK: lds-initialiser.ll:3:1: error: the LDS variable 'tile' has an initialiser
@tile = addrspace(3) global i32 1
define amdgpu_kernel void @k() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

;--- stack.ll
; RUN: %{refuse} stack.ll 2>&1 | FileCheck stack.ll
; CHECK: stack.ll:3:{{[0-9]+}}: error: 'k' needs {{[0-9]+}} bytes of stack for each work-item, and gfx942 allows 131056
define amdgpu_kernel void @k(i32 %i) {
  %array = alloca [20000 x i32], addrspace(5)
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store volatile i32 1, ptr addrspace(5) %place
  call void @f(i32 %i)
  ret void
}
define void @f(i32 %i) {
  %array = alloca [20000 x i32], addrspace(5)
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store volatile i32 1, ptr addrspace(5) %place
  ret void
}

;--- undefined.ll
; RUN: %{refuse} --no-undefined undefined.ll 2>&1 | FileCheck undefined.ll
; CHECK: undefined.ll:7:1: error: 'missing' is used by 'pointer', and is not defined
; RUN: gfxc -mcpu=gfx942 -filetype=hsaco --allow-undefined undefined.ll -o quiet 2>&1 | count 0
; RUN: gfxc -mcpu=gfx942 -filetype=hsaco undefined.ll 2>&1 | grep "undefined.ll:7:1: warning: 'missing' is not"
; RUN: cmp quiet undefined.hsaco
; RUN: llvm-readelf -r undefined.hsaco | grep 'R_AMDGPU_ABS64 .* missing'
@missing = external addrspace(1) global i32
@pointer = addrspace(1) global ptr addrspace(1) @missing

;--- descriptor-name.ll
; RUN: %{refuse} descriptor-name.ll 2>&1 | FileCheck descriptor-name.ll
; CHECK: descriptor-name.ll:3:1: error: 'k.kd' is the name of a kernel's descriptor
@k.kd = addrspace(1) global i32 0
define amdgpu_kernel void @k() {
  ret void
}

;--- huge.ll
; RUN: %{refuse} huge.ll 2>&1 | FileCheck huge.ll
; CHECK: huge.ll:3:1: error: 'table' makes .rodata larger than the limit of 1073741824 bytes
@table = addrspace(4) constant [1000000000 x i64] zeroinitializer

;--- attribute.ll
; RUN: %{refuse} attribute.ll 2>&1 | FileCheck attribute.ll
; CHECK: attribute.ll:3:{{[0-9]+}}: error: "many" is not a valid value for "amdgpu-waves-per-eu"
define amdgpu_kernel void @k() "amdgpu-waves-per-eu"="many" {
  ret void
}
