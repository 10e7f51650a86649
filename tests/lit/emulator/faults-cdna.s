// The limits on registers that only CDNA has.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel | FileCheck %s
.include "kernel.inc"

// CHECK: past_sgprs: status 3 {{.*}} s34 is past the 34 SGPRs that the descriptor allows
kernel past_sgprs
    s_mov_b32 s33, 0
    s_mov_b32 s34, 0

// CHECK: past_agprs: status 3 {{.*}} a8 is past the 8 AGPRs that the descriptor allows
kernel past_agprs, agprs=8
    v_accvgpr_write_b32 a8, 0

// v_mov_b64 v[1:2], 0, which no assembler accepts.
// CHECK: odd_tuple: status 3 {{.*}} the tuple at v1 is not aligned to 2 registers
kernel odd_tuple
    .long 0x7e027080

// CHECK: vector_skip: status 3 {{.*}}`s_setvskip 2, 1`{{.*}} does not support skipping
kernel vector_skip
    s_setvskip 2, 0
    s_setvskip 2, 1
