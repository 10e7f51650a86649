// The arithmetic that only gfx900 has: v_mad rounds its product, and flushes f32 denormals even
// where the mode keeps them.
// RUN: %assemble -mcpu=gfx900 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status {{[^0]}}'
.include "kernel.inc"

// CHECK: mad: status 0
kernel mad
    // (1 + 2^-12)^2 - 1 is 2^-11 + 2^-24, of which the rounded product loses the second term.
    vector 0x3a000400, 0x3f800800, 0x3f800800, 0xbf800000, v_fma_f32 v4, v6, v8, v10
    vector 0x3a000000, 0x3f800800, 0x3f800800, 0xbf800000, v_mad_f32 v4, v6, v8, v10
    vector 0, 0x00400000, 0x40800000, 0, v_mad_f32 v4, v6, v8, v10
    vector 0x40e00000, 0x40000000, 0x40400000, 0, v_madak_f32 v4, v6, v8, 0x3f800000
    vector 0x40e00000, 0x40000000, 0x3f800000, 0, v_madmk_f32 v4, v6, 0x40400000, v8
    vector 0x3f800000, 0, 0x7f800000, 0x3f800000, v_mad_legacy_f32 v4, v6, v8, v10
    s_endpgm

// CHECK: mix: status 0
kernel mix
    // The least f16 denormal is kept, as a source and as a result.
    vector 0x33800000, 0x00010000, 0x3f800000, 0, v_mad_mix_f32 v4, v6, v8, v10 op_sel:[1,0,0] op_sel_hi:[1,0,0]
    vector 0xaaaa0001, 0x33800000, 0x3f800000, 0, v_mad_mixlo_f16 v4, v6, v8, v10
    vector 0x4700bbbb, 0x40000000, 0x40400000, 0x3f800000, v_mad_mixhi_f16 v4, v6, v8, v10
    s_endpgm
