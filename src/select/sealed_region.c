// Registers are assigned by a linear scan over the region's straight code, a dword at a time.
#include "select/sealed_region.h"

#include "isa/table/operands.h"

// The SGPRs that it takes: those that a callee need not save, less the stack's resource.
enum { FIRST_SGPR = 4, END_SGPR = 30 };

// What a region knows of a unit. The table outlasts the region, so that none pays for all of it.
typedef struct SealedUnit {
    uint32_t region;   // that the rest is about
    uint32_t last_use; // the position of its last read or write, from 1 on
    uint16_t reg;      // plus one
    bool is_known;     // it has been written, or brought in
} SealedUnit;

typedef struct Sealer {
    Selector *selector;
    const SealedRegion *region;
    uint32_t
        free_from[REG_HIGH_VGPR0]; // the position from which each register may be written again
    uint64_t written[REG_HIGH_VGPR0 / 64];
    VECTOR(MirOperand) inputs;
    Buffer text;
} Sealer;

SealedRegion start_sealed_region(Selector *selector) {
    selector->scc = 0;
    selector->calls++;
    return (SealedRegion){selector->insts.count};
}

static _Noreturn void refuse_region(const Sealer *sealer, const char *why) {
    diag_fail(sealer->selector->scratch->diag, sealer->selector->location,
              "whole-wave mode is not supported here: %s", why);
}

// No two regions have the same count of calls.
static SealedUnit *unit_at(const Sealer *sealer, uint32_t number) {
    Selector *selector = sealer->selector;
    while (selector->sealed_units.count <= number)
        PUSH(selector->scratch, selector->sealed_units, (SealedUnit){0});
    SealedUnit *unit = &selector->sealed_units.items[number];
    if (unit->region != selector->calls)
        *unit = (SealedUnit){selector->calls};
    return unit;
}

static bool are_free(const Sealer *sealer, unsigned first, unsigned count, uint32_t position) {
    for (unsigned i = 0; i < count; i++)
        if (sealer->free_from[first + i] > position)
            return false;
    return true;
}

static MirOperand take_registers(Sealer *sealer, MirBank bank, unsigned size, uint32_t from,
                                 uint32_t to) {
    const MirFunction *function = sealer->selector->mir;
    if (bank == BANK_AGPR)
        refuse_region(sealer, "it needs an AGPR");
    unsigned first = bank == BANK_SGPR ? FIRST_SGPR : REG_VGPR0;
    unsigned end = bank == BANK_SGPR ? MIN(END_SGPR, function->limit[bank])
                                     : REG_VGPR0 + function->limit[bank];
    while (first + size <= end && !are_free(sealer, first, size, from))
        first += mir_alignment(function->target, bank, size);
    if (first + size > end)
        refuse_region(sealer, "it needs too many registers at once");
    for (unsigned i = 0; i < size; i++) {
        sealer->free_from[first + i] = to + 1;
        bitset_add(sealer->written, first + i);
    }
    return mir_physical(first, size);
}

// Gives all of an operand's tuple registers, from `position` until its last use.
static void assign_tuple(Sealer *sealer, MirOperand operand, uint32_t position) {
    MirUnit unit = sealer->selector->mir->units.items[operand.value];
    uint32_t start = operand.value - unit.offset, last = position;
    for (unsigned i = 0; i < unit.size; i++)
        last = MAX(last, unit_at(sealer, start + i)->last_use);
    MirOperand registers = take_registers(sealer, unit.bank, unit.size, position, last);
    for (unsigned i = 0; i < unit.size; i++)
        unit_at(sealer, start + i)->reg = (uint16_t)(registers.value + i + 1);
}

static MirOperand physical(const Sealer *sealer, MirOperand operand) {
    if (operand.kind == MIR_VIRTUAL) {
        operand.value = unit_at(sealer, operand.value)->reg - 1u;
        operand.kind = MIR_PHYSICAL;
    }
    return operand;
}

static void print_inst(Sealer *sealer, const MirInst *inst) {
    IsaInst real;
    mir_to_isa(inst, &real);
    isa_fill_implied_sources(&real);
    isa_print(&sealer->text, sealer->selector->target, &real, (String){0});
    buffer_char(&sealer->text, '\n');
}

static void print_copy(Sealer *sealer, MirOperand to, MirOperand from) {
    IsaOpcode opcode = to.bank == BANK_VGPR         ? V_MOV_B32
                       : mir_is_physical_vgpr(from) ? V_READFIRSTLANE_B32
                                                    : S_MOV_B32;
    MirInst *move = mir_create(sealer->selector->mir, opcode, 1, 1);
    for (unsigned i = 0; i < to.size; i++) {
        mir_defs(move)[0] = mir_part(to, i, 1);
        mir_srcs(move)[0] =
            mir_is_const(from) ? mir_const(mir_const_word(from, i)) : mir_part(from, i, 1);
        print_inst(sealer, move);
    }
}

static bool is_per_lane(const Sealer *sealer, MirOperand input) {
    FOR_EACH (const uint32_t, unit, sealer->region->per_lane_inputs)
        if (*unit == input.value)
            return true;
    return false;
}

// Emits the copy that brings a dword to its register. A uniform VGPR's comes through an SGPR, and
// `broadcasts` gets the move from there.
static void bring_in(Sealer *sealer, MirOperand dword, MirInstVector *broadcasts) {
    Selector *selector = sealer->selector;
    MirOperand place = physical(sealer, dword);
    if (dword.bank == BANK_VGPR && !is_per_lane(sealer, dword)) {
        MirOperand scalar = take_registers(sealer, BANK_SGPR, 1, 0, 1);
        PUSH(selector->scratch, *broadcasts,
             mir_create_copy(selector->mir, place, scalar, selector->location));
        place = scalar;
    }
    emit_copy(selector, place, from_operand(dword));
    PUSH(selector->scratch, sealer->inputs, place);
}

static MirInstVector bring_in_inputs(Sealer *sealer, MirInstVector body) {
    MirInstVector broadcasts = {0};
    FOR_EACH (MirInst *, item, body) {
        const MirInst *inst = *item;
        for (uint32_t i = inst->def_count + inst->src_count; i-- > 0;) {
            MirOperand operand = inst->operands[i];
            for (unsigned part = 0; operand.kind == MIR_VIRTUAL && part < operand.size; part++) {
                bool is_input =
                    i >= inst->def_count && !unit_at(sealer, operand.value + part)->is_known;
                unit_at(sealer, operand.value + part)->is_known = true;
                if (is_input && !unit_at(sealer, operand.value)->reg)
                    assign_tuple(sealer, operand, 0);
                if (is_input)
                    bring_in(sealer, mir_part(operand, part, 1), &broadcasts);
            }
        }
    }
    return broadcasts;
}

// No result shares a register with a source, so a tied one is copied first.
static void seal_inst(Sealer *sealer, MirInst *inst, uint32_t position) {
    for (const MirOperand *def = mir_defs(inst); def < mir_srcs(inst); def++) {
        if (def->kind == MIR_VIRTUAL && !unit_at(sealer, def->value)->reg)
            assign_tuple(sealer, *def, position);
        else if (def->kind == MIR_PHYSICAL && def->value <= REG_M0)
            mir_add_registers(sealer->written, def, 1);
    }
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        inst->operands[i] = physical(sealer, inst->operands[i]);
    if (inst->opcode == MIR_COPY) {
        print_copy(sealer, mir_defs(inst)[0], mir_srcs(inst)[0]);
    } else if (!mir_is_pseudo(inst)) {
        for (unsigned i = 0; i < inst->def_count; i++)
            if (mir_tied_source(inst, i))
                print_copy(sealer, mir_defs(inst)[i], *mir_tied_source(inst, i));
        if ((isa_table[inst->opcode].flags & ISA_MATRIX) && mir_tied_source(inst, 0))
            *mir_tied_source(inst, 0) = mir_defs(inst)[0];
        print_inst(sealer, inst);
    } else if (inst->opcode != MIR_IMPLICIT_DEF) {
        refuse_region(sealer, "it takes an address");
    }
}

static void emit_statement(Sealer *sealer) {
    Selector *selector = sealer->selector;
    VECTOR(MirOperand) clobbers = {0};
    for (unsigned reg = 0; reg < REG_HIGH_VGPR0; reg++)
        if (bitset_has(sealer->written, reg))
            PUSH(selector->scratch, clobbers, mir_physical(reg, 1));
    if (clobbers.count > UINT8_MAX)
        refuse_region(sealer, "it needs too many registers at once");
    MirInst *statement = emit_inst(selector, MIR_INLINE_ASM, clobbers.count, sealer->inputs.count);
    memcpy(mir_defs(statement), clobbers.items, clobbers.count * sizeof *clobbers.items);
    for (uint32_t i = 0; i < sealer->inputs.count; i++)
        mir_srcs(statement)[i] = sealer->inputs.items[i];
    statement->flags |= MIR_VOLATILE;
    statement->fields.control = selector->mir->asms.count;
    PUSH(selector->mir->arena, selector->mir->asms,
         (MirAsm){buffer_contents(&sealer->text), 0, sealer->inputs.count});
}

MirOperand finish_sealed_region(Selector *selector, const SealedRegion *region, MirOperand result) {
    uint32_t count = selector->insts.count - region->first;
    MirInstVector body = {arena_copy(selector->scratch, selector->insts.items + region->first,
                                     count * sizeof(MirInst *)),
                          count, count};
    selector->insts.count = region->first;
    selector->flags = 0;
    selector->scc = 0;
    selector->calls++;
    Sealer sealer = {selector, region, .text.arena = selector->mir->arena};
    for (uint32_t at = 0; at < count; at++)
        for (uint32_t i = 0; i < body.items[at]->def_count + body.items[at]->src_count; i++)
            if (body.items[at]->operands[i].kind == MIR_VIRTUAL)
                unit_at(&sealer, body.items[at]->operands[i].value)->last_use = at + 1;
    unit_at(&sealer, result.value)->last_use = count + 1;
    MirInstVector broadcasts = bring_in_inputs(&sealer, body);
    seal_inst(&sealer, body.items[0], 1);
    FOR_EACH (MirInst *, move, broadcasts)
        seal_inst(&sealer, *move, 1);
    for (uint32_t at = 1; at < count; at++)
        seal_inst(&sealer, body.items[at], at + 1);
    emit_statement(&sealer);
    MirOperand copy = mir_new_register(selector->mir, result.bank, result.size);
    emit_copy(selector, copy, from_operand(physical(&sealer, result)));
    return copy;
}
