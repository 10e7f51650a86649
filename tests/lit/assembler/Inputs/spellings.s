// Ways of writing operands that no compiler prints.
.if .amdgcn.gfx_generation_number == 9
    s_load_dword s0, s[2:3]
    s_load_dword s0, s[2:3] glc
    s_store_dword s0, s[2:3]
    s_atomic_add_x2 ttmp[2:3], ttmp[14:15], glc
    s_setvskip s20, 0
    tbuffer_load_format_x v0, off, s[4:7], 0 format:[BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_FLOAT]
    tbuffer_load_format_x v0, off, s[4:7], 0 format:[BUF_NUM_FORMAT_SINT]
    tbuffer_load_format_x v0, off, s[4:7], 0 format:[BUF_DATA_FORMAT_16_16]
.else
    s_load_dwordx2 s[0:1], s[2:3]
    s_load_dwordx2 s[0:1], s[2:3], null
    s_load_dwordx2 s[0:1], s[2:3], null offset:8
    s_version UC_VERSION_GFX12 | UC_VERSION_W32_BIT
    s_version UC_VERSION_GFX10 | UC_VERSION_W64_BIT | UC_VERSION_MDP_BIT
    s_version UC_VERSION_GFX11
    v_dot4_i32_i8 v0, v1, v2, v3
    v_dot8_i32_i4 v0, v1, v2, v3
    .irp name, 8_UNORM, 8_8_SINT, 32_FLOAT, 16_16_SNORM, 10_11_11_FLOAT, 10_10_10_2_UINT, 8_8_8_8_USCALED, 32_32_32_32_FLOAT
    tbuffer_load_format_x v0, off, s[4:7], s0 format:[BUF_FMT_\name]
    .endr
    tbuffer_load_format_x v0, off, s[4:7], s0 format:[BUF_NUM_FORMAT_UINT, BUF_DATA_FORMAT_32_32]
.endif
.if .amdgcn.gfx_generation_number == 12
    s_load_b32 s0, s[2:3] scope:SCOPE_SYS
    .irp name, STATE_PRIV, GPR_ALLOC, LDS_ALLOC, EXCP_FLAG_PRIV, EXCP_FLAG_USER, TRAP_CTRL, SCRATCH_BASE_LO, SCRATCH_BASE_HI
    s_getreg_b32 s0, hwreg(HW_REG_\name)
    .endr
    .irp name, DVGPR_ALLOC_LO, DVGPR_ALLOC_HI, PERF_SNAPSHOT_DATA, PERF_SNAPSHOT_DATA1, PERF_SNAPSHOT_DATA2, PERF_SNAPSHOT_PC_LO, PERF_SNAPSHOT_PC_HI
    s_getreg_b32 s0, hwreg(HW_REG_\name)
    .endr
.endif
    v_add_f32 v0, abs(-3.0), v1
    v_add_f32 v0, neg(2.0), v1
    v_add_f32 v0, -|0.5|, v1
    v_add_f32_e64 v0, abs(-2.0), v1
    v_add_f32 v0, 0x1.8p1, v1
    v_mov_b32 v0, 'a'

.data
    .long 'a', 'a' + 1, -'b', ';', '"', '\n', '\'', '\\' // and a comment
    .float inf, -Inf, nan, -nan, 0x1.8p1, -0x.8p-148, 0x1p+4
    .double infinity, NaN, 0x1.fffffffffffffp1023, 0x1p-1074
