; RUN: gfxc -mcpu=gfx1100 %s -o - | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o %t.o
; RUN: llvm-readelf --notes %t.o | FileCheck %s
; RUN: gfxc -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t.hsaco
; RUN: gfxc -filetype=hsaco %s -o %t.hsaco && llvm-readelf --all %t.hsaco 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK: amdhsa.kernels: []
