// Gives a vector instruction the form that does a neighbour's work too: SDWA reads a byte or a half
// of a register, DPP reads another lane, and a 16-bit result can go straight to a high half.
#include "base/bits.h"
#include "select/fold/folder.h"

enum { PERM_LOW_HALVES = 0x05040100, NO_FIELD = SDWA_DWORD };
enum {
    WHOLE_DWORDS =
        SDWA_DWORD << SDWA_DST_SHIFT | SDWA_DWORD << SDWA_SRC0_SHIFT | SDWA_DWORD << SDWA_SRC1_SHIFT
};

// A VGPR that keeps its value, so that a later instruction may read it instead.
static bool is_steady_vgpr(const Folder *folder, MirOperand operand) {
    return operand.kind == MIR_VIRTUAL && operand.bank == BANK_VGPR &&
           !(folder->function->units.items[operand.value].flags & UNIT_VARIABLE);
}

static MirInst *nearby_def(const Folder *folder, MirOperand operand) {
    MirInst *def = def_of(folder, operand);
    return def && mir_is_valu(def) && folder->units[operand.value].stretch == folder->stretch
               ? def
               : NULL;
}

// UINT64_MAX if it is no constant.
static uint64_t constant_in(const Folder *folder, MirOperand operand) {
    if (operand.kind == MIR_VIRTUAL)
        operand = through_move(folder, operand);
    return operand.kind == MIR_CONST ? operand.value : UINT64_MAX;
}

// The short forms would have to have their lane masks in vcc.
static bool takes_no_masks(const MirInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    return !info->defs[1] && info->srcs[2] != TYPE_MASK && !(info->flags & ISA_READS_VCC);
}

// A copy to try changes on, with room for an old value.
static MirInst *draft_of(const Folder *folder, const MirInst *inst) {
    MirInst *draft =
        mir_create(folder->function, inst->opcode, inst->def_count, inst->src_count + 1);
    memcpy(draft, inst, sizeof *inst + (inst->def_count + inst->src_count) * sizeof(MirOperand));
    return draft;
}

static void drop_if_unread(Folder *folder, MirOperand operand) {
    MirInst *def = def_of(folder, operand);
    if (!def || folder->uses[operand.value] || operand.size > 1 ||
        (def->opcode != MIR_COPY && !mir_is_valu(def)) || def->def_count > 1)
        return;
    remove_inst(folder, def);
    for (uint32_t i = 0; i < def->src_count; i++)
        if (constant_in(folder, mir_srcs(def)[i]) != UINT64_MAX)
            drop_if_unread(folder, mir_srcs(def)[i]);
}

// Returns whichever of the two is to stay.
static MirInst *adopt(Folder *folder, MirInst *inst, MirInst *draft, const char *rule) {
    if (mir_check_inst(folder->function, draft))
        return inst;
    log_rule(folder->function->log, rule);
    for (uint32_t i = 0; i < draft->src_count; i++)
        count_uses(folder->uses, mir_srcs(draft)[i], 1);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        count_uses(folder->uses, mir_srcs(inst)[i], -1);
        drop_if_unread(folder, mir_srcs(inst)[i]);
    }
    return draft;
}

static bool may_use_sdwa(const Target *target) {
    return target_has(target, FEATURE_SDWA) && !target_has(target, FEATURE_NO_SDWA_FOLDING);
}

static void use_sdwa(MirInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (inst->form == FORM_SDWA)
        return;
    inst->form = FORM_SDWA;
    inst->fields.control = WHOLE_DWORDS;
    if (info->format == FORMAT_VOPC)
        inst->fields.control &= ~(0xffU << SDWA_DST_SHIFT);
    if (!info->srcs[1])
        inst->fields.control &= ~(0xffU << SDWA_SRC1_SHIFT);
}

static void set_selector(MirInst *inst, unsigned shift, unsigned field) {
    inst->fields.control = (inst->fields.control & ~(0xffU << shift)) | field << shift;
}

typedef struct Field {
    MirOperand whole;
    unsigned selector; // NO_FIELD if it is no byte or half
    bool is_signed;
} Field;

static Field field_at(MirOperand whole, uint64_t first, uint64_t width, bool is_signed) {
    if ((width != 8 && width != 16) || first >= 32 || first % width)
        return (Field){.selector = NO_FIELD};
    return (Field){whole, (unsigned)(width == 8 ? SDWA_BYTE0 + first / 8 : SDWA_WORD0 + first / 16),
                   is_signed};
}

static Field field_taken_by(const Folder *folder, const MirInst *def) {
    const MirOperand *srcs = mir_srcs(def);
    switch (def->form <= FORM_E64 ? def->opcode : ISA_OPCODE_COUNT) {
    case V_LSHRREV_B32:
    case V_ASHRREV_I32: {
        uint64_t first = constant_in(folder, srcs[0]);
        return field_at(srcs[1], first, 32 - first, def->opcode == V_ASHRREV_I32);
    }
    case V_BFE_U32:
    case V_BFE_I32:
        return field_at(srcs[0], constant_in(folder, srcs[1]), constant_in(folder, srcs[2]),
                        def->opcode == V_BFE_I32);
    case V_AND_B32: {
        unsigned at = constant_in(folder, srcs[0]) == UINT64_MAX;
        uint64_t mask = constant_in(folder, srcs[at]);
        return field_at(srcs[!at], 0, mask & (mask + 1) ? 0 : bit_length(mask), false);
    }
    default: return (Field){.selector = NO_FIELD};
    }
}

static MirInst *read_field(Folder *folder, MirInst *inst, unsigned index) {
    MirOperand source = mir_srcs(inst)[index];
    const MirInst *def = nearby_def(folder, source);
    bool is_half = isa_type_is_16_bit(isa_table[inst->opcode].srcs[index]);
    if (!def || (source.modifiers & MOD_HIGH) || (folder->uses[source.value] > 1 && !is_half))
        return inst;
    Field field = field_taken_by(folder, def);
    if (field.selector == NO_FIELD || !is_steady_vgpr(folder, field.whole))
        return inst;
    MirInst *draft = draft_of(folder, inst);
    use_sdwa(draft);
    set_selector(draft, index ? SDWA_SRC1_SHIFT : SDWA_SRC0_SHIFT, field.selector);
    bool extends = field.is_signed && !(is_half && field.selector >= SDWA_WORD0);
    field.whole.modifiers = source.modifiers | (extends ? MOD_SEXT : 0);
    mir_srcs(draft)[index] = field.whole;
    return adopt(folder, inst, draft, "a byte or a half of a register => an SDWA operand");
}

// The operand that leaves the other as it is.
static uint64_t identity_of(unsigned opcode) {
    switch (opcode) {
    case V_ADD_U32:
    case V_OR_B32:
    case V_XOR_B32:
    case V_MAX_U32: return 0;
    case V_AND_B32:
    case V_MIN_U32: return UINT32_MAX;
    case V_MIN_I32: return INT32_MAX;
    case V_MAX_I32: return (uint32_t)INT32_MIN;
    default: return UINT64_MAX;
    }
}

// A lane that DPP leaves out isn't written. That is right if no lane is left out, or if its old
// value would have left the other operand as it is, and the result starts as that operand.
static MirInst *read_other_lane(Folder *folder, MirInst *inst, unsigned index) {
    const uint32_t every_lane = 0xffU << DPP_BANK_MASK_SHIFT | DPP_BOUND_CTRL;
    MirOperand source = mir_srcs(inst)[index];
    const MirInst *move = nearby_def(folder, source);
    if (!move || move->opcode != V_MOV_B32 || move->form != FORM_DPP16 ||
        folder->uses[source.value] > 1 || !is_steady_vgpr(folder, mir_srcs(move)[0]))
        return inst;
    const IsaInfo *info = &isa_table[inst->opcode];
    bool writes_all = (move->fields.control & every_lane) == every_lane;
    IsaOpcode opcode = index ? isa_commuted(folder->function->target, inst->opcode) : inst->opcode;
    if (opcode == ISA_OPCODE_COUNT || isa_dpp_source(folder->function->target, opcode) ||
        (info->srcs[0] != TYPE_I32 && info->srcs[0] != TYPE_F32) ||
        (info->defs[0] != TYPE_I32 && info->defs[0] != TYPE_F32) ||
        (!writes_all && (move->src_count < 2 || identity_of(opcode) == UINT64_MAX ||
                         constant_in(folder, mir_srcs(move)[1]) != identity_of(opcode))))
        return inst;
    MirInst *draft = draft_of(folder, inst);
    draft->opcode = (uint16_t)opcode;
    draft->fields.control = move->fields.control;
    mir_srcs(draft)[index] = mir_srcs(inst)[0];
    mir_srcs(draft)[0] = mir_srcs(move)[0];
    mir_srcs(draft)[0].modifiers = source.modifiers;
    if (!writes_all && !is_steady_vgpr(folder, mir_srcs(draft)[1]))
        return inst;
    if (!writes_all)
        mir_srcs(draft)[draft->src_count++] = mir_srcs(draft)[1];
    draft->form = FORM_DPP16;
    if (mir_check_inst(folder->function, draft))
        draft->form = FORM_E64_DPP16;
    return adopt(folder, inst, draft, "a move between lanes => a DPP operand");
}

static bool can_move_down(const Folder *folder, const MirInst *inst) {
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand source = mir_srcs(inst)[i];
        if (source.kind == MIR_PHYSICAL ||
            (source.kind == MIR_VIRTUAL &&
             folder->function->units.items[source.value].flags & UNIT_VARIABLE))
            return false;
    }
    return inst->src_count == isa_source_count(inst->opcode) && takes_no_masks(inst) &&
           !mir_is(inst, ISA_TIED | ISA_DOT);
}

// `pack` joins two low halves. What makes the high one takes its place, and writes over the other.
static MirInst *write_high_half(Folder *folder, MirInst *pack) {
    const Target *target = folder->function->target;
    MirOperand high = mir_srcs(pack)[0], low = mir_srcs(pack)[1];
    const MirInst *producer = nearby_def(folder, high);
    if (constant_in(folder, mir_srcs(pack)[2]) != PERM_LOW_HALVES || !producer ||
        !isa_type_is_16_bit(isa_table[producer->opcode].defs[0]) || folder->uses[high.value] > 1 ||
        !is_steady_vgpr(folder, low) || !can_move_down(folder, producer) ||
        mir_defs(pack)[0].kind != MIR_VIRTUAL ||
        folder->function->units.items[mir_defs(pack)[0].value].size != 1)
        return pack;
    MirInst *draft = draft_of(folder, producer);
    mir_defs(draft)[0] = mir_defs(pack)[0];
    mir_srcs(draft)[draft->src_count++] = low;
    if (target_has(target, FEATURE_REAL_TRUE16) && draft->form == FORM_E64) {
        mir_defs(draft)[0].modifiers = MOD_HIGH;
    } else if (may_use_sdwa(target) && draft->form <= FORM_SDWA) {
        use_sdwa(draft);
        set_selector(draft, SDWA_DST_SHIFT, SDWA_WORD1);
        set_selector(draft, SDWA_UNUSED_SHIFT, SDWA_UNUSED_PRESERVE);
    } else {
        return pack;
    }
    return adopt(folder, pack, draft, "a 16-bit result that is packed => a write to a high half");
}

MirInst *fold_into_form(Folder *folder, MirInst *inst) {
    if (inst->opcode == V_PERM_B32)
        return write_high_half(folder, inst);
    if (!takes_no_masks(inst) || mir_is(inst, ISA_TIED))
        return inst;
    unsigned count = MIN(inst->src_count, 2);
    if (!target_has(folder->function->target, FEATURE_NO_DPP_FOLDING))
        for (unsigned i = 0; i < count && inst->form <= FORM_E64; i++)
            inst = read_other_lane(folder, inst, i);
    if (!may_use_sdwa(folder->function->target) ||
        (isa_table[inst->opcode].traits & (TRAIT_SDWA | TRAIT_NO_DST_SEL)) != TRAIT_SDWA)
        return inst;
    for (unsigned i = 0; i < count && inst->form <= FORM_SDWA; i++)
        inst = read_field(folder, inst, i);
    return inst;
}
