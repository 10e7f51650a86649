// The processors, and what each can do. Passes ask about features, never about names.
#ifndef GFXC_ISA_PROCESSOR_H
#define GFXC_ISA_PROCESSOR_H

#include "base/text.h"

// Processors of one generation share encodings and opcode numbers.
typedef enum Generation {
    GEN_GFX9,
    GEN_GFX90A,
    GEN_GFX942,
    GEN_GFX10,
    GEN_GFX11,
    GEN_GFX12,
    GEN_GFX1250,
    GENERATION_COUNT
} Generation;

// Instructions that only some processors of a generation have.
typedef enum Subset {
    SUBSET_ALL,
    SUBSET_MAD_MIX,
    SUBSET_FMA_MIX,
    SUBSET_GFX906,
    SUBSET_GFX908,
    SUBSET_XF32,
    SUBSET_FP8, // whose formats differ between gfx942 and gfx950
    SUBSET_GFX950,
    SUBSET_GFX101,
    SUBSET_GFX1011,
    SUBSET_GFX103,
    SUBSET_GFX115, // and gfx117x
    SUBSET_BEFORE_117,
    SUBSET_GFX117,
    SUBSET_GFX125, // but not their generic target
    SUBSET_HALVES, // assembly can spell them only under FEATURE_REAL_TRUE16
    SUBSET_NONE = 31
} Subset;

// Whether an instruction exists is isa_available's question, and needs no feature of its own.
typedef enum Feature {
    FEATURE_WAVE64,
    FEATURE_CU_MODE,
    FEATURE_XNACK,           // code must be safe to replay: xnack is on or "any"
    FEATURE_SRAMECC,         // on or "any": a 16-bit load may zero the other half of its register
    FEATURE_REAL_TRUE16,     // assembly spells halves as v0.l and v0.h
    FEATURE_TRUE16_ENCODING, // any 16-bit operand can name a half, however it is spelt
    FEATURE_ALIGNED_TUPLES,  // VGPR and AGPR tuples start at even registers
    FEATURE_AGPRS,           // accumulation registers
    FEATURE_UNIFIED_AGPRS,   // which share the VGPRs' file, and which memory instructions take
    FEATURE_PACKED_WORKITEM_ID,  // v0 holds all three, in 10 bits each
    FEATURE_ARCHITECTED_SCRATCH, // scratch_* instructions work with no set-up
    FEATURE_ARCHITECTED_SGPRS,   // workgroup ids arrive in ttmp registers
    FEATURE_KERNARG_PRELOAD,
    FEATURE_VOP3_LITERAL,
    FEATURE_NULL_REGISTER,
    FEATURE_SDWA,
    FEATURE_VOPD,
    FEATURE_STORE_COUNTER, // stores count apart from loads
    FEATURE_SPLIT_COUNTERS,
    FEATURE_IEEE_MODE, // the mode register has the IEEE and DX10 clamp bits
    FEATURE_USER_SGPR_INIT16_BUG,
    FEATURE_TRAP_NOP_BUG,           // s_trap does nothing in a privileged wave
    FEATURE_MAD_U64_FORWARDING_BUG, // v_mad_u64_u32's result must not overlap its sources
    FEATURE_SGPR_READ_HAZARD,       // writes of an SGPR that the VALU has read need waits
    FEATURE_GETPC_ZERO_EXTENDS,     // s_getpc_b64 gives 48 bits, which want a sign extension
    FEATURE_SYSTEM_STORE_WAITS,     // a plain store at system scope must wait for earlier accesses
    FEATURE_LOOSE_CACHE_ORDER,      // caches keep no order between ports, or with their controls
    FEATURE_REPLAY_COUNTER,         // s_wait_xcnt tells when an access's sources may change
    FEATURE_ENTRY_SEQUENCE,         // an entry point starts with four fixed instructions
    FEATURE_COEXECUTION,            // a transcendental runs beside the next VALU instruction
    FEATURE_SIGNED_VECTOR_OFFSET,   // a VGPR that is added to a scalar address is signed
    FEATURE_GLOBAL_SCRATCH,         // a flat address of scratch holds its lane's number
    FEATURE_CLUSTERS,               // of workgroups, whose ids arrive in place of the workgroups'
    FEATURE_LITERAL64,
    FEATURE_HIGH_VGPRS,            // 1024 in all, through s_set_vgpr_msb
    FEATURE_GENERIC,               // its code runs on a whole family, and needs code object v6
    FEATURE_TRANSCENDENTAL_HAZARD, // the VALU doesn't wait for a transcendental's result
    FEATURE_RDNA1_HAZARDS,         // between the units that read and write scalar registers
    FEATURE_BRANCH_DISTANCE_BUG,   // a branch over 0x3f dwords goes astray
    FEATURE_FLAT_OFFSET_BUG,       // a flat access ignores its offset
    FEATURE_MISALIGNED_LDS_BUG,    // see target_needs_aligned_lds
    FEATURE_SLOW_WMMA,             // its matrix unit has a quarter or a half of gfx1250's speed
    FEATURE_FETCH_WINDOWS,         // a loop stalls if its first instruction straddles 32 bytes
    FEATURE_LOOP_BUFFER,           // a loop of up to three 64-byte lines is not fetched again
    FEATURE_VOPD_PARITY_BUG,       // a pair's two src0, or two src1, must differ in parity
    FEATURE_LONG_PAIR_BUG,         // beside an f64 half, VOPD3 misreads the wave's last VGPR
    FEATURE_WIDE_SHIFT_BUG,        // a 64-bit shift misreads an amount in the wave's last VGPR
    FEATURE_FP8_CONVERSION_BUG,    // v_cvt_f32_fp8 and v_cvt_f32_bf8 are reliable only in SDWA
    FEATURE_PACKED_OP_SEL_BUG,     // packed f32 with op_sel:[0,1] can drop its low lane
    FEATURE_TRUNCATING_DOT_BUG,    // v_dot2_bf16_bf16 truncates its result
    FEATURE_BF16_CONSTANT_BUG,     // an inline float reaches a bf16 operand as its f32 bits
    FEATURE_BARRIER_DRAINS,        // a wave must finish its accesses before it waits at a barrier
    FEATURE_UNORDERED_LOAD_WRITES, // vector loads may write their results in any order

    // No processor has these unless a target feature or a flag asks for them.
    FEATURE_FLAT_SCRATCH,    // the stack is reached by scratch_* instructions that a kernel sets up
    FEATURE_NO_TRAP_HANDLER, // so a trap ends the program
    FEATURE_ALIGNED_ACCESSES, // each is aligned to its size, or to a dword if it is longer
    FEATURE_ALIGNED_GLOBAL,   // the same, in one kind of memory
    FEATURE_ALIGNED_LDS,
    FEATURE_ALIGNED_SCRATCH,
    FEATURE_NO_PAIRING,
    FEATURE_NO_DELAY_HINTS,
    FEATURE_NO_DPP_FOLDING,
    FEATURE_NO_SDWA_FOLDING,
    FEATURE_NO_SCALAR_GLOBAL_LOADS,
    FEATURE_COUNT
} Feature;

typedef struct FeatureSet {
    uint64_t words[2];
} FeatureSet;

static inline void feature_set_put(FeatureSet *set, Feature feature, bool on) {
    uint64_t *word = &set->words[feature / 64], bit = UINT64_C(1) << (feature % 64);
    *word = on ? *word | bit : *word & ~bit;
}

typedef struct Processor {
    char name[20];
    uint8_t elf_machine;        // EF_AMDGPU_MACH
    uint8_t generation;         // Generation
    uint8_t constant_bus_limit; // SGPRs and literals that one VALU instruction may read
    uint8_t sgprs;              // addressable, without vcc
    uint8_t max_waves;          // on one SIMD
    uint8_t vgpr_step;          // allocation granule, at the default wave size
    uint16_t vgpr_file;         // registers a lane has on one SIMD, at the default wave size
    uint32_t lds_size;          // bytes a workgroup may have
    FeatureSet features;        // the defaults
    uint32_t subsets;           // a bit for each Subset that it has
} Processor;

typedef enum TargetSetting {
    SETTING_UNSUPPORTED,
    SETTING_ANY,
    SETTING_OFF,
    SETTING_ON
} TargetSetting;

// A processor with its options chosen.
typedef struct Target {
    const Processor *processor;
    FeatureSet features;
    uint64_t withheld; // a bit for each OPTIONAL row of features.def that is turned off
    uint8_t generation;
    uint8_t wave_size;
    uint8_t xnack, sramecc; // TargetSetting
    uint32_t subsets;       // the processor's, and SUBSET_HALVES
} Target;

static inline bool target_has(const Target *target, Feature feature) {
    return target->features.words[feature / 64] >> (feature % 64) & 1;
}

// Otherwise scratch_* instructions reach it.
static inline bool target_stack_is_buffer(const Target *target) {
    return !target_has(target, FEATURE_ARCHITECTED_SCRATCH) &&
           !target_has(target, FEATURE_FLAT_SCRATCH);
}

// Whether an access of several dwords that may reach LDS must be aligned to its size.
static inline bool target_needs_aligned_lds(const Target *target) {
    return target_has(target, FEATURE_MISALIGNED_LDS_BUG) && !target_has(target, FEATURE_CU_MODE);
}

const Processor *processor_at(unsigned index); // null past the last
const Processor *processor_named(String name);
const Processor *processor_with_elf_machine(unsigned machine);
// For a name that has no row: the end of a sentence that starts with it.
const char *processor_refusal(String name);

Target target_default(const Processor *processor);
void target_choose_subsets(Target *target); // once its features have changed

// Whether its matrix instructions and its conversions of 8-bit floats are those of gfx12.
static inline bool target_has_gfx12_matrices(const Target *target) {
    return target->generation >= GEN_GFX12 || target->subsets >> SUBSET_GFX117 & 1;
}
// Applies a list such as "+wavefrontsize64,-real-true16". Returns null, or what can't be as asked.
// features.h has the full form.
const char *target_apply_features(Target *target, String features);
// Whether the row belongs to a feature that is turned off.
bool target_withholds(const Target *target, unsigned opcode);

// The SGPRs that a kernel is given beyond its numbered ones, if it has these.
unsigned target_extra_sgprs(const Target *target, bool vcc, bool flat_scratch, bool xnack_mask);

// A called function's frame starts at a multiple of this.
enum { STACK_ALIGNMENT = 16 };
// The most bytes of stack that a work-item can have.
uint32_t target_most_scratch(const Target *target);

// Occupancy on one SIMD. On a unified file `vgprs` includes the AGPRs.
unsigned target_waves_with_vgprs(const Target *target, unsigned vgprs);
unsigned target_vgprs_for_waves(const Target *target, unsigned waves);
// The waves that one SIMD must hold for a workgroup of this size to be resident.
unsigned target_waves_for_workgroup(const Target *target, unsigned workgroup_size);
unsigned target_waves_with_lds(const Target *target, unsigned lds_bytes, unsigned workgroup_size);

#endif
