# A hand-written kernel: out[0] = 1 + 2 + ... + n.
.set s_out, 2
.set s_n, 4
.text
.globl sum
.p2align 8
.type sum,@function
sum:
    s_load_dwordx2 s[s_out:s_out + 1], s[0:1], 0
    s_load_dword s[s_n], s[0:1], 8
    s_mov_b32 s5, 0
    s_waitcnt lgkmcnt(0)
loop:
    s_add_u32 s5, s5, s[s_n]
    s_sub_u32 s[s_n], s[s_n], 1
    s_cmp_lg_u32 s[s_n], 0
    s_cbranch_scc1 loop
    v_mov_b32 v0, 0
    v_mov_b32 v1, s5
    global_store_dword v0, v1, s[s_out:s_out + 1]
    s_endpgm

.rodata
.p2align 6
.macro describe more:vararg
.amdhsa_kernel sum
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 12
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
    \more
.end_amdhsa_kernel
.endm
.if .amdgcn.gfx_generation_number == 9 && .amdgcn.gfx_generation_minor >= 4
    describe .amdhsa_accum_offset 4
.else
    describe
.endif

.amdgpu_metadata
---
amdhsa.version: [ 1, 2 ]
amdhsa.kernels:
- .name: sum  # a comment
  .symbol: 'sum.kd'
  .sgpr_count: 8
  .vgpr_count: 2
  .kernarg_segment_size: 12
  .kernarg_segment_align: 8
  .group_segment_fixed_size: 0
  .private_segment_fixed_size: 0x0
  .wavefront_size: 64
  .max_flat_workgroup_size: 64
  .args:
    - { .size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global,
        .is_const: false }
    - { .name: "count", .size: 4, .offset: 8, .value_kind: by_value }
...
.end_amdgpu_metadata
