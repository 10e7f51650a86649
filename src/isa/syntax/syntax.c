#include "isa/syntax/syntax.h"

static void add(Slots *slots, unsigned slot) {
    slots->items[slots->count++] = (uint8_t)slot;
}

static void add_sources(Slots *slots, IsaOpcode opcode, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (isa_table[opcode].srcs[i] && !is_implied_source(opcode, i))
            add(slots, SLOT_SRC0 + i);
}

// These write their data first, whether it is read or written, and a buffer's soffset last.
static void add_data_first(Slots *slots, const IsaInfo *info, bool has_def) {
    unsigned data = info->format == FORMAT_SMEM ? 2 : 1;
    if (info->defs[0] && has_def)
        add(slots, SLOT_DEF0);
    else if (info->srcs[data])
        add(slots, SLOT_SRC0 + data);
    if (!info->srcs[0])
        return;
    add(slots, SLOT_SRC0);
    if (info->srcs[3])
        add(slots, SLOT_SRC0 + 3);
    if (info->format != FORMAT_IMAGE || info->srcs[2])
        add(slots, SLOT_SRC0 + 3 - data);
}

Slots isa_slots(const Target *target, IsaOpcode opcode, bool has_def) {
    const IsaInfo *info = &isa_table[opcode];
    Slots slots = {0};
    if (info->format == FORMAT_SMEM || info->format == FORMAT_MUBUF ||
        info->format == FORMAT_IMAGE) {
        add_data_first(&slots, info, has_def);
        return slots;
    }
    if (has_source_in_result_field(info))
        return (Slots){{SLOT_SRC0 + 1, SLOT_SRC0, SLOT_SRC0 + 2}, 3};
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        if (info->defs[i] && !lacks_mask_def(target, info) && (has_def || !is_atomic_row(info)))
            add(&slots, SLOT_DEF0 + i);
    bool immediate_first = opcode == S_SETREG_B32 || opcode == S_SETREG_IMM32_B32;
    if (immediate_first)
        add(&slots, SLOT_IMMEDIATE);
    add_sources(&slots, opcode, ISA_MAX_SRCS);
    if ((info->format == FORMAT_SOPK || info->format == FORMAT_SOPP) && !immediate_first &&
        !(info->traits & TRAIT_NO_IMMEDIATE))
        add(&slots, SLOT_IMMEDIATE);
    return slots;
}

const char *named_value_name(const NamedValue *table, unsigned value) {
    for (; table->name[0]; table++)
        if (table->value == value)
            return table->name;
    return NULL;
}

const NamedValue *named_value_find(const NamedValue *table, String name) {
    for (; name.length && table->name[0]; table++)
        if (table->name[0] == name.data[0] && string_is(name, table->name))
            return table;
    return NULL;
}

// clang-format off
const NamedValue isa_special_registers[] = {
    {"vcc_lo", REG_VCC}, {"vcc_hi", REG_VCC + 1}, {"exec_lo", REG_EXEC}, {"exec_hi", REG_EXEC + 1},
    {"flat_scratch_lo", REG_FLAT_SCRATCH}, {"flat_scratch_hi", REG_FLAT_SCRATCH + 1},
    {"xnack_mask_lo", REG_XNACK_MASK}, {"xnack_mask_hi", REG_XNACK_MASK + 1},
    {"src_flat_scratch_base_lo", REG_SCRATCH_BASE},
    {"src_flat_scratch_base_hi", REG_SCRATCH_BASE + 1},
    {"m0", REG_M0}, {"null", REG_NULL},
    {"src_shared_base", REG_SHARED_BASE}, {"src_shared_limit", REG_SHARED_LIMIT},
    {"src_private_base", REG_PRIVATE_BASE}, {"src_private_limit", REG_PRIVATE_LIMIT},
    {"src_vccz", REG_VCCZ}, {"src_execz", REG_EXECZ}, {"src_scc", REG_SCC},
    {"vccz", REG_VCCZ}, {"execz", REG_EXECZ}, {"scc", REG_SCC}, {""}};

const NamedValue isa_special_pairs[] = {
    {"vcc", REG_VCC}, {"exec", REG_EXEC}, {"flat_scratch", REG_FLAT_SCRATCH},
    {"xnack_mask", REG_XNACK_MASK}, {""}};

const NamedValue isa_sdwa_selects[] = {
    {"BYTE_0", SDWA_BYTE0}, {"BYTE_1", SDWA_BYTE1}, {"BYTE_2", SDWA_BYTE2}, {"BYTE_3", SDWA_BYTE3},
    {"WORD_0", SDWA_WORD0}, {"WORD_1", SDWA_WORD1}, {"DWORD", SDWA_DWORD}, {""}};

const NamedValue isa_sdwa_unused[] = {
    {"UNUSED_PAD", SDWA_UNUSED_PAD}, {"UNUSED_SEXT", SDWA_UNUSED_SEXT},
    {"UNUSED_PRESERVE", SDWA_UNUSED_PRESERVE}, {""}};

const NamedValue isa_dpp_patterns[] = {
    {"row_shl", DPP_ROW_SHL}, {"row_shr", DPP_ROW_SHR}, {"row_ror", DPP_ROW_ROR},
    {"row_share", DPP_ROW_SHARE}, {"row_newbcast", DPP_ROW_SHARE}, {"row_xmask", DPP_ROW_XMASK},
    {"wave_shl", DPP_WAVE_SHL}, {"wave_rol", DPP_WAVE_ROL}, {"wave_shr", DPP_WAVE_SHR},
    {"wave_ror", DPP_WAVE_ROR}, {""}};

const NamedValue isa_delay_ids[] = {
    {"NO_DEP", 0}, {"VALU_DEP_1", 1}, {"VALU_DEP_2", 2}, {"VALU_DEP_3", 3}, {"VALU_DEP_4", 4},
    {"TRANS32_DEP_1", 5}, {"TRANS32_DEP_2", 6}, {"TRANS32_DEP_3", 7}, {"FMA_ACCUM_CYCLE_1", 8},
    {"SALU_CYCLE_1", 9}, {"SALU_CYCLE_2", 10}, {"SALU_CYCLE_3", 11}, {""}};

const NamedValue isa_delay_skips[] = {
    {"SAME", 0}, {"NEXT", 1}, {"SKIP_1", 2}, {"SKIP_2", 3}, {"SKIP_3", 4}, {"SKIP_4", 5}, {""}};

const NamedValue *isa_dependency_counters(const Target *target) {
    enum { HOLD_COUNT = 1 << 7, VALU_SCALAR_SOURCES = 1 << 8 };
    static const NamedValue counters[] = {
        {"depctr_hold_cnt", HOLD_COUNT},           {"depctr_sa_sdst", DEPENDENCY_SALU_SGPR},
        {"depctr_va_vdst", DEPENDENCY_VALU_VGPR},  {"depctr_va_sdst", DEPENDENCY_VALU_SGPR},
        {"depctr_va_ssrc", VALU_SCALAR_SOURCES},   {"depctr_va_vcc", DEPENDENCY_VALU_VCC},
        {"depctr_vm_vsrc", DEPENDENCY_MEMORY_SOURCES}, {""}};
    bool lacks_hold_count = target_has(target, FEATURE_RDNA1_HAZARDS);
    return counters + lacks_hold_count;
}

const NamedValue isa_field_flags[] = {
    {"idxen", FIELD_IDXEN}, {"offen", FIELD_OFFEN}, {"gds", FIELD_GDS}, {"lds", FIELD_LDS},
    {"scale_offset", FIELD_SCALED}, {""}};

static const NamedValue matrix_formats[] = {
    {"MATRIX_FMT_FP8", MATRIX_FP8}, {"MATRIX_FMT_BF8", MATRIX_BF8}, {"MATRIX_FMT_FP6", MATRIX_FP6},
    {"MATRIX_FMT_BF6", MATRIX_BF6}, {"MATRIX_FMT_FP4", MATRIX_FP4}, {""}};
static const NamedValue scale_rows[] = {{"MATRIX_SCALE_ROW0", 0}, {"MATRIX_SCALE_ROW1", 1}, {""}};
static const NamedValue scale_formats[] = {
    {"MATRIX_SCALE_FMT_E8", SCALE_E8M0}, {"MATRIX_SCALE_FMT_E5M3", SCALE_E5M3},
    {"MATRIX_SCALE_FMT_E4M3", SCALE_E4M3}, {""}};

const WmmaControl isa_wmma_controls[] = {
    {"index_key", MATRIX_INDEX_KEY_SHIFT, 2},
    {"matrix_a_fmt", MATRIX_A_FORMAT_SHIFT, 3, matrix_formats},
    {"matrix_b_fmt", MATRIX_B_FORMAT_SHIFT, 3, matrix_formats},
    {"matrix_a_scale", MATRIX_SCALE_ROW_SHIFT, 1, scale_rows},
    {"matrix_b_scale", MATRIX_SCALE_ROW_SHIFT + 1, 1, scale_rows},
    {"matrix_a_scale_fmt", MATRIX_SCALE_FORMAT_SHIFT, 2, scale_formats},
    {"matrix_b_scale_fmt", MATRIX_SCALE_FORMAT_SHIFT + 2, 2, scale_formats},
    {"matrix_a_reuse", MATRIX_REUSE_SHIFT, 1}, {"matrix_b_reuse", MATRIX_REUSE_SHIFT + 1, 1},
    {""}};

static const NamedValue cache_names[] = {
    {"glc", CACHE_GLC}, {"slc", CACHE_SLC}, {"dlc", CACHE_DLC}, {""}};
static const NamedValue gfx942_cache_names[] = {
    {"sc0", CACHE_SC0}, {"nt", CACHE_NT}, {"sc1", CACHE_SC1}, {""}};
static const NamedValue gfx12_cache_names[] = {{"nv", CACHE_NON_VOLATILE}, {""}};

const NamedValue isa_scopes[] = {
    {"SCOPE_CU", 0}, {"SCOPE_SE", CACHE_SCOPE_SE}, {"SCOPE_DEV", CACHE_SCOPE_DEVICE},
    {"SCOPE_SYS", CACHE_SCOPE_SYSTEM}, {""}};

// The hint 3 has a name of its own at system scope.
#define TRANSFER_HINTS(kind, third) { \
    {"TH_" kind "_RT", 0}, {"TH_" kind "_NT", 1}, {"TH_" kind "_HT", 2}, \
    {"TH_" kind "_" third, 3}, {"TH_" kind "_NT_RT", 4}, {"TH_" kind "_RT_NT", 5}, \
    {"TH_" kind "_NT_HT", 6}, {"TH_" kind "_NT_WB", 7}, {""}}
static const NamedValue transfer_hints[2][2][9] = {
    {TRANSFER_HINTS("LOAD", "LU"), TRANSFER_HINTS("LOAD", "BYPASS")},
    {TRANSFER_HINTS("STORE", "WB"), TRANSFER_HINTS("STORE", "BYPASS")}};
static const NamedValue atomic_hints[] = {
    {"TH_ATOMIC_RT", 0}, {"TH_ATOMIC_RETURN", 1}, {"TH_ATOMIC_NT", 2}, {"TH_ATOMIC_NT_RETURN", 3},
    {"TH_ATOMIC_CASCADE_RT", 4}, {"TH_ATOMIC_CASCADE_NT", 6}, {"TH_ATOMIC_RT_RETURN", 1}, {""}};

static const NamedValue gfx942_hardware_registers[] = {
    {"HW_REG_MODE", 1}, {"HW_REG_STATUS", 2}, {"HW_REG_TRAPSTS", 3}, {"HW_REG_HW_ID", 4},
    {"HW_REG_GPR_ALLOC", 5}, {"HW_REG_LDS_ALLOC", 6}, {"HW_REG_IB_STS", 7},
    {"HW_REG_SH_MEM_BASES", 15}, {"HW_REG_XCC_ID", 20}, {""}};
static const NamedValue rdna_hardware_registers[] = {
    {"HW_REG_SHADER_CYCLES", 29}, // which RDNA 1 lacks
    {"HW_REG_MODE", 1}, {"HW_REG_STATUS", 2}, {"HW_REG_TRAPSTS", 3}, {"HW_REG_GPR_ALLOC", 5},
    {"HW_REG_LDS_ALLOC", 6}, {"HW_REG_IB_STS", 7}, {"HW_REG_SH_MEM_BASES", 15},
    {"HW_REG_FLAT_SCR_LO", 20}, {"HW_REG_FLAT_SCR_HI", 21}, {"HW_REG_HW_ID1", 23},
    {"HW_REG_HW_ID2", 24}, {""}};
static const NamedValue gfx12_hardware_registers[] = {
    {"HW_REG_WAVE_MODE", 1}, {"HW_REG_WAVE_STATUS", 2}, {"HW_REG_WAVE_HW_ID1", 23},
    {"HW_REG_WAVE_HW_ID2", 24}, {"HW_REG_SHADER_CYCLES_LO", 29}, {"HW_REG_SHADER_CYCLES_HI", 30},
    {"HW_REG_MODE", 1}, {"HW_REG_STATUS", 2}, {"HW_REG_HW_ID1", 23}, {"HW_REG_HW_ID2", 24}, {""}};

static const NamedValue gfx9_messages[] = {{"MSG_INTERRUPT", 1}, {"MSG_GET_DOORBELL", 10}, {""}};
static const NamedValue gfx11_messages[] = {
    {"MSG_INTERRUPT", 1}, {"MSG_DEALLOC_VGPRS", 3}, {"MSG_RTN_GET_DOORBELL", 128},
    {"MSG_RTN_GET_REALTIME", 131}, {""}};
// clang-format on

const NamedValue *isa_cache_names(const Target *target, IsaFormat format) {
    if (target->generation >= GEN_GFX12)
        return gfx12_cache_names;
    return target->generation == GEN_GFX942 && format != FORMAT_SMEM ? gfx942_cache_names
                                                                     : cache_names;
}

const NamedValue *isa_temporal_hints(const IsaInfo *info, unsigned cache) {
    if (is_atomic_row(info))
        return atomic_hints;
    return transfer_hints[stores_to_memory(info)]
                         [(cache & CACHE_SCOPE_SYSTEM) == CACHE_SCOPE_SYSTEM];
}

const NamedValue *isa_hardware_registers(const Target *target) {
    if (target->generation >= GEN_GFX12)
        return gfx12_hardware_registers;
    if (target->generation >= GEN_GFX10)
        return rdna_hardware_registers + (target->subsets >> SUBSET_GFX101 & 1);
    return gfx942_hardware_registers;
}

const NamedValue *isa_messages(const Target *target) {
    return target->generation >= GEN_GFX11 ? gfx11_messages : gfx9_messages;
}
