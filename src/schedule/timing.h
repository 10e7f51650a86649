// What the scheduler takes an instruction to cost. Times are in clocks.
#ifndef GFXC_SCHEDULE_TIMING_H
#define GFXC_SCHEDULE_TIMING_H

#include "mir/mir.h"

// Instructions of different pipes overlap.
typedef enum Pipe { PIPE_MATRIX, PIPE_MEMORY, PIPE_LDS, PIPE_ALU, PIPE_COUNT } Pipe;

typedef struct Timing {
    uint16_t latency; // until its result can be read
    uint8_t issue;    // until the wave can issue another instruction
    uint8_t busy;     // until its pipe takes another
    uint8_t pipe;     // Pipe
    uint8_t setup; // the least time from an ALU's instruction to this one, if it reads the result
    bool blocks;   // the wave may have to wait at it for memory or for other waves
} Timing;

typedef struct TimingTable {
    uint16_t issue;
    uint16_t scalar_latency, vector_latency, transcendental_latency, conversion_latency;
    uint16_t packed_float_latency;
    uint16_t cross_lane_setup;  // the wait states before DPP, a lane swap or a matrix instruction
    uint16_t lane_mask_latency; // from the vector unit to a reader of its SGPRs
    uint16_t scalar_memory_latency, lds_latency, memory_latency;
    uint16_t lds_read_busy, lds_write_busy; // for each dword that a lane moves
    uint16_t wmma_busy;                     // an MFMA's follows from its passes
    uint16_t matrix_readout;                // what a matrix result takes more to reach another pipe
    uint16_t lookahead;    // how long before its deadline an instruction may take registers
    uint16_t wait_slack;   // how long a wait may be put off, for work that can go before it
    uint16_t enough_waves; // on a SIMD, to keep its matrix pipe busy
} TimingTable;

const TimingTable *timing_table(const Target *target);
Timing timing_of(const MirFunction *function, const TimingTable *table, const MirInst *inst);

#endif
