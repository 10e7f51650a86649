// The table of processors, their options, and how registers and LDS limit occupancy.
#include "isa/processor.h"

#include "base/bits.h"

#define HAS(feature) (UINT64_C(1) << FEATURE_##feature)
#define SUBSET(subset) (1 << SUBSET_##subset)

_Static_assert(FEATURE_FLAT_SCRATCH <= 64, "the rows below fill one word");

#define GFX9 (HAS(WAVE64) | HAS(CU_MODE) | HAS(XNACK) | HAS(SDWA) | HAS(IEEE_MODE))
#define GCN5 (GFX9 | HAS(BARRIER_DRAINS))
#define VEGA20 (GCN5 | HAS(SRAMECC))
#define CDNA1 (VEGA20 | HAS(AGPRS))
#define CDNA2                                                                                      \
    (GFX9 | HAS(SRAMECC) | HAS(AGPRS) | HAS(ALIGNED_TUPLES) | HAS(UNIFIED_AGPRS) |                 \
     HAS(PACKED_WORKITEM_ID) | HAS(KERNARG_PRELOAD) | HAS(WIDE_SHIFT_BUG))
#define GFX94 (CDNA2 | HAS(ARCHITECTED_SCRATCH))
#define CDNA3 (GFX94 | HAS(FP8_CONVERSION_BUG))
#define CDNA4 (GFX94 | HAS(PACKED_OP_SEL_BUG) | HAS(FETCH_WINDOWS))
#define GFX10                                                                                      \
    (HAS(SDWA) | HAS(VOP3_LITERAL) | HAS(NULL_REGISTER) | HAS(STORE_COUNTER) | HAS(IEEE_MODE))
#define RDNA1                                                                                      \
    (GFX10 | HAS(XNACK) | HAS(RDNA1_HAZARDS) | HAS(BRANCH_DISTANCE_BUG) | HAS(FLAT_OFFSET_BUG) |   \
     HAS(MISALIGNED_LDS_BUG))
#define RDNA2 (GFX10 | HAS(LOOP_BUFFER))
#define GFX11                                                                                      \
    (HAS(REAL_TRUE16) | HAS(TRUE16_ENCODING) | HAS(PACKED_WORKITEM_ID) |                           \
     HAS(ARCHITECTED_SCRATCH) | HAS(VOP3_LITERAL) | HAS(NULL_REGISTER) | HAS(VOPD) |               \
     HAS(STORE_COUNTER) | HAS(IEEE_MODE) | HAS(VOPD_PARITY_BUG) | HAS(LOOP_BUFFER))
#define RDNA3 (GFX11 | HAS(MAD_U64_FORWARDING_BUG) | HAS(TRAP_NOP_BUG) | HAS(TRANSCENDENTAL_HAZARD))
#define RDNA3_INIT16 (RDNA3 | HAS(USER_SGPR_INIT16_BUG))
#define GFX117 (GFX11 & ~(HAS(IEEE_MODE) | HAS(VOPD_PARITY_BUG)))
#define GFX12                                                                                      \
    (HAS(TRUE16_ENCODING) | HAS(PACKED_WORKITEM_ID) | HAS(ARCHITECTED_SCRATCH) |                   \
     HAS(ARCHITECTED_SGPRS) | HAS(VOP3_LITERAL) | HAS(NULL_REGISTER) | HAS(VOPD) |                 \
     HAS(STORE_COUNTER) | HAS(SPLIT_COUNTERS) | HAS(UNORDERED_LOAD_WRITES))
#define RDNA4                                                                                      \
    (GFX12 | HAS(SGPR_READ_HAZARD) | HAS(GETPC_ZERO_EXTENDS) | HAS(SYSTEM_STORE_WAITS) |           \
     HAS(TRUNCATING_DOT_BUG))
#define GFX1250                                                                                    \
    (GFX12 | HAS(CU_MODE) | HAS(XNACK) | HAS(SRAMECC) | HAS(ALIGNED_TUPLES) |                      \
     HAS(KERNARG_PRELOAD) | HAS(LOOSE_CACHE_ORDER) | HAS(REPLAY_COUNTER) | HAS(ENTRY_SEQUENCE) |   \
     HAS(COEXECUTION) | HAS(SIGNED_VECTOR_OFFSET) | HAS(GLOBAL_SCRATCH) | HAS(CLUSTERS) |          \
     HAS(LITERAL64) | HAS(HIGH_VGPRS) | HAS(LONG_PAIR_BUG) | HAS(BF16_CONSTANT_BUG))

// clang-format off
static const Processor processors[] = {
    // name     ELF   generation bus SGPRs waves step file  LDS
    {"gfx900",  0x2c, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{GCN5}},         SUBSET(MAD_MIX)},
    {"gfx902",  0x2d, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{GCN5}},         SUBSET(MAD_MIX)},
    {"gfx904",  0x2e, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{GCN5}},         SUBSET(FMA_MIX)},
    {"gfx906",  0x2f, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{VEGA20}},       SUBSET(FMA_MIX) | SUBSET(GFX906)},
    {"gfx908",  0x30, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{CDNA1}},        SUBSET(FMA_MIX) | SUBSET(GFX906) | SUBSET(GFX908)},
    {"gfx909",  0x31, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{GCN5}},         SUBSET(MAD_MIX)},
    {"gfx90a",  0x3f, GEN_GFX90A, 1, 102,  8,    8,   512,  65536, {{CDNA2}},        SUBSET(ALL)},
    {"gfx90c",  0x32, GEN_GFX9,   1, 102,  10,   4,   256,  65536, {{GCN5}},         SUBSET(MAD_MIX)},
    {"gfx942",  0x4c, GEN_GFX942, 1, 102,  8,    8,   512,  65536, {{CDNA3}},        SUBSET(FP8) | SUBSET(XF32)},
    {"gfx950",  0x4f, GEN_GFX942, 1, 102,  8,    8,   512,  163840, {{CDNA4}},       SUBSET(FP8) | SUBSET(GFX950)},
    {"gfx1010", 0x33, GEN_GFX10,  2, 106,  20,   8,    1024, 65536, {{RDNA1}},        SUBSET(GFX101)},
    {"gfx1011", 0x34, GEN_GFX10,  2, 106,  20,   8,    1024, 65536, {{RDNA1}},        SUBSET(GFX101) | SUBSET(GFX1011)},
    {"gfx1012", 0x35, GEN_GFX10,  2, 106,  20,   8,    1024, 65536, {{RDNA1}},        SUBSET(GFX101) | SUBSET(GFX1011)},
    {"gfx1013", 0x42, GEN_GFX10,  2, 106,  20,   8,    1024, 65536, {{RDNA1}},        SUBSET(GFX101)},
    {"gfx1030", 0x36, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1031", 0x37, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1032", 0x38, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1033", 0x39, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1034", 0x3e, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1035", 0x3d, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1036", 0x45, GEN_GFX10,  2, 106,  16,   16,   1024, 65536, {{RDNA2}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx1100", 0x41, GEN_GFX11,  2, 106,  16,   24,  1536, 65536, {{RDNA3_INIT16}}, SUBSET(BEFORE_117)},
    {"gfx1101", 0x46, GEN_GFX11,  2, 106,  16,   24,  1536, 65536, {{RDNA3}},        SUBSET(BEFORE_117)},
    {"gfx1102", 0x47, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{RDNA3_INIT16}}, SUBSET(BEFORE_117)},
    {"gfx1103", 0x44, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{RDNA3}},        SUBSET(BEFORE_117)},
    {"gfx1150", 0x43, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX11}},        SUBSET(BEFORE_117) | SUBSET(GFX115)},
    {"gfx1151", 0x4a, GEN_GFX11,  2, 106,  16,   24,  1536, 65536, {{GFX11}},        SUBSET(BEFORE_117) | SUBSET(GFX115)},
    {"gfx1152", 0x55, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX11}},        SUBSET(BEFORE_117) | SUBSET(GFX115)},
    {"gfx1153", 0x58, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX11}},        SUBSET(BEFORE_117) | SUBSET(GFX115)},
    {"gfx1154", 0x57, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX11}},        SUBSET(BEFORE_117) | SUBSET(GFX115)},
    {"gfx1170", 0x5d, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX117}},       SUBSET(GFX117) | SUBSET(GFX115)},
    {"gfx1171", 0x5e, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX117}},       SUBSET(GFX117) | SUBSET(GFX115)},
    {"gfx1172", 0x5c, GEN_GFX11,  2, 106,  16,   16,  1024, 65536, {{GFX117}},       SUBSET(GFX117) | SUBSET(GFX115)},
    {"gfx1200", 0x48, GEN_GFX12,  2, 106,  16,   24,  1536, 65536, {{RDNA4}},        SUBSET(ALL)},
    {"gfx1201", 0x4e, GEN_GFX12,  2, 106,  16,   24,  1536, 65536, {{RDNA4}},        SUBSET(ALL)},
    {"gfx1250", 0x49, GEN_GFX1250, 2, 106, 16,   16,  1024, 327680, {{GFX1250}},     SUBSET(GFX125)},
    {"gfx1251", 0x5a, GEN_GFX1250, 2, 106, 16,   16,  1024, 327680, {{GFX1250 | HAS(SLOW_WMMA)}}, SUBSET(GFX125)},
    // What all the processors of a family have, and every fault that one of them has.
    {"gfx9-generic",    0x51, GEN_GFX9,  1, 102, 10, 4,  256,  65536, {{GCN5 | HAS(GENERIC)}},         SUBSET(ALL)},
    {"gfx9-4-generic",  0x5f, GEN_GFX942, 1, 102, 8, 8,  512,  65536, {{CDNA3 | HAS(PACKED_OP_SEL_BUG) | HAS(GENERIC)}}, SUBSET(ALL)},
    {"gfx10-1-generic", 0x52, GEN_GFX10, 2, 106, 20, 8,  1024, 65536, {{RDNA1 | HAS(GENERIC)}},        SUBSET(GFX101)},
    {"gfx10-3-generic", 0x53, GEN_GFX10, 2, 106, 16, 16, 1024, 65536, {{RDNA2 | HAS(GENERIC)}},        SUBSET(GFX103) | SUBSET(GFX1011)},
    {"gfx11-generic",   0x54, GEN_GFX11, 2, 106, 16, 16, 1024, 65536, {{RDNA3_INIT16 | HAS(GENERIC)}}, SUBSET(BEFORE_117)},
    {"gfx11-7-generic", 0x62, GEN_GFX11, 2, 106, 16, 16, 1024, 65536, {{GFX117 | HAS(GENERIC)}},       SUBSET(GFX117) | SUBSET(GFX115)},
    {"gfx12-generic",   0x59, GEN_GFX12, 2, 106, 16, 24, 1536, 65536, {{RDNA4 | HAS(GENERIC)}},        SUBSET(ALL)},
    {"gfx12-5-generic", 0x5b, GEN_GFX1250, 2, 106, 16, 16, 1024, 327680, {{GFX1250 | HAS(GENERIC)}},   SUBSET(ALL)},
};
// clang-format on

const Processor *processor_at(unsigned index) {
    return index < COUNT_OF(processors) ? &processors[index] : NULL;
}

const Processor *processor_named(String name) {
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        if (string_is(name, processors[i].name))
            return &processors[i];
    return NULL;
}

const Processor *processor_with_elf_machine(unsigned machine) {
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        if (processors[i].elf_machine == machine)
            return &processors[i];
    return NULL;
}

const char *processor_refusal(String name) {
    static const char families[][12] = {"gfx6",   "gfx7",    "gfx8",    "tahiti",  "pitcairn",
                                        "verde",  "hainan",  "oland",   "kaveri",  "hawaii",
                                        "kabini", "mullins", "bonaire", "carrizo", "iceland",
                                        "tonga",  "fiji",    "polaris", "stoney"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (string_starts_with(name, families[i]))
            return "is not supported: it is older than gfx900";
    if (string_starts_with(name, "gfx13"))
        return "is not supported: gfxc lacks the encodings and the hazards of gfx13";
    if (string_is(name, "gfx1250-strict"))
        return "is not supported: it has faults that gfxc's code for gfx1250 does not avoid";
    return "is not supported; see --list-cpus";
}

static unsigned default_wave_size(const Processor *processor) {
    return processor->features.words[0] & HAS(WAVE64) ? 64 : 32;
}

void target_choose_subsets(Target *target) {
    unsigned halves = target_has(target, FEATURE_REAL_TRUE16) ? 1u << SUBSET_HALVES : 0;
    target->subsets = SUBSET(ALL) | target->processor->subsets | halves;
}

Target target_default(const Processor *processor) {
    Target target = {.processor = processor,
                     .features = processor->features,
                     .generation = processor->generation,
                     .wave_size = (uint8_t)default_wave_size(processor)};
    target_choose_subsets(&target);
    target.xnack = target_has(&target, FEATURE_XNACK) ? SETTING_ANY : SETTING_UNSUPPORTED;
    target.sramecc = target_has(&target, FEATURE_SRAMECC) ? SETTING_ANY : SETTING_UNSUPPORTED;
    return target;
}

// Whether a workgroup may span two compute units.
static bool has_workgroup_processors(const Target *target) {
    return target->generation >= GEN_GFX10 && target->generation != GEN_GFX1250;
}

// A wave64 on a wave32 processor takes two lanes' worth of each register.
static unsigned register_cost(const Target *target) {
    return target->wave_size / default_wave_size(target->processor);
}

unsigned target_waves_with_vgprs(const Target *target, unsigned vgprs) {
    const Processor *processor = target->processor;
    unsigned steps =
        (unsigned)divide_up(MAX(vgprs, 1u) * register_cost(target), processor->vgpr_step);
    unsigned waves = processor->vgpr_file / processor->vgpr_step / steps;
    return MAX(MIN(waves, (unsigned)processor->max_waves), 1u);
}

unsigned target_vgprs_for_waves(const Target *target, unsigned waves) {
    const Processor *processor = target->processor;
    waves = MAX(MIN(waves, (unsigned)processor->max_waves), 1u);
    unsigned steps = processor->vgpr_file / processor->vgpr_step / waves;
    unsigned addressable = target_has(target, FEATURE_HIGH_VGPRS)      ? 1024
                           : target_has(target, FEATURE_UNIFIED_AGPRS) ? 512
                                                                       : 256;
    return MIN(steps * processor->vgpr_step / register_cost(target), addressable);
}

// RDNA's compute unit is half of the workgroup processor, and has half of its LDS.
static bool is_half_processor(const Target *target) {
    return has_workgroup_processors(target) && target_has(target, FEATURE_CU_MODE);
}

static unsigned simds_for_workgroup(const Target *target) {
    return is_half_processor(target) ? 2 : 4;
}

unsigned target_waves_for_workgroup(const Target *target, unsigned workgroup_size) {
    uint64_t waves = divide_up(MAX(workgroup_size, 1u), target->wave_size);
    return (unsigned)divide_up(waves, simds_for_workgroup(target));
}

unsigned target_waves_with_lds(const Target *target, unsigned lds_bytes, unsigned workgroup_size) {
    enum { LDS_GRANULE = 512, BARRIERS_PER_UNIT = 16 };
    const Processor *processor = target->processor;
    unsigned units = has_workgroup_processors(target) && !is_half_processor(target) ? 2 : 1;
    unsigned simds = simds_for_workgroup(target);
    uint64_t group_waves = divide_up(MAX(workgroup_size, 1u), target->wave_size);
    uint64_t groups = processor->max_waves * simds / group_waves;
    if (group_waves > 1)
        groups = MIN(groups, BARRIERS_PER_UNIT * units);
    if (lds_bytes)
        groups = MIN(groups, processor->lds_size * units / align_up(lds_bytes, LDS_GRANULE));
    return (unsigned)MAX(divide_up(groups * group_waves, simds), 1u);
}

// What the hardware's field for a wave's scratch can say, in bytes a lane.
uint32_t target_most_scratch(const Target *target) {
    unsigned bits = target->generation >= GEN_GFX12   ? 18
                    : target->generation == GEN_GFX11 ? 15
                                                      : 13;
    unsigned granule = target->generation >= GEN_GFX11 ? 256 : 1024;
    return (uint32_t)low_mask(bits) * granule / target->wave_size;
}

// Before gfx10, flat_scratch, xnack_mask and vcc are the last three pairs of the allocation.
unsigned target_extra_sgprs(const Target *target, bool vcc, bool flat_scratch, bool xnack_mask) {
    if (target->generation < GEN_GFX10) {
        if (flat_scratch || target_has(target, FEATURE_ARCHITECTED_SCRATCH))
            return 6;
        if (xnack_mask)
            return 4;
    }
    return vcc ? 2 : 0;
}
