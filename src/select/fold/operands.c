// Folds copies and constants into the vector instructions that read them, and clamps and output
// modifiers into the instructions that they follow. Needs virtual registers and no dead code.
#include "base/bits.h"
#include "select/fold/folder.h"
#include "select/fold/modifiers.h"
#include "select/fold/passes.h"

static unsigned unit_flags(const Folder *folder, MirOperand operand) {
    return operand.kind == MIR_VIRTUAL ? folder->function->units.items[operand.value].flags : 0;
}

// Needs its def to be known.
static bool is_made_in_block(const Folder *folder, MirOperand operand) {
    return folder->units[operand.value].stretch >= folder->first_stretch;
}

void remove_inst(Folder *folder, MirInst *inst) {
    for (uint32_t i = 0; i < inst->src_count; i++)
        count_uses(folder->uses, mir_srcs(inst)[i], -1);
    inst->opcode = MIR_REMOVED;
    folder->has_removed = true;
}

static bool is_move(const MirInst *inst) {
    return inst &&
           (inst->opcode == MIR_COPY ||
            ((inst->opcode == S_MOV_B32 || inst->opcode == V_MOV_B32) && inst->form <= FORM_E64));
}

// A scalar register may have changed by the time lanes that left a loop read its copy, so that
// stays within a block.
MirOperand through_move(const Folder *folder, MirOperand source) {
    const MirInst *move = def_of(folder, source);
    if (!is_move(move) || source.size != 1)
        return (MirOperand){0};
    MirOperand from = mir_srcs(move)[0];
    bool is_half = unit_flags(folder, source) & UNIT_HALF,
         names_half = from.names_low || (from.modifiers & MOD_HIGH);
    if (from.kind == MIR_VIRTUAL) {
        if ((unit_flags(folder, from) & UNIT_VARIABLE) || from.bank == BANK_AGPR ||
            (from.bank == BANK_SGPR && !is_made_in_block(folder, source)) ||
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
        return (operand.modifiers & MOD_LITERAL) ||
               !isa_is_inline_constant(folder->function->target, type,
                                       mir_constant_bits(operand, type));
    return mir_is_register(operand) && operand.bank == BANK_SGPR;
}

static bool fits(const Folder *folder, const MirInst *inst, unsigned index, MirOperand operand) {
    const Target *target = folder->function->target;
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->srcs[index] == TYPE_MASK)
        return false;
    if (mir_is_register(operand) && operand.bank == BANK_VGPR)
        return true;
    // Only VGPRs have halves, and a packed constant is not the same inline as in a register.
    if ((operand.modifiers & MOD_HIGH) || (mir_is_const(operand) && info->format == FORMAT_VOP3P) ||
        info->srcs[index] == TYPE_V2F32 || (info->format < FORMAT_VOP3 && inst->form != FORM_E64))
        return false;
    if (mir_is_const(operand) &&
        isa_inline_is_unsafe(inst->opcode, info->srcs[index],
                             mir_constant_bits(operand, info->srcs[index])))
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
    count_uses(folder->uses, best, 1);
    count_uses(folder->uses, old, -1);
    for (MirInst *move = def_of(folder, old); is_move(move) && !folder->uses[old.value] &&
                                              folder->function->units.items[old.value].size == 1;
         move = def_of(folder, old)) {
        old = mir_srcs(move)[0];
        remove_inst(folder, move);
    }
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
    if (!def || folder->uses[source.value] != uses ||
        folder->uses[source.value + source.size - 1] != uses)
        return NULL;
    if (def->opcode == MIR_COPY)
        return mir_srcs(def)[0].names_low || mir_srcs(def)[0].modifiers
                   ? NULL
                   : sole_producer(folder, mir_srcs(def)[0], 1, type);
    // The half of a wider result is not that result.
    if (!mir_is_valu(def) || (def->flags & MIR_MAY_RAISE) || result_type(def) != type ||
        (uses > 1 && isa_table[def->opcode].defs[0] != type) ||
        (mir_format(def) < FORMAT_VOP3 && def->form != FORM_E64) || def->form > FORM_E64 ||
        (mir_tied_source(def, 0) && def->src_count > isa_source_count(def->opcode)))
        return NULL;
    return def;
}

static void replace_by_producer(Folder *folder, MirInst *inst, MirOperand source,
                                const MirInst *producer) {
    MirOperand from = mir_defs(inst)[0], to = mir_defs(producer)[0];
    if (from.kind != MIR_VIRTUAL || folder->function->units.items[from.value].size != from.size ||
        (unit_flags(folder, from) & UNIT_VARIABLE)) {
        count_uses(folder->uses, source, 1 - (int)folder->uses[source.value]);
        *inst = (MirInst){
            .opcode = MIR_COPY, .src_count = 1, .def_count = 1, .location = inst->location};
        mir_srcs(inst)[0] = mir_part(source, 0, source.size);
        return;
    }
    remove_inst(folder, inst);
    for (unsigned i = 0; i < from.size; i++) {
        folder->states[from.value + i] |= DEF_IS_REPLACED;
        folder->units[from.value + i].replacement = to.value + i;
        folder->uses[to.value + i] += folder->uses[from.value + i];
    }
}

static bool can_take(const MirInst *producer, unsigned omod, bool clamp) {
    return (!clamp || mir_is(producer, ISA_HAS_CLAMP)) &&
           (!omod ||
            (mir_is(producer, ISA_HAS_OMOD) && !producer->fields.omod && !producer->fields.clamp));
}

// modifiers.rules says when the value is the same.
static void fold_modifiers(Folder *folder, MirInst *inst) {
    MirOperand sources[2] = {mir_srcs(inst)[0], mir_srcs(inst)[1]};
    for (unsigned i = 0; i < 2; i++) {
        MirOperand moved = through_move(folder, sources[i]);
        sources[i] = mir_is_const(moved) ? moved : sources[i];
    }
    Modification found = match_modifier(folder->function, inst, sources);
    if (!found.rule ||
        (found.type == TYPE_BF16 && !(unit_flags(folder, mir_defs(inst)[0]) & UNIT_HALF)))
        return;
    MirOperand source = sources[found.source], other = mir_srcs(inst)[!found.source];
    MirInst *producer = sole_producer(folder, source, found.uses, found.type);
    if (!producer || !can_take(producer, found.omod, inst->fields.clamp))
        return;
    log_rule(folder->function->log, found.rule);
    if (found.omod)
        producer->fields.omod = found.omod;
    producer->fields.clamp = inst->fields.clamp;
    replace_by_producer(folder, inst, source, producer);
    if (found.uses == 1 && is_move(def_of(folder, other)) && !folder->uses[other.value])
        remove_inst(folder, def_of(folder, other));
}

// A copy of a dword that was itself copied into a tuple reads the original.
static void skip_copy(Folder *folder, MirInst *copy) {
    MirOperand *source = mir_srcs(copy), old = *source;
    MirInst *earlier = def_of(folder, old);
    if (!earlier || earlier->opcode != MIR_COPY || old.bank != BANK_VGPR ||
        folder->uses[old.value] != 1 || folder->units[old.value].stretch != folder->stretch ||
        folder->function->units.items[old.value].size == 1)
        return;
    MirOperand original = through_move(folder, old);
    if (original.kind != MIR_VIRTUAL || original.bank != BANK_VGPR || original.modifiers)
        return;
    *source = original;
    count_uses(folder->uses, original, 1);
    count_uses(folder->uses, old, -1);
    remove_inst(folder, earlier);
}

// A value that is read only to go into a tuple is made there.
static bool fold_into_tuple(Folder *folder, MirInst *copy) {
    MirOperand to = mir_defs(copy)[0], from = mir_srcs(copy)[0];
    MirInst *producer = def_of(folder, from);
    if (!producer || to.kind != MIR_VIRTUAL || to.bank != from.bank || from.modifiers ||
        (mir_is_pseudo(producer) && producer->opcode != MIR_COPY) ||
        producer->def_count > 1 + (mir_tied_source(producer, 0) == NULL) ||
        !is_made_in_block(folder, from))
        return false;
    MirUnit part = folder->function->units.items[to.value],
            whole = folder->function->units.items[from.value];
    if (part.size == to.size || whole.size != from.size || part.flags || whole.flags ||
        part.offset % mir_alignment(folder->function->target, to.bank, to.size))
        return false;
    for (unsigned i = 0; i < from.size; i++)
        if (folder->uses[from.value + i] != 1)
            return false;
    mir_defs(producer)[0].value = to.value;
    remove_inst(folder, copy);
    return true;
}

static void follow_replacement(const Folder *folder, MirOperand *source) {
    if (source->kind == MIR_VIRTUAL && folder->states[source->value] & DEF_IS_REPLACED)
        source->value = folder->units[source->value].replacement;
}

// The UnitStates of all its sources together.
static unsigned source_states(const Folder *folder, const MirInst *inst) {
    unsigned states = 0;
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (mir_srcs(inst)[i].kind == MIR_VIRTUAL)
            states |= folder->states[mir_srcs(inst)[i].value];
    return states;
}

// div_scale's sources must stay alike, and the others here are tied to registers.
static bool takes_any_source(const MirInst *inst) {
    return mir_is_valu(inst) && inst->form <= FORM_E64 && !mir_is(inst, ISA_CROSS_LANE) &&
           !(isa_table[inst->opcode].traits & (TRAIT_REGISTER_SRC0 | TRAIT_PICKS_PARTS)) &&
           inst->opcode != V_DIV_SCALE_F32 && inst->opcode != V_DIV_SCALE_F64;
}

static void fold_sources(Folder *folder, MirInst *inst) {
    unsigned foldable =
        takes_any_source(inst) ? isa_source_count(inst->opcode) - mir_is(inst, ISA_TIED) : 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand *source = &mir_srcs(inst)[i];
        follow_replacement(folder, source);
        if (i < foldable && source->kind == MIR_VIRTUAL &&
            folder->states[source->value] & DEF_IS_MOVE)
            fold_source(folder, inst, i);
    }
}

static void note_def(Folder *folder, MirInst *inst) {
    const MirOperand *def = mir_defs(inst);
    if (!inst->def_count || def->kind != MIR_VIRTUAL ||
        mir_is_variable(folder->function, def->value))
        return;
    folder->states[def->value] |= DEF_IS_KNOWN | (is_move(inst) ? DEF_IS_MOVE : 0) |
                                  (may_become_form(inst) ? DEF_IS_FORM : 0);
    folder->units[def->value].def = inst;
    folder->units[def->value].stretch = folder->stretch;
}

static MirInst *fold_inst(Folder *folder, MirInst *inst) {
    unsigned states = source_states(folder, inst);
    if (states & (DEF_IS_MOVE | DEF_IS_REPLACED)) {
        fold_sources(folder, inst);
        states = source_states(folder, inst);
    }
    if (inst->opcode == MIR_COPY) {
        skip_copy(folder, inst);
        if (fold_into_tuple(folder, inst))
            return inst;
    }
    if (may_be_modifier(folder->function, inst) && takes_any_source(inst))
        fold_modifiers(folder, inst);
    if ((states & DEF_IS_FORM || inst->opcode == V_PERM_B32) && takes_any_source(inst) &&
        !(inst->flags & MIR_VOLATILE))
        inst = fold_into_form(folder, inst);
    folder->stretch +=
        (inst->flags & MIR_VOLATILE) || inst->opcode == MIR_CALL || mir_is(inst, ISA_SIDE_EFFECTS);
    note_def(folder, inst);
    return inst;
}

static void count_uses_in(uint32_t *uses, MirInstVector insts) {
    FOR_EACH (MirInst *, inst, insts)
        for (uint32_t i = 0; i < (*inst)->src_count; i++)
            count_uses(uses, mir_srcs(*inst)[i], 1);
}

static uint32_t *count_all_uses(const MirFunction *function, Arena *scratch) {
    uint32_t *uses = NEW_ARRAY(scratch, uint32_t, function->units.count);
    FOR_EACH (const MirBlock, block, function->blocks) {
        count_uses_in(uses, block->phis);
        count_uses_in(uses, block->insts);
    }
    return uses;
}

void machine_fold_operands(MirFunction *function, uint32_t *uses, Arena *scratch) {
    if (function->limit[BANK_AGPR] && !target_has(function->target, FEATURE_UNIFIED_AGPRS)) {
        keep_accumulators_in_agprs(function, scratch);
        uses = NULL;
    }
    Folder folder = {function, NEW_ARRAY(scratch, uint8_t, function->units.count),
                     uses ? uses : count_all_uses(function, scratch),
                     NEW_UNSET(scratch, Unit, function->units.count)};
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, inst, block->insts) {
            *inst = fold_inst(&folder, *inst);
        }
        folder.first_stretch = ++folder.stretch;
    }
    if (!folder.has_removed)
        return;
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, phi, block->phis)
            for (uint32_t i = 0; i < (*phi)->src_count; i++)
                follow_replacement(&folder, &mir_srcs(*phi)[i]);
    mir_drop_removed(function);
}
