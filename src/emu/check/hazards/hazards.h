// Sequences of instructions that hardware does not guard, and gets wrong.
//
// They are checked along the path that a wave really takes. A call or a return ends them all: no
// compiler looks across one, and the jump itself takes longer than any of them lasts.
#ifndef GFXC_EMU_CHECK_HAZARDS_HAZARDS_H
#define GFXC_EMU_CHECK_HAZARDS_HAZARDS_H

#include "emu/step.h"

enum {
    HISTORY_LENGTH = 32,
    MAX_HAZARD_RULES = 32,
    WMMA_REACH = 9,       // in vector instructions
    SOFT_CLAUSE_REACH = 6 // LLVM keeps no longer a run of memory instructions safe to replay
};

// Fields of s_waitcnt_depctr, which wait when they are zero.
enum {
    DEPCTR_SA_SDST = 0x0001,
    DEPCTR_VA_VCC = 0x0002,
    DEPCTR_VM_VSRC = 0x001c,
    DEPCTR_VA_SDST = 0x0e00,
    DEPCTR_VA_VDST = 0xf000
};

#define VCC_SLOTS (UINT64_C(3) << REG_VCC % 64) // in the second word of a set of scalar slots

typedef struct HistoryEntry {
    const Step *step;
    uint64_t clock; // just after it
    uint32_t skipped_jumps;
} HistoryEntry;

typedef struct Gfx10Hazards {
    // Sets of scalar slots that memory instructions may have yet to read.
    uint64_t vector_sources[2], scalar_sources[2];
    const Step *exec_reader;
    const Step *last_access; // of LDS or of vector memory
    bool has_branched;       // since then
    const Step *float_atomic;
    uint8_t since_atomic; // wait states
    uint64_t scalar_store_ticket;
} Gfx10Hazards;

typedef struct HazardState {
    uint64_t clock; // wait states on CDNA, vector instructions on RDNA
    // A ring of the latest instructions that can begin a hazard. The newest `live` still count.
    HistoryEntry history[HISTORY_LENGTH];
    unsigned newest, live;
    const Step *previous;
    uint32_t skipped_jumps; // taken branches that passed over an s_branch just after them

    uint32_t armed;                             // the rules whose deadlines may not have passed
    uint64_t deadlines[MAX_HAZARD_RULES];       // on the clock
    const Step *soft_clause[SOFT_CLAUSE_REACH]; // newest first
    unsigned soft_clause_length;

    uint64_t transcendental_deadline;
    uint64_t mask_reads[2], stale_by_salu[2], stale_by_valu[2]; // sets of scalar slots
    uint64_t read_pairs; // of SGPRs, that the VALU has ever read
    const Step *last_vector;
    const Step *before_banks;        // the last that is not s_set_vgpr_msb
    uint8_t vector_nops_due;         // before the mode may be set
    uint8_t scratch_base_risks[2];   // writes of SGPRs until each half may be read
    const Step *shadows[WMMA_REACH]; // the latest vector instructions, newest first
    uint32_t shadow_left;            // which of them are WMMAs
    uint8_t clause_left, clause_unit;
    bool vgprs_released;
    Gfx10Hazards gfx10;
} HazardState;

static inline void history_push(HazardState *state, const Step *step) {
    state->newest = (state->newest + 1) % HISTORY_LENGTH;
    state->history[state->newest] = (HistoryEntry){step, state->clock, state->skipped_jumps};
    state->live += state->live < HISTORY_LENGTH;
}

static inline const HistoryEntry *history_at(const HazardState *state, unsigned age) {
    return &state->history[(state->newest - age) % HISTORY_LENGTH];
}

// Fills in `hazards_begun` and `hazards_ended`.
void emu_classify_cdna_hazards(const Target *target, Step *step);
// Each checks a step against those before it, and remembers it for those after.
void emu_check_cdna_hazards(Wave *wave, const Step *step);
// For a run of memory instructions that xnack may replay.
void emu_check_soft_clause(Wave *wave, const Step *step);
void emu_check_rdna_hazards(Wave *wave, const Step *step);
// The parts of that which are gfx10's own, and gfx12's.
void emu_check_gfx10_hazards(Wave *wave, const Step *step);
void emu_check_gfx12_hazards(Wave *wave, const Step *step);
void emu_check_wmma_shadows(Wave *wave, const Step *step);

// The wait states that an MFMA needs before another kind of instruction, and before an MFMA.
unsigned emu_states_after_mfma(const Step *matrix, const Step *later);
unsigned emu_states_between_mfmas(const Step *earlier, const Step *later);

#endif
