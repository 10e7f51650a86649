// How many registers are live at each instruction of final code. It follows the wave's branches,
// and takes a write for a write of all lanes. Nothing but listings depends on it.
#include "driver/output/listing.h"

typedef struct Registers {
    uint64_t words[REG_COUNT / 64];
} Registers;

static void mark(Registers *live, MirOperand operand, bool is_live) {
    if (operand.kind != MIR_PHYSICAL)
        return;
    for (uint32_t reg = operand.value; reg < operand.value + operand.size; reg++)
        if (reg < REG_TTMP0 || reg >= REG_VGPR0)
            (is_live ? bitset_add : bitset_remove)(live->words, reg);
}

static void add_all(Registers *live, const Registers *more) {
    for (unsigned word = 0; word < COUNT_OF(live->words); word++)
        live->words[word] |= more->words[word];
}

static Pressure count(const Registers *live) {
    Pressure pressure = {0};
    for (unsigned word = 0; word < COUNT_OF(live->words); word++)
        pressure.live[mir_physical(64 * word, 1).bank] += population(live->words[word]);
    return pressure;
}

// Both halves of a VOPD pair read before either writes, so the second's sources wait for the first.
static void step_back(Registers *live, MirInst *const *place) {
    const MirInst *inst = *place;
    for (uint32_t i = 0; i < inst->def_count; i++)
        mark(live, mir_defs(inst)[i], false);
    if (inst->form == FORM_DUAL_Y)
        return;
    for (unsigned half = 0; half <= (inst->form == FORM_DUAL_X); half++)
        for (uint32_t i = 0; i < place[half]->src_count; i++)
            mark(live, mir_srcs(place[half])[i], true);
    if (mir_is(inst, ISA_READS_VCC))
        mark(live, mir_physical(REG_VCC, 1), true);
}

// `entries` has what is live into each block, and nothing for the place after the last.
static Registers walk_block(const MirBlock *block, uint32_t number, const Registers *entries,
                            Pressure *pressure) {
    Registers live = entries[number + 1];
    for (uint32_t i = block->insts.count; i--;) {
        const MirInst *inst = block->insts.items[i];
        if (inst->opcode == S_BRANCH || inst->opcode == S_ENDPGM || inst->opcode == S_SETPC_B64)
            live = (Registers){0};
        if (mir_is(inst, ISA_BRANCH))
            add_all(&live, &entries[inst->fields.control]);
        step_back(&live, &block->insts.items[i]);
        pressure[i] = count(&live);
    }
    return live;
}

Pressure *count_live_registers(const MirFunction *code) {
    size_t total = 0;
    FOR_EACH (const MirBlock, block, code->blocks)
        total += block->insts.count;
    Pressure *pressure = NEW_UNSET(code->arena, Pressure, total);
    Registers *entries = NEW_ARRAY(code->arena, Registers, code->blocks.count + 1);
    for (bool changed = true; changed;) {
        changed = false;
        size_t start = total;
        for (uint32_t number = code->blocks.count; number--;) {
            const MirBlock *block = &code->blocks.items[number];
            start -= block->insts.count;
            Registers live = walk_block(block, number, entries, pressure + start);
            changed |= memcmp(&live, &entries[number], sizeof live) != 0;
            entries[number] = live;
        }
    }
    return pressure;
}
