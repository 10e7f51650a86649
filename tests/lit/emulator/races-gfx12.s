// A split barrier orders what comes before its signal, and not what comes between that and its wait.
// RUN: %assemble -mcpu=gfx1200 && %link && %each-kernel --strict | FileCheck %s
.include "gfx12.inc"

.macro exchange name, early, late
kernel \name
    load_buffer
    v_xor_b32 v2, 128, v1
    .if \early
        ds_store_b32 v1, v0
    .endif
    s_barrier_signal -1
    .if \late
        ds_store_b32 v1, v0
    .endif
    s_barrier_wait -1
    ds_load_b32 v3, v2
    s_endpgm
.endm

// CHECK: before_the_signal: status 0{{$}}
exchange before_the_signal, 1, 0
// CHECK: after_the_signal: status 3 {{.*}} race: reads LDS at offset 128, which wave 1 wrote
exchange after_the_signal, 0, 1
