// The macros that the other tests rely on do trap on a wrong value.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel | FileCheck %s 
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel | FileCheck %s 
.include "kernel.inc"

// CHECK: wrong_vector: status 3 {{.*}} the kernel trapped
kernel wrong_vector
    vector 4, 1, 2, 0, v_or_b32 v4, v6, v8
    s_endpgm

// CHECK: wrong_upper_dword: status 3 {{.*}} the kernel trapped
kernel wrong_upper_dword
    vector 0x100000003, 1, 2, 0, v_or_b32 v4, v6, v8
    s_endpgm

// CHECK: wrong_scc: status 3 {{.*}} the kernel trapped
kernel wrong_scc
    scalar 3, 0, 1, 2, s_or_b32 s4, s6, s8
    s_endpgm

// CHECK: wrong_lane: status 3 {{.*}} the kernel trapped
kernel wrong_lane
    expect_lane v0, 3, 99
    s_endpgm
