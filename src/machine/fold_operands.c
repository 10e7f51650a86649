// Folds copies and constants into the vector instructions that read them, and clamps and output
// modifiers into the instructions that they follow. Needs virtual registers and no dead code.
#include "base/bits.h"
#include "machine/passes.h"

typedef struct Unit {
    MirInst *def;   // once it is met, if it is the only one
    uint32_t block; // of the def
    uint32_t uses;
    uint32_t replacement; // the unit to read in its place, plus one
} Unit;

typedef struct Folder {
    MirFunction *function;
    Unit *units;
    uint32_t block;
    bool has_removed;
} Folder;

enum { REMOVED = MIR_OPCODE_END };

static unsigned unit_flags(const Folder *folder, MirOperand operand) {
    return operand.kind == MIR_VIRTUAL ? folder->function->units.items[operand.value].flags : 0;
}

static MirInst *def_of(const Folder *folder, MirOperand operand) {
    MirInst *def = operand.kind == MIR_VIRTUAL ? folder->units[operand.value].def : NULL;
    return def && mir_defs(def)[0].value == operand.value && mir_defs(def)[0].size == operand.size
               ? def
               : NULL;
}

static void count_uses(const Folder *folder, MirOperand operand, int change) {
    for (unsigned i = 0; operand.kind == MIR_VIRTUAL && i < operand.size; i++)
        folder->units[operand.value + i].uses += (uint32_t)change;
}

static void remove_inst(Folder *folder, MirInst *inst) {
    for (uint32_t i = 0; i < inst->src_count; i++)
        count_uses(folder, mir_srcs(inst)[i], -1);
    inst->opcode = REMOVED;
    folder->has_removed = true;
}

static bool is_move(const MirInst *inst) {
    return inst &&
           (inst->opcode == MIR_COPY ||
            ((inst->opcode == S_MOV_B32 || inst->opcode == V_MOV_B32) && inst->form <= FORM_E64));
}

// What a move reads, as the source that read the move's result; or MIR_NONE. A scalar register may
// have changed by the time lanes that left a loop read its copy, so that stays within a block.
static MirOperand through_move(const Folder *folder, MirOperand source) {
    const MirInst *move = def_of(folder, source);
    if (!is_move(move) || source.size != 1)
        return (MirOperand){0};
    MirOperand from = mir_srcs(move)[0];
    bool is_half = unit_flags(folder, source) & UNIT_HALF,
         names_half = from.names_low || (from.modifiers & MOD_HIGH);
    if (from.kind == MIR_VIRTUAL) {
        if ((unit_flags(folder, from) & UNIT_VARIABLE) || from.bank == BANK_AGPR ||
            (from.bank == BANK_SGPR && folder->units[source.value].block != folder->block) ||
            (is_half && !names_half && !(unit_flags(folder, from) & UNIT_HALF)))
            return (MirOperand){0};
    } else if (from.kind != MIR_CONST) {
        return (MirOperand){0};
    }
    from.modifiers = source.modifiers | (from.modifiers & MOD_HIGH);
    from.killed = false;
    return from;
}

static bool is_on_bus(const Folder *folder, MirOperand operand, IsaType type) {
    if (mir_is_const(operand))
        return !isa_is_inline_constant(folder->function->target, type,
                                       mir_constant_bits(operand, type));
    return mir_is_register(operand) && operand.bank == BANK_SGPR;
}

static bool fits(const Folder *folder, const MirInst *inst, unsigned index, MirOperand operand) {
    const Target *target = folder->function->target;
    const IsaInfo *info = &isa_table[inst->opcode];
    if (mir_is_register(operand) && operand.bank == BANK_VGPR)
        return true;
    // Only VGPRs have halves, and a packed constant is not the same inline as in a register.
    if ((operand.modifiers & MOD_HIGH) || (mir_is_const(operand) && info->format == FORMAT_VOP3P) ||
        (info->format < FORMAT_VOP3 && inst->form != FORM_E64) || info->srcs[index] == TYPE_MASK)
        return false;
    unsigned count = mir_is(inst, ISA_READS_VCC), literals = 0;
    for (unsigned i = 0; i < isa_source_count(inst->opcode); i++) {
        MirOperand source = i == index ? operand : mir_srcs(inst)[i];
        count += is_on_bus(folder, source, info->srcs[i]);
        literals += mir_is_const(source) && is_on_bus(folder, source, info->srcs[i]);
    }
    bool is_long_shift = info->srcs[0] == TYPE_I32 && info->srcs[1] == TYPE_I64;
    return count <= (is_long_shift ? 1U : target->processor->constant_bus_limit) &&
           literals <= (unsigned)target_has(target, FEATURE_VOP3_LITERAL);
}

// Takes the source as far back through moves as it still fits, and removes those left unread.
static void fold_source(Folder *folder, MirInst *inst, unsigned index) {
    MirOperand *source = &mir_srcs(inst)[index], old = *source, best = {0};
    for (MirOperand at = through_move(folder, old); at.kind != MIR_NONE;
         at = through_move(folder, at)) {
        if (mir_is_const(at) && (at.modifiers & MOD_HIGH) &&
            isa_type_is_16_bit(isa_table[inst->opcode].srcs[index])) {
            at.value >>= 16;
            at.modifiers &= ~MOD_HIGH;
        }
        if (fits(folder, inst, index, at))
            best = at;
    }
    if (best.kind == MIR_NONE)
        return;
    log_rule(folder->function->log, "a copy or a constant => an operand");
    *source = best;
    count_uses(folder, best, 1);
    count_uses(folder, old, -1);
    for (MirInst *move = def_of(folder, old); is_move(move) && !folder->units[old.value].uses &&
                                              folder->function->units.items[old.value].size == 1;
         move = def_of(folder, old)) {
        old = mir_srcs(move)[0];
        remove_inst(folder, move);
    }
}

static bool same_plain_register(MirOperand a, MirOperand b, unsigned usual_modifiers) {
    return a.kind == MIR_VIRTUAL && b.kind == MIR_VIRTUAL && a.value == b.value &&
           a.modifiers == usual_modifiers && b.modifiers == usual_modifiers;
}

static IsaType result_type(const MirInst *inst) {
    return inst->opcode == V_FMA_MIXLO_F16 || inst->opcode == V_MAD_MIXLO_F16
               ? TYPE_F16
               : isa_table[inst->opcode].defs[0];
}

// The instruction that makes all of `source` as a `type`, for `uses` readers and no others.
static MirInst *sole_producer(const Folder *folder, MirOperand source, unsigned uses,
                              IsaType type) {
    MirInst *def = def_of(folder, source);
    if (!def || folder->units[source.value].uses != uses ||
        folder->units[source.value + source.size - 1].uses != uses)
        return NULL;
    if (def->opcode == MIR_COPY)
        return mir_srcs(def)[0].names_low || mir_srcs(def)[0].modifiers
                   ? NULL
                   : sole_producer(folder, mir_srcs(def)[0], 1, type);
    // The half of a wider result is not that result.
    if (!mir_is_valu(def) || (def->flags & MIR_MAY_RAISE) || result_type(def) != type ||
        (uses > 1 && isa_table[def->opcode].defs[0] != type) ||
        (mir_format(def) < FORMAT_VOP3 && def->form != FORM_E64))
        return NULL;
    return def;
}

static void replace_by_producer(Folder *folder, MirInst *inst, MirOperand source,
                                const MirInst *producer) {
    MirOperand from = mir_defs(inst)[0], to = mir_defs(producer)[0];
    if (from.kind != MIR_VIRTUAL || folder->function->units.items[from.value].size != from.size ||
        (unit_flags(folder, from) & UNIT_VARIABLE)) {
        count_uses(folder, source, 1 - (int)folder->units[source.value].uses);
        *inst = (MirInst){
            .opcode = MIR_COPY, .src_count = 1, .def_count = 1, .location = inst->location};
        mir_srcs(inst)[0] = mir_part(source, 0, source.size);
        return;
    }
    remove_inst(folder, inst);
    for (unsigned i = 0; i < from.size; i++) {
        folder->units[from.value + i].replacement = to.value + i + 1;
        folder->units[to.value + i].uses += folder->units[from.value + i].uses;
    }
}

// max(x, x) is x, but max(x, |x|) and max(x, -x) are not.
static void fold_clamp(Folder *folder, MirInst *max) {
    MirOperand source = mir_srcs(max)[0];
    if (max->fields.omod || (max->flags & MIR_MAY_RAISE) ||
        !same_plain_register(source, mir_srcs(max)[1],
                             max->opcode == V_PK_MAX_F16 ? MOD_OP_SEL_HI : 0))
        return;
    MirInst *producer = sole_producer(folder, source, 2, isa_table[max->opcode].defs[0]);
    if (!producer || !mir_is(producer, ISA_HAS_CLAMP))
        return;
    log_rule(folder->function->log, "max(x, x) with a clamp => a clamp on x's instruction");
    producer->fields.clamp = true;
    replace_by_producer(folder, max, source, producer);
}

static unsigned omod_of_factor(const Folder *folder, MirOperand factor, IsaType type) {
    static const uint32_t factors[][3] = {[TYPE_F16] = {0x4000, 0x4400, 0x3800},
                                          [TYPE_BF16] = {0x4000, 0x4080, 0x3f00},
                                          [TYPE_F32] = {0x40000000, 0x40800000, 0x3f000000},
                                          [TYPE_F64] = {0x40000000, 0x40100000, 0x3fe00000}};
    if (!mir_is_const(factor))
        factor = through_move(folder, factor);
    if (factor.kind != (type == TYPE_F64 ? MIR_CONST_HIGH : MIR_CONST) ||
        (factor.modifiers & (MOD_NEG | MOD_ABS | MOD_HIGH)))
        return OMOD_NONE;
    for (unsigned omod = OMOD_MUL2; omod <= OMOD_DIV2; omod++)
        if ((isa_type_is_16_bit(type) ? (uint16_t)factor.value : factor.value) ==
            factors[type][omod - OMOD_MUL2])
            return omod;
    return OMOD_NONE;
}

// omod drops the sign of zero and flushes denormals, and IEEE mode turns it off. Which mode governs
// bfloat is in doubt, so both must flush.
static bool can_use_omod(const MirFunction *function, const MirInst *scale, IsaType type) {
    bool flushes_f32 = !(function->mode.denormals_f32 & MODE_KEEPS_OUTPUTS);
    bool flushes_others = !(function->mode.denormals_f16_f64 & MODE_KEEPS_OUTPUTS);
    return !function->mode.ieee && (scale->flags & MIR_NO_SIGNED_ZEROS) &&
           !(scale->flags & MIR_MAY_RAISE) && !scale->fields.omod &&
           (flushes_f32 || (type != TYPE_F32 && type != TYPE_BF16)) &&
           (flushes_others || type == TYPE_F32);
}

static void fold_omod(Folder *folder, MirInst *scale, IsaType type, bool is_sum) {
    if (!can_use_omod(folder->function, scale, type))
        return;
    const MirOperand *sources = mir_srcs(scale);
    unsigned usual = type == TYPE_BF16 ? MOD_OP_SEL_HI : 0,
             side = !is_sum && omod_of_factor(folder, sources[0], type);
    unsigned omod = is_sum ? OMOD_MUL2 : omod_of_factor(folder, sources[!side], type);
    MirOperand source = sources[side], factor = sources[!side];
    if (!omod || !same_plain_register(source, sources[is_sum ? 1 : side], usual))
        return;
    MirInst *producer = sole_producer(folder, source, is_sum ? 2 : 1, type);
    if (!producer || !mir_is(producer, ISA_HAS_OMOD) || producer->fields.omod ||
        producer->fields.clamp || (scale->fields.clamp && !mir_is(producer, ISA_HAS_CLAMP)))
        return;
    log_rule(folder->function->log, "x times 0.5, 2 or 4 => omod on x's instruction");
    producer->fields.omod = (uint8_t)omod;
    producer->fields.clamp = scale->fields.clamp;
    replace_by_producer(folder, scale, source, producer);
    if (is_move(def_of(folder, factor)) && !folder->units[factor.value].uses)
        remove_inst(folder, def_of(folder, factor));
}

static void fold_modifiers(Folder *folder, MirInst *inst) {
    IsaType type = isa_table[inst->opcode].defs[0];
    switch (inst->opcode) {
    case V_MAX_F16:
    case V_MAX_F32:
    case V_MAX_F64:
    case V_MAX_NUM_F64:
    case V_PK_MAX_F16:
        if (inst->fields.clamp)
            fold_clamp(folder, inst);
        break;
    case V_MUL_F16:
    case V_MUL_F32:
    case V_MUL_F64: fold_omod(folder, inst, type, false); break;
    case V_ADD_F16:
    case V_ADD_F32:
    case V_ADD_F64: fold_omod(folder, inst, type, true); break;
    case V_PK_MUL_BF16:
    case V_PK_ADD_BF16:
        if (unit_flags(folder, mir_defs(inst)[0]) & UNIT_HALF)
            fold_omod(folder, inst, TYPE_BF16, inst->opcode == V_PK_ADD_BF16);
        break;
    default: break;
    }
}

static void fold_inst(Folder *folder, MirInst *inst) {
    // div_scale's sources must stay alike, and the others here are tied to registers.
    bool takes_any_source = mir_is_valu(inst) && inst->form <= FORM_E64 &&
                            !mir_is(inst, ISA_CROSS_LANE | ISA_SCALAR_RESULT) &&
                            inst->opcode != V_DIV_SCALE_F32 && inst->opcode != V_DIV_SCALE_F64;
    unsigned foldable =
        takes_any_source ? isa_source_count(inst->opcode) - mir_is(inst, ISA_TIED) : 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand *source = &mir_srcs(inst)[i];
        if (source->kind != MIR_VIRTUAL)
            continue;
        if (folder->units[source->value].replacement)
            source->value = folder->units[source->value].replacement - 1;
        if (i < foldable && is_move(folder->units[source->value].def))
            fold_source(folder, inst, i);
    }
    if (takes_any_source)
        fold_modifiers(folder, inst);
    MirOperand def = inst->def_count ? mir_defs(inst)[0] : (MirOperand){0};
    if (def.kind == MIR_VIRTUAL && !(unit_flags(folder, def) & UNIT_VARIABLE)) {
        folder->units[def.value].def = inst;
        folder->units[def.value].block = folder->block;
    }
}

void machine_fold_operands(MirFunction *function, Arena *scratch) {
    Folder folder = {function, NEW_ARRAY(scratch, Unit, function->units.count)};
    FOR_EACH (MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, inst, block->insts) {
            for (uint32_t i = 0; i < (*inst)->src_count; i++)
                count_uses(&folder, mir_srcs(*inst)[i], 1);
        }
    }
    for (; folder.block < function->blocks.count; folder.block++) {
        FOR_EACH (MirInst *, inst, function->blocks.items[folder.block].insts) {
            fold_inst(&folder, *inst);
        }
    }
    for (uint32_t block = 0; folder.has_removed && block < function->blocks.count; block++) {
        MirInstVector *insts = &function->blocks.items[block].insts;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < insts->count; i++)
            if (insts->items[i]->opcode != REMOVED)
                insts->items[kept++] = insts->items[i];
        insts->count = kept;
    }
}
