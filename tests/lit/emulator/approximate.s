// --perturb moves an inexact reciprocal to either neighbour of the true one, and no further.
// RUN: %assemble -mcpu=gfx942 && %link
// RUN: gfxc-run %t --trace | FileCheck %s --check-prefix=NEAREST
// RUN: gfxc-run %t --trace --perturb 1 > %t.trace
// RUN: gfxc-run %t --trace --perturb 2 >> %t.trace
// RUN: gfxc-run %t --trace --perturb 3 >> %t.trace
// RUN: gfxc-run %t --trace --perturb 4 >> %t.trace
// RUN: FileCheck %s --implicit-check-not='v{{[12]}}=' < %t.trace
// RUN: grep v1=0x3eaaaaaa %t.trace
// RUN: grep v1=0x3eaaaaab %t.trace
.include "kernel.inc"

// NEAREST: v1=0x3eaaaaab
// CHECK-COUNT-8: {{v1=0x3eaaaaa[ab]|v2=0x3e800000}}
kernel reciprocals
    v_rcp_f32 v1, 0x40400000
    v_rcp_f32 v2, 4.0
    s_endpgm
