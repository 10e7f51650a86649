// Overlaps and bank conflicts are judged on the registers that s_set_vgpr_msb makes of the fields.
// RUN: %assemble -mcpu=gfx1250 && %link && %each-kernel | FileCheck %s
.include "gfx12.inc"

.set HIGH_SRC0, 0x01
.set HIGH_SRC2, 0x10
.set HIGH_RESULT, 0x40

// CHECK: apart: status 0{{$}}
kernel apart, vgprs=512
    s_set_vgpr_msb HIGH_RESULT
    v_wmma_f32_16x16x32_f16 v[0:7], v[0:7], v[4:11], 0
    s_endpgm

// CHECK: together: status 3 {{.*}} v[0:7] /*v[256:263]*/, v[4:11] /*v[260:267]*/, v[8:15], 0` {{.*}} must not overlap a factor
kernel together, vgprs=512
    s_set_vgpr_msb HIGH_RESULT | HIGH_SRC0
    v_wmma_f32_16x16x32_f16 v[0:7], v[4:11], v[8:15], 0
    s_endpgm

// CHECK: across_banks: status 3 {{.*}} v[0:7] /*v[256:263]*/, v[252:259], v[8:15], 0` {{.*}} must not overlap a factor
kernel across_banks, vgprs=512
    s_set_vgpr_msb HIGH_RESULT
    v_wmma_f32_16x16x32_f16 v[0:7], v[252:259], v[8:15], 0
    s_endpgm

// The instruction is legal the first time round.
// CHECK: second_setting: status 3 {{.*}} v[0:7], v[0:7], v[8:15], 0` {{.*}} must not overlap a factor
kernel second_setting, vgprs=512
    s_set_vgpr_msb HIGH_RESULT
1:  v_wmma_f32_16x16x32_f16 v[0:7], v[0:7], v[8:15], 0
    s_set_vgpr_msb HIGH_RESULT << 8
    s_branch 1b

// The two addends are v2 and v258, which are not the one register that a pair may share.
// CHECK: pair: status 3 {{.*}} must be in different banks
kernel pair, vgprs=512
    s_set_vgpr_msb HIGH_SRC2
    v_dual_fmac_f32 v2, v0, v1 :: v_dual_fmamk_f32 v3, v1, 0x41200000, v2
    s_endpgm
