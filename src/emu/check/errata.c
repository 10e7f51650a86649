// LLVM 22 emits most of these forms, and its code must still run, so they are warnings. Where the
// wrong result is certain, the emulator also computes it. Where it comes and goes, the emulator
// computes the intended one.
#include "emu/check/errata.h"
#include "isa/table/operands.h"

static bool is_inline_constant(const Target *target, const IsaInst *inst, unsigned index) {
    return inst->srcs[index].kind == ISA_CONSTANT &&
           isa_constant_code(target, inst, index) != CODE_LITERAL;
}

static bool is_bf16_source(const IsaInst *inst, unsigned index) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->traits & TRAIT_MIXED)
        return inst->srcs[index].modifiers & MOD_OP_SEL_HI &&
               isa_mixed_half(inst->opcode) == TYPE_BF16;
    return info->srcs[index] == TYPE_BF16 || info->srcs[index] == TYPE_V2BF16;
}

bool emu_has_odd_constant(const Target *target, const IsaInst *inst, unsigned index) {
    if (!is_inline_constant(target, inst, index))
        return false;
    if (target_has(target, FEATURE_BF16_CONSTANT_BUG))
        return is_bf16_source(inst, index);
    return target->generation == GEN_GFX11 && index < 2 &&
           (inst->opcode == V_DOT2_F16_F16 || inst->opcode == V_DOT2_BF16_BF16);
}

// gfx1250 gives a bf16 source the bits of the f32, and gfx11 fills both halves of a dot product's.
uint32_t emu_odd_constant(const Target *target, const IsaInst *inst, unsigned index) {
    if (target_has(target, FEATURE_BF16_CONSTANT_BUG))
        return (uint32_t)isa_inline_value(TYPE_F32, isa_constant_code(target, inst, index));
    return (uint16_t)inst->srcs[index].constant * 0x10001u;
}

static void check_constant(Wave *wave, const IsaInst *inst, unsigned index) {
    const Target *target = &wave->machine->target;
    const IsaOperand *source = &inst->srcs[index];
    if (!emu_has_odd_constant(target, inst, index))
        return;
    if (!target_has(target, FEATURE_BF16_CONSTANT_BUG)) {
        if (emu_odd_constant(target, inst, index) != source->constant)
            emu_caution(wave, SUSPECT_CONSTANT,
                        "erratum: the inline constant fills both halves of its factor");
    } else if (isa_constant_code(target, inst, index) >= CODE_FIRST_FLOAT &&
               !(source->modifiers & MOD_HIGH)) {
        emu_caution(wave, SUSPECT_CONSTANT,
                    "erratum: the inline constant has an f32's bits, and the low half is read");
    }
}

// A gfx1100 was measured to take this, as later processors do.
static void check_shared_source(Wave *wave, const IsaInst pair[2]) {
    if (isa_check_conflicts(&wave->machine->target, pair, false))
        emu_caution(wave, SUSPECT_SHARED_SOURCE,
                    "hazard: both halves read one VGPR, which the manual forbids before gfx12");
}

static void check_wide_pair(Wave *wave, const IsaInst pair[2]) {
    unsigned last = REG_VGPR0 + wave->machine->setup.vgprs - 1u;
    for (unsigned i = 0; i < 3 && pair[0].defs[0].size > 1; i++)
        if (operand_is_vector(&pair[1].srcs[i]) && pair[1].srcs[i].reg == last)
            emu_caution(wave, SUSPECT_LAST_VGPR,
                        "erratum: beside an f64 operation, the wave's last VGPR is misread");
}

// LLVM 22 avoids this on gfx90a alone, so only there is it a fault.
static void check_wide_shift(Wave *wave, const Step *step) {
    enum { VGPR_GRANULE = 8 };
    static const char problem[] = "a 64-bit shift's amount is in the wave's last VGPR";
    unsigned next = step->inst[0].srcs[0].reg - REG_VGPR0 + 1u;
    if (!operand_is_vector(step->inst[0].srcs) || next % VGPR_GRANULE ||
        next != wave->machine->setup.vgprs)
        return;
    if (wave->machine->target.generation == GEN_GFX90A)
        emu_fault(wave, NO_LANE, "hazard: %s", problem);
    emu_caution(wave, SUSPECT_LAST_VGPR, "erratum: %s", problem);
}

bool emu_reads_lane_into_m0(const IsaInst *inst) {
    return (inst->opcode == V_READFIRSTLANE_B32 || inst->opcode == V_READLANE_B32) &&
           inst->defs[0].reg == REG_M0;
}

void emu_check_errata(Wave *wave, const Step *step) {
    const Target *target = &wave->machine->target;
    const IsaInst *inst = step->inst;
    if (step->unit != UNIT_VECTOR)
        return;
    for (unsigned i = 0; i < 3; i++)
        check_constant(wave, inst, i);
    if (inst->form == FORM_DUAL_X && target->generation == GEN_GFX11)
        check_shared_source(wave, inst);
    if (inst->form == FORM_DUAL_X && target_has(target, FEATURE_LONG_PAIR_BUG))
        check_wide_pair(wave, inst);
    if (emu_reads_lane_into_m0(inst))
        emu_caution(wave, SUSPECT_M0_RESULT, "erratum: only the scalar unit is sure to write m0");
    switch (step_opcode(step)) {
    case V_LSHLREV_B64:
    case V_LSHRREV_B64:
    case V_ASHRREV_I64:
        if (target_has(target, FEATURE_WIDE_SHIFT_BUG))
            check_wide_shift(wave, step);
        break;
    case V_CVT_F32_FP8:
    case V_CVT_F32_BF8:
        if (target_has(target, FEATURE_FP8_CONVERSION_BUG) && inst->form != FORM_SDWA)
            emu_caution(wave, SUSPECT_BYTE_FLOAT,
                        "erratum: the conversion is unreliable without SDWA");
        break;
    case V_PK_ADD_F32:
    case V_PK_MUL_F32:
    case V_PK_FMA_F32:
        if (target_has(target, FEATURE_PACKED_OP_SEL_BUG) &&
            !(inst->srcs[0].modifiers & MOD_HIGH) && inst->srcs[1].modifiers & MOD_HIGH)
            emu_caution(wave, SUSPECT_OP_SEL,
                        "erratum: with op_sel:[0,1] the low result is dropped at times");
        break;
    default: break;
    }
}
