// A sample's registers need a wait, even before a load overwrites them. With exec clear, no image
// is needed.
// RUN: %assemble -mcpu=gfx1200 && %link && %each-kernel | FileCheck %s
.include "gfx12.inc"

.macro sample_then name, wait, use:vararg
kernel \name
    s_mov_b32 exec_lo, 0
    image_sample_lz v2, [v0, v5], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
    \wait 0
    \use
    s_endpgm
.endm

// CHECK: waited_for: status 0
sample_then waited_for, s_wait_samplecnt, v_mov_b32 v3, v2
// CHECK: wrong_counter: status 3 {{.*}} reads v2 before `image_sample_lz v2, [v0, v5], {{.*}} it needs samplecnt(0)
sample_then wrong_counter, s_wait_loadcnt, v_mov_b32 v3, v2
// CHECK: overwritten: status 3 {{.*}} writes v2 before `image_sample_lz
sample_then overwritten, s_nop, global_load_b32 v2, v0, s[0:1]
// CHECK: scattered_address: status 3 {{.*}} reads v2 before `image_sample_lz
sample_then scattered_address, s_nop, image_load v3, [v0, v2], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
