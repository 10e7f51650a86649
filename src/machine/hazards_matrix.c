// The wait states after gfx942's matrix instructions. They grow with the passes that the
// instruction takes, and differ between the three units that run them.
#include "base/bits.h"
#include "machine/hazards.h"

typedef enum MatrixUnit {
    UNIT_DENSE,  // "XDL": 16-bit, 8-bit and xf32 inputs
    UNIT_SINGLE, // f32 inputs
    UNIT_DOUBLE
} MatrixUnit;

typedef struct MatrixTiming {
    MatrixUnit unit;
    unsigned passes;
} MatrixTiming;

static MatrixTiming timing_of(const MirInst *inst) {
    switch (inst->opcode) {
    case V_MFMA_F64_4X4X4F64: return (MatrixTiming){UNIT_DOUBLE, 4};
    case V_MFMA_F64_16X16X4F64: return (MatrixTiming){UNIT_DOUBLE, 8};
    case V_MFMA_F32_4X4X1F32: return (MatrixTiming){UNIT_SINGLE, 2};
    case V_MFMA_F32_16X16X1F32:
    case V_MFMA_F32_16X16X4F32: return (MatrixTiming){UNIT_SINGLE, 8};
    case V_MFMA_F32_32X32X1F32:
    case V_MFMA_F32_32X32X2F32: return (MatrixTiming){UNIT_SINGLE, 16};
    case V_MFMA_F32_4X4X4F16:
    case V_MFMA_F32_4X4X4BF16_1K:
    case V_MFMA_I32_4X4X4I8: return (MatrixTiming){UNIT_DENSE, 2};
    default: return (MatrixTiming){UNIT_DENSE, MAX(mir_defs(inst)[0].size / 2u, 4u)};
    }
}

// Until an ALU can read the result, or anything can overwrite it.
static unsigned result_latency(MatrixTiming timing) {
    bool is_short_double = timing.unit == UNIT_DOUBLE && timing.passes == 4;
    return timing.passes + (timing.unit == UNIT_SINGLE || is_short_double ? 2 : 3);
}

static unsigned latency_to_memory(MatrixTiming timing) {
    if (timing.unit == UNIT_DOUBLE)
        return timing.passes == 4 ? 9 : 18;
    return result_latency(timing);
}

unsigned matrix_hazard_window(const MirInst *matrix) {
    return latency_to_memory(timing_of(matrix));
}

static MirOperand accumulator_of(const MirInst *inst) {
    return mir_srcs(inst)[inst->src_count - 1];
}

static unsigned latency_to_accumulator(const MirInst *earlier, const MirInst *later) {
    MatrixTiming timing = timing_of(earlier);
    MirOperand result = mir_defs(earlier)[0], accumulator = accumulator_of(later);
    if (result.value == accumulator.value && result.size == accumulator.size) {
        if (earlier->opcode == V_MFMA_F64_4X4X4F64 && later->opcode == earlier->opcode)
            return 4;
        return timing.passes == 2 ? 2 : 0;
    }
    if (timing.unit == UNIT_DENSE)
        return timing.passes + 1;
    if (timing_of(later).unit == UNIT_DENSE)
        return 0;
    return timing.unit == UNIT_DOUBLE && timing.passes == 8 ? 9 : timing.passes;
}

static unsigned before_matrix(const MirInst *earlier, const MirInst *later) {
    MirOperand result = mir_defs(earlier)[0];
    for (unsigned i = 0; i + 1 < later->src_count; i++)
        if (mir_overlap(mir_srcs(later)[i], result))
            return result_latency(timing_of(earlier));
    return mir_overlap(accumulator_of(later), result) ? latency_to_accumulator(earlier, later) : 0;
}

unsigned wait_states_after_matrix(const MirInst *matrix, const MirInst *later) {
    enum { DOUBLE_TO_FMA = 2 };
    if (mir_is(later, ISA_MATRIX))
        return before_matrix(matrix, later);
    MatrixTiming timing = timing_of(matrix);
    MirOperand result = mir_defs(matrix)[0];
    if (reads_register(later, result))
        return mir_is_valu(later) ? result_latency(timing) : latency_to_memory(timing);
    if (writes_register(later, result))
        return result_latency(timing);
    if (timing.unit == UNIT_DENSE && writes_register(later, accumulator_of(matrix)))
        return timing.passes - 1; // it is still being read
    if (timing.unit == UNIT_DOUBLE && (later->opcode == V_FMA_F64 || later->opcode == V_FMAC_F64))
        return DOUBLE_TO_FMA;
    return 0;
}
