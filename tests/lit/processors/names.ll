; RUN: not gfxc -mcpu=gfx803 %s -o - 2>&1 | FileCheck %s -DNAME=gfx803 --check-prefix=OLD
; RUN: not gfxc %s -o - 2>&1 | FileCheck %s -DNAME=fiji --check-prefix=OLD
; OLD: the processor '[[NAME]]' is not supported: it is older than gfx900

; RUN: not gfxc -mcpu=gfx1037 %s -o - 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: the processor 'gfx1037' is not supported; see --list-cpus

; RUN: sed 's/"fiji"/"gfx11-generic"/' %s | not gfxc -amdhsa-code-object-version=5 -o - 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GENERIC
; GENERIC: gfx11-generic needs code object version 6

define amdgpu_kernel void @kernel() "target-cpu"="fiji" {
  ret void
}
