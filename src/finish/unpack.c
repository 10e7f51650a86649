// A packed f32 instruction cannot issue while the matrix pipe of gfx942 or gfx950 is busy, though
// the two plain ones that do its work can. So it is split where it stands in an MFMA's shadow.
#include "finish/passes.h"
#include "mir/insertions.h"
#include "mir/mfma.h"

static IsaOpcode plain_opcode(const MirInst *inst) {
    switch (inst->opcode) {
    case V_PK_ADD_F32: return V_ADD_F32;
    case V_PK_MUL_F32: return V_MUL_F32;
    case V_PK_FMA_F32: return V_FMA_F32;
    default: return ISA_OPCODE_COUNT;
    }
}

// What a source gives to the low or to the high operation. A constant's high dword is not known.
static MirOperand source_part(MirOperand source, bool is_high) {
    bool takes_high = source.modifiers & (is_high ? MOD_OP_SEL_HI : MOD_HIGH);
    if (takes_high && (source.kind != MIR_PHYSICAL || source.size != 2))
        return (MirOperand){0};
    source.value += takes_high;
    source.size = 1;
    source.modifiers = source.modifiers & (is_high ? MOD_NEG_HI : MOD_NEG) ? MOD_NEG : 0;
    return source;
}

// Null if a source has no such part.
static MirInst *half_of(MirFunction *function, const MirInst *packed, bool is_high) {
    MirInst *half = mir_create(function, plain_opcode(packed), 1, packed->src_count);
    half->flags = packed->flags;
    half->location = packed->location;
    half->fields.clamp = packed->fields.clamp;
    half->form = half->opcode == V_FMA_F32 ? FORM_PLAIN : FORM_E64;
    mir_defs(half)[0] = mir_physical(mir_defs(packed)[0].value + is_high, 1);
    for (uint32_t i = 0; i < packed->src_count; i++) {
        mir_srcs(half)[i] = source_part(mir_srcs(packed)[i], is_high);
        if (mir_srcs(half)[i].kind == MIR_NONE)
            return NULL;
    }
    return half;
}

static bool reads_result(const MirInst *reader, const MirInst *writer) {
    for (uint32_t i = 0; i < reader->src_count; i++)
        if (mir_overlap(mir_srcs(reader)[i], mir_defs(writer)[0]))
            return true;
    return false;
}

// Two dwords of one pair of SGPRs would be two reads of the constant bus.
static unsigned scalar_sources(const MirInst *inst) {
    unsigned count = 0;
    for (uint32_t i = 0; i < inst->src_count; i++)
        count += mir_srcs(inst)[i].kind == MIR_PHYSICAL && mir_srcs(inst)[i].bank == BANK_SGPR;
    return count;
}

static bool unpack(MirFunction *function, MirBlock *block, uint32_t at, Insertions *added) {
    const MirInst *packed = block->insts.items[at];
    if (plain_opcode(packed) == ISA_OPCODE_COUNT || (packed->flags & MIR_FROM_ASM) ||
        scalar_sources(packed) > 1)
        return false;
    MirInst *low = half_of(function, packed, false), *high = half_of(function, packed, true);
    if (!low || !high || (reads_result(high, low) && reads_result(low, high)))
        return false;
    bool high_goes_first = reads_result(high, low);
    block->insts.items[at] = high_goes_first ? high : low;
    PUSH(function->arena, *added, (Insertion){at + 1, high_goes_first ? low : high});
    return true;
}

void machine_unpack_in_shadows(MirFunction *function) {
    if (cdna_of(function->target) < CDNA_3)
        return;
    Insertions added = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        int slots = 0; // the instructions that can still issue in the shadow; each takes a pass
        for (uint32_t at = 0; at < block->insts.count; at++) {
            const MirInst *inst = block->insts.items[at];
            if (mir_is(inst, ISA_MATRIX)) {
                MatrixTiming timing = mfma_timing(cdna_of(function->target), inst);
                slots = timing.unit == UNIT_DENSE ? (int)timing.passes - 1 : 0;
            } else if (slots >= 2 && unpack(function, block, at, &added)) {
                slots -= 2;
            } else if (plain_opcode(inst) != ISA_OPCODE_COUNT) {
                slots = 0;
            } else {
                slots -= !mir_is_pseudo(inst);
            }
        }
        apply_insertions(function, block, &added);
    }
}
