#include "mir/high_vgprs.h"

#include "isa/table/operands.h"

// The first three are the sources'.
enum { RESULT_FIELD = 3, NO_FIELD, FIELD_BITS = 2 };

// An old value that the encoding leaves out goes by the result's field.
static bool is_implied(const MirInst *inst, const MirOperand *source) {
    size_t index = (size_t)(source - mir_srcs(inst));
    bool is_encoded = mir_is_valu(inst) && mir_format(inst) >= FORMAT_VOP3 &&
                      index < RESULT_FIELD && isa_table[inst->opcode].srcs[index];
    return !is_encoded && source == mir_tied_source(inst, 0);
}

// A buffer instruction's data is in the result's field, even if it is only stored. A swap's second
// result is its first source.
static unsigned field_of(const MirInst *inst, uint32_t index) {
    if (index < inst->def_count)
        return index ? 0 : RESULT_FIELD;
    uint32_t source = index - inst->def_count;
    if ((source && (mir_format(inst) == FORMAT_MUBUF ||
                    has_source_in_result_field(&isa_table[inst->opcode]))) ||
        (inst->def_count && is_implied(inst, &inst->operands[index])))
        return RESULT_FIELD;
    return source < RESULT_FIELD ? source : NO_FIELD;
}

// An index in m0 may lead out of the registers that share their high bits.
bool mir_may_be_high_vgpr(const MirInst *inst, uint32_t index) {
    if (mir_is_pseudo(inst))
        return inst->opcode == MIR_COPY || inst->opcode == MIR_IMPLICIT_DEF ||
               inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD;
    return field_of(inst, index) != NO_FIELD && mir_format(inst) != FORMAT_IMAGE &&
           !(mir_is_valu(inst) && mir_is(inst, ISA_READS_M0));
}

HighBits mir_high_bits(const MirInst *inst) {
    HighBits needed = {0};
    for (uint32_t i = 0; !mir_is_pseudo(inst) && i < inst->def_count + inst->src_count; i++) {
        unsigned field = mir_is_physical_vgpr(inst->operands[i]) ? field_of(inst, i) : NO_FIELD;
        if (field == NO_FIELD)
            continue;
        unsigned page = (inst->operands[i].value - REG_VGPR0) / MIR_MAX_REGISTERS;
        needed.mask |= (uint8_t)(low_mask(FIELD_BITS) << FIELD_BITS * field);
        needed.bits |= (uint8_t)(page << FIELD_BITS * field);
    }
    return needed;
}
