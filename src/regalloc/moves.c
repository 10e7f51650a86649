// Drops the copies of what a register already holds, and joins moves of neighbouring registers.
// Needs allocated code whose copies are not yet expanded.
#include "base/bits.h"
#include "regalloc/regalloc.h"

enum { TRACKED = REG_COUNT };

// Equal numbers stand for equal bits in every active lane. A constant is its own number.
typedef struct Contents {
    uint64_t numbers[TRACKED];
    uint64_t next;
    uint64_t known[TRACKED / 64]; // the registers whose numbers hold
    bool knows_any;
} Contents;

static void forget_all(Contents *contents) {
    if (contents->knows_any)
        memset(contents->known, 0, sizeof contents->known);
    contents->knows_any = false;
}

static void set_number(Contents *contents, unsigned reg, uint64_t number) {
    contents->numbers[reg] = number;
    bitset_add(contents->known, reg);
    contents->knows_any = true;
}

static uint64_t number_of(Contents *contents, unsigned reg) {
    if (!bitset_has(contents->known, reg))
        set_number(contents, reg, ++contents->next);
    return contents->numbers[reg];
}

static bool is_tracked(MirOperand operand) {
    return operand.kind == MIR_PHYSICAL && operand.value + operand.size <= TRACKED &&
           (operand.bank != BANK_SGPR || operand.value < REG_VCC);
}

// Returns whether it changes anything. A copy to an SGPR from a VGPR takes just one lane's bits.
static bool apply_copy(Contents *contents, MirOperand to, MirOperand from) {
    uint64_t numbers[UINT8_MAX];
    bool changes = false;
    for (unsigned i = 0; i < to.size; i++) {
        numbers[i] = mir_is_const(from) ? mir_const_word(from, i)
                     : is_tracked(from) && from.bank <= to.bank
                         ? number_of(contents, from.value + i)
                         : ++contents->next;
        changes |= numbers[i] != number_of(contents, to.value + i);
    }
    for (unsigned i = 0; i < to.size; i++)
        set_number(contents, to.value + i, numbers[i]);
    return changes;
}

static bool is_needed(Contents *contents, const MirInst *inst) {
    const MirOperand *operands = inst->operands;
    if (inst->opcode == MIR_COPY && is_tracked(operands[0]) && !operands[1].modifiers)
        return (mir_is_const(operands[1]) || operands[0].value != operands[1].value) &&
               apply_copy(contents, operands[0], operands[1]);
    if (!contents->knows_any)
        return true;
    if (inst->opcode == MIR_CALL || (inst->flags & MIR_FROM_ASM))
        forget_all(contents);
    for (unsigned i = 0; i < inst->def_count; i++) {
        if (!(inst->flags & MIR_BLOCK_END) && mir_overlap(operands[i], mir_physical(REG_EXEC, 2)))
            forget_all(contents);
        for (unsigned part = 0; is_tracked(operands[i]) && part < operands[i].size; part++)
            bitset_remove(contents->known, operands[i].value + part);
    }
    if (!(inst->flags & MIR_BLOCK_END) && mir_is(inst, ISA_WRITES_EXEC))
        forget_all(contents);
    return true;
}

// Whether one instruction can do both.
static bool are_neighbours(const MirInst *a, const MirInst *b) {
    MirOperand to = mir_defs(a)[0], from = mir_srcs(a)[0];
    if (b->opcode != MIR_COPY || mir_defs(b)[0].size != 1 || mir_srcs(b)[0].modifiers ||
        (to.value ^ mir_defs(b)[0].value) != 1 || mir_srcs(b)[0].kind != from.kind)
        return false;
    if (from.kind == MIR_CONST)
        return from.value == mir_srcs(b)[0].value && (!from.value || from.value == UINT32_MAX);
    return is_tracked(from) && (from.value ^ mir_srcs(b)[0].value) == 1 &&
           (from.value ^ to.value) % 2 == 0 && from.bank <= to.bank;
}

static bool join(const MirFunction *function, MirInst *earlier, const MirInst *inst) {
    if (earlier->opcode != MIR_COPY || mir_defs(earlier)[0].size != 1 ||
        !is_tracked(mir_defs(earlier)[0]) || mir_srcs(earlier)[0].modifiers ||
        (mir_defs(earlier)[0].bank == BANK_VGPR && !isa_available(function->target, V_MOV_B64)) ||
        !are_neighbours(earlier, inst))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        earlier->operands[i].size = 2;
        earlier->operands[i].value &= earlier->operands[i].kind == MIR_PHYSICAL ? ~1U : ~0U;
    }
    return true;
}

// Whether a block's lanes all come straight from the one before.
static bool follows_on(const MirBlock *block, uint32_t index) {
    return block->wave_preds.count == 1 && block->wave_preds.items[0] + 1 == index &&
           block->lane_preds.count == 1 && block->lane_preds.items[0] + 1 == index;
}

void machine_tidy_moves(MirFunction *function, Arena *scratch) {
    Contents *contents = NEW_UNSET(scratch, Contents, 1);
    contents->knows_any = true;
    forget_all(contents);
    contents->next = UINT32_MAX;
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        MirBlock *block = &function->blocks.items[index];
        uint32_t kept = 0;
        if (!follows_on(block, index))
            forget_all(contents);
        FOR_EACH (MirInst *, inst, block->insts)
            if (is_needed(contents, *inst) &&
                !(kept && (*inst)->opcode == MIR_COPY &&
                  join(function, block->insts.items[kept - 1], *inst)))
                block->insts.items[kept++] = *inst;
        block->insts.count = kept;
    }
}
