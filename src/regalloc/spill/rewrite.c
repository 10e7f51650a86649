// Gives each web a register of its own, and turns the transfers of dwords into instructions.
#include "mir/insertions.h"
#include "regalloc/spill/spiller.h"

#include <stdlib.h>

// The new tuple starts where its operands keep the alignment that they had in the old one.
static void rename_web(const Spiller *spiller, Web *web) {
    MirFunction *function = spiller->function;
    MirUnit old = function->units.items[web->first];
    while (function->units.items[web->first].offset %
           mir_alignment(function->target, old.bank, web->end - web->first))
        web->first--;
    MirOperand tuple = mir_new_register(function, old.bank, web->end - web->first);
    unsigned kept = tuple.size == old.size ? old.flags & ~UNIT_VARIABLE : 0;
    for (unsigned i = 0; i < tuple.size; i++)
        function->units.items[tuple.value + i].flags =
            (uint8_t)(kept | (web->has_many_writes ? UNIT_VARIABLE : 0));
    web->renamed = tuple.value + 1;
}

static Web *root_of(const Spiller *spiller, uint32_t web) {
    return &spiller->webs.items[root_of_web(spiller, web)];
}

static uint32_t renamed_unit(const Spiller *spiller, uint32_t web, uint32_t unit) {
    Web *root = root_of(spiller, web);
    if (!root->renamed)
        rename_web(spiller, root);
    return root->renamed - 1 + unit - root->first;
}

static int compare_units(const void *left, const void *right) {
    const Transfer *a = left, *b = right;
    return a->unit < b->unit ? -1 : a->unit > b->unit;
}

// Drops those that came to nothing. Stores, or reloads, that stand together are sorted by unit.
static uint32_t tidy_transfers(const Spiller *spiller, Transfer *transfers, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (transfers[i].kind != TRANSFER_CANCELLED && root_of(spiller, transfers[i].web)->is_read)
            transfers[kept++] = transfers[i];
    for (uint32_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept && transfers[end].before == transfers[first].before &&
               transfers[end].kind == transfers[first].kind)
            end++;
        if (end - first > 1)
            qsort(transfers + first, end - first, sizeof *transfers, compare_units);
    }
    return kept;
}

static bool continues(const Spiller *spiller, Transfer transfer, Transfer next) {
    return next.before == transfer.before && next.kind == transfer.kind &&
           next.unit == transfer.unit + 1 && !spiller->units[next.unit].constant &&
           !spiller->units[transfer.unit].constant &&
           root_of(spiller, next.web) == root_of(spiller, transfer.web);
}

static MirInst *make_transfer(const Spiller *spiller, Transfer first, unsigned size) {
    MirOperand operand = {renamed_unit(spiller, first.web, first.unit), MIR_VIRTUAL, (uint8_t)size,
                          0, (uint8_t)spiller->goal.bank};
    const MirInst *constant = spiller->units[first.unit].constant;
    if (constant) {
        MirOperand word = {0};
        if (constant->src_count)
            word = mir_const(
                mir_const_word(mir_srcs(constant)[0], first.unit - mir_defs(constant)[0].value));
        return mir_create_copy(spiller->function, operand, word, constant->location);
    }
    bool is_store = first.kind == TRANSFER_STORE;
    MirInst *inst =
        mir_create(spiller->function, is_store ? MIR_SPILL : MIR_RELOAD, !is_store, is_store);
    inst->location = spiller->function->location;
    inst->operands[0] = operand;
    return inst;
}

static void insert_transfers(const Spiller *spiller, uint32_t index, Insertions *insertions,
                             SpillInsts *made) {
    MirBlock *block = &spiller->function->blocks.items[index];
    Transfer *transfers = spiller->blocks[index].transfers.items;
    uint32_t count = tidy_transfers(spiller, transfers, spiller->blocks[index].transfers.count);
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && continues(spiller, transfers[end - 1], transfers[end]))
            end++;
        MirInst *inst = make_transfer(spiller, transfers[first], end - first);
        PUSH(spiller->scratch, *insertions, (Insertion){transfers[first].before, inst});
        if (inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD)
            PUSH(spiller->scratch, *made,
                 (SpillInst){inst, transfers[first].unit,
                             start_of(spiller, index) + transfers[first].before,
                             block_frequency(block)});
    }
    apply_insertions(spiller->function, block, insertions);
}

// A constant that is made again for each of its readers is not needed where it was.
static bool remove_if_unread(const Spiller *spiller, Occurrence occurrence) {
    MirInst *constant = (MirInst *)spiller->units[occurrence.operand->value].constant;
    if (!constant || constant->opcode != MIR_COPY || occurrence.operand != mir_defs(constant) ||
        root_of(spiller, occurrence.web)->is_read)
        return false;
    constant->opcode = MIR_REMOVED;
    return true;
}

SpillInsts rewrite_spilled_code(Spiller *spiller) {
    Insertions insertions = {0};
    SpillInsts made = {0};
    for (uint32_t block = 0; block < spiller->function->blocks.count; block++)
        insert_transfers(spiller, block, &insertions, &made);
    bool has_removed = false;
    FOR_EACH (const Occurrence, occurrence, spiller->occurrences) {
        MirOperand *operand = occurrence->operand;
        if (remove_if_unread(spiller, *occurrence))
            has_removed = true;
        else
            operand->value = renamed_unit(spiller, occurrence->web, operand->value);
    }
    if (has_removed)
        mir_drop_removed(spiller->function);
    return made;
}
