; RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.ll

; Flags take one dash or two, and = or a space.
; RUN: gfxc -mcpu=gfx942 -O3 -filetype=obj k.ll -o a.o
; RUN: gfxc --mcpu gfx942 -O 3 --filetype obj -march=amdgcn -x ir -global-isel=0 -relocation-model=pic --o=b.o k.ll
; RUN: cmp a.o b.o

; The output goes beside the input, or from standard input to standard output.
; RUN: gfxc k.ll && gfxc k.ll -filetype obj && gfxc k.ll -filetype=hsaco && gfxc k.ll -filetype=null
; RUN: ls | FileCheck %s --check-prefix=FILES --match-full-lines --implicit-check-not=k.
; FILES: k.hsaco
; FILES: k.ll
; FILES: k.o
; FILES: k.s
; RUN: cat k.ll | gfxc | cmp - k.s
; RUN: gfxc k.ll -o /dev/null

; The attribute names the processor, unless a flag does.
; RUN: FileCheck %s -DTARGET=gfx1100 < k.s
; RUN: gfxc -mcpu=gfx942 -mattr=+xnack -mattr=-sramecc < k.ll | FileCheck %s -DTARGET=gfx942:sramecc-:xnack+
; CHECK: .amdgcn_target "amdgcn-amd-amdhsa--[[TARGET]]"

; RUN: gfxc -denormal-fp-math-f32=preserve-sign -amdhsa-code-object-version=5 -mattr=+cumode < k.ll \
; RUN:   | FileCheck %s --check-prefix=MODES
; MODES: .amdhsa_code_object_version 5
; MODES: .amdhsa_float_denorm_mode_32 0
; MODES: .amdhsa_float_denorm_mode_16_64 3
; MODES: .amdhsa_workgroup_processor_mode 0

; RUN: gfxc --report -filetype=null k.ll 2>&1 | FileCheck %s --check-prefix=REPORT
; REPORT:      VGPRs AGPRs SGPRs spills LDS scratch waves code kernel
; REPORT-NEXT: {{[0-9]+}} 0 {{[0-9]+}} 0 0 0 16 {{[0-9]+}} store

; RUN: gfxc -time-passes -print-after-all -filetype=null k.ll 2>&1 | FileCheck %s --check-prefix=LOG
; LOG: *** Machine IR after
; LOG: % read
; LOG: 100.0% total

; RUN: gfxc --list-cpus | grep -x gfx942
; RUN: gfxc --help | grep -e -filetype

; RUN: sh -c 'for flag in -mcpu=gfx803 -O4 -filetype=exe -mtriple=x86_64-linux-gnu --frobnicate \
; RUN:   --link -l -mcpu; do gfxc k.ll $flag; echo status $?; done' 2>&1 \
; RUN:   | FileCheck %s --check-prefix=WRONG --implicit-check-not='status {{[^2]}}'
; WRONG: error: the processor 'gfx803' is not supported
; WRONG: error: -O takes one of 0, 1, 2, 3, and not '4'
; WRONG: error: -filetype takes one of asm, obj, hsaco, null, and not 'exe'
; WRONG: error: the triple 'x86_64-linux-gnu' is not supported
; WRONG: error: unknown option '-frobnicate'
; WRONG: error: -link needs a value
; WRONG: error: unknown option '-l'
; WRONG: error: -mcpu needs a value

; A failure leaves the earlier output as it was.
; RUN: echo nonsense > bad.ll
; RUN: sh -c 'gfxc bad.ll -o a.o; echo status $?; gfxc none.ll; echo status $?; \
; RUN:   gfxc k.ll -o none/a.s; echo status $?' 2>&1 | FileCheck %s --check-prefix=FAILS
; RUN: cmp a.o b.o
; FAILS:      bad.ll:1:1: error:
; FAILS-NEXT: {{^}}nonsense
; FAILS-NEXT: ^
; FAILS-NEXT: status 1
; FAILS-NEXT: can't read 'none.ll'
; FAILS-NEXT: status 1
; FAILS-NEXT: can't write 'none/a.s'
; FAILS-NEXT: status 1

define amdgpu_kernel void @store(ptr addrspace(1) %out) "target-cpu"="gfx1100" {
  store i32 1, ptr addrspace(1) %out
  ret void
}
