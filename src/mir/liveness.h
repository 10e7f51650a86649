// Where each dword of each register is live, and how many are at once.
//
// A position is the gap after an instruction, or the one at the start of a block. So a source that
// dies at an instruction and that instruction's result never meet.
#ifndef GFXC_MIR_LIVENESS_H
#define GFXC_MIR_LIVENESS_H

#include "base/bits.h"
#include "mir/mir.h"

typedef struct Segment {
    uint32_t start, end; // the end is not in it
    uint32_t content;    // segments with equal contents hold equal bits
} Segment;

typedef VECTOR(Segment) Range; // in order

// The first segment, from `low` on, that ends at or after `position`.
static inline uint32_t first_reaching(Range range, uint32_t low, uint32_t position) {
    for (uint32_t high = range.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (range.items[middle].end < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A physical register that the code names. `content` is its number within its bank.
typedef VECTOR(Segment) FixedSegments;

// An instruction whose result had best, or has to, share registers with a source.
typedef struct Link {
    const MirInst *inst;
    uint32_t block;
} Link;

// Sets of banks.
typedef enum Banks {
    SCALAR_BANK = 1 << BANK_SGPR,
    VECTOR_BANKS = 1 << BANK_VGPR | 1 << BANK_AGPR,
    ALL_BANKS = SCALAR_BANK | VECTOR_BANKS
} Banks;

typedef struct Liveness {
    Banks banks;           // the others' registers seem never to be live
    uint32_t *block_start; // of each block, and then the number of positions
    uint32_t position_count;
    Range *ranges;     // of each unit
    bool *is_global;   // of each unit: it is live into some block
    IndexVector order; // the units that have ranges, as they are first met
    FixedSegments fixed[BANK_COUNT];
    IndexVector calls; // their positions
    VECTOR(Link) links;
} Liveness;

static inline bool is_live_at(Range range, uint32_t position) {
    uint32_t at = first_reaching(range, 0, position + 1);
    return at < range.count && range.items[at].start <= position;
}

// With nothing but the positions.
Liveness find_positions(const MirFunction *function, Arena *arena);
Liveness find_liveness(const MirFunction *function, Banks banks, Arena *arena);

// The registers that are taken at each position: fixed ones, those that a call takes of the first
// `limit`, and the units that `counted` selects, or with null all of them.
int32_t *find_pressure(const MirFunction *function, const Liveness *liveness, MirBank bank,
                       unsigned limit, const bool *counted, Arena *arena);

// It has a shorter form if it works in place.
static inline bool is_multiply_add(const MirInst *inst) {
    return inst->opcode == V_FMA_F32 || inst->opcode == V_FMA_F16 || inst->opcode == V_FMA_F64;
}

static inline unsigned bank_base(MirBank bank) {
    return bank == BANK_SGPR ? REG_SGPR0 : bank == BANK_VGPR ? REG_VGPR0 : REG_AGPR0;
}

#endif
