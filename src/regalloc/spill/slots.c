// Finds room for what is spilled. The busiest slots become registers of the other vector bank,
// while those last. The others share memory, or lanes, wherever one's life ends before another's
// starts.
#include "mir/insertions.h"
#include "regalloc/spill/spiller.h"
#include "schedule/profile.h"

#include <stdlib.h>

enum { MAX_PROBES = 512, MOST_TRIED_IN_REGISTERS = 2048 };

// For a run of a tuple's dwords that are all spilled.
typedef struct Slot {
    uint32_t unit, size;
    uint32_t start, end; // positions
    uint64_t traffic;    // the dwords that move, by how often
    uint32_t number;     // of its first dword: in memory, or a register's unit
    bool is_in_registers;
} Slot;

typedef VECTOR(Slot) Slots;

static MirBank other_bank(const Spiller *spiller) {
    return spiller->goal.bank == BANK_VGPR ? BANK_AGPR : BANK_VGPR;
}

// `slot_of` gets each spilled unit's slot, plus one.
static Slots find_slots(const Spiller *spiller, SpillInsts transfers, uint32_t *slot_of) {
    const MirUnit *units = spiller->function->units.items;
    FOR_EACH (const SpillInst, transfer, transfers)
        for (unsigned i = 0; i < transfer->inst->operands[0].size; i++)
            slot_of[transfer->unit + i] = NEVER;
    Slots slots = {0};
    FOR_EACH (const SpillInst, transfer, transfers) {
        if (slot_of[transfer->unit] == NEVER) {
            Slot slot = {transfer->unit, .start = transfer->position};
            while (units[slot.unit].offset && slot_of[slot.unit - 1])
                slot.unit--;
            for (uint32_t unit = slot.unit, end = unit - units[unit].offset + units[unit].size;
                 unit < end && slot_of[unit]; unit++, slot.size++) {
                slot_of[unit] = slots.count + 1;
                slot.end = MAX(slot.end, LAST(spiller->liveness->ranges[unit]).end);
            }
            PUSH(spiller->scratch, slots, slot);
        }
        Slot *slot = &slots.items[slot_of[transfer->unit] - 1];
        slot->end = MAX(slot->end, transfer->position + 1);
        slot->traffic += (uint64_t)transfer->frequency * transfer->inst->operands[0].size;
    }
    return slots;
}

static int compare_traffic(const void *left, const void *right) {
    const Slot *a = *(Slot *const *)left, *b = *(Slot *const *)right;
    if (a->traffic * b->size != b->traffic * a->size)
        return a->traffic * b->size > b->traffic * a->size ? -1 : 1;
    return a < b ? -1 : a > b;
}

// Each dword is a tuple of its own, since no instruction moves two.
static void place_in_registers(const Spiller *spiller, Slots slots) {
    MirFunction *function = spiller->function;
    Profile profile =
        pressure_profile(function, spiller->liveness, other_bank(spiller), spiller->scratch);
    Slot **sorted = NEW_UNSET(spiller->scratch, Slot *, slots.count);
    for (uint32_t i = 0; i < slots.count; i++)
        sorted[i] = &slots.items[i];
    qsort(sorted, slots.count, sizeof *sorted, compare_traffic);
    for (uint32_t i = 0; i < MIN(slots.count, MOST_TRIED_IN_REGISTERS); i++) {
        Slot *slot = sorted[i];
        if (profile_exceeds(&profile, slot->start, slot->end - 1,
                            (int32_t)spiller->goal.other_limit - (int32_t)slot->size))
            continue;
        profile_add(&profile, slot->start, slot->end - 1, (int32_t)slot->size);
        slot->is_in_registers = true;
        slot->number = function->units.count;
        for (unsigned part = 0; part < slot->size; part++)
            mir_new_variable(function, other_bank(spiller), 1);
    }
}

// Next fit, in the order that they start. Returns how many dwords they take.
static uint32_t place_in_memory(const Spiller *spiller, Slots slots) {
    IndexVector free_from = {0};
    uint32_t probe = 0;
    FOR_EACH (Slot, slot, slots) {
        if (slot->is_in_registers)
            continue;
        uint32_t run = 0;
        for (unsigned tries = MIN(free_from.count + slot->size, MAX_PROBES);
             free_from.count && tries && run < slot->size; tries--, probe++) {
            if (probe >= free_from.count)
                probe = run = 0;
            run = free_from.items[probe] <= slot->start ? run + 1 : 0;
        }
        slot->number = run == slot->size ? probe - run : free_from.count;
        for (unsigned i = 0; i < slot->size; i++) {
            if (slot->number + i == free_from.count)
                PUSH(spiller->scratch, free_from, 0);
            free_from.items[slot->number + i] = slot->end + 1;
        }
    }
    return free_from.count;
}

// A transfer that is for registers has the unit of the first in `control`, plus one.
static void turn_into_copies(const Spiller *spiller) {
    MirFunction *function = spiller->function;
    Insertions copies = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        for (uint32_t at = 0; at < block->insts.count; at++) {
            MirInst *inst = block->insts.items[at];
            if ((inst->opcode != MIR_SPILL && inst->opcode != MIR_RELOAD) || !inst->fields.control)
                continue;
            for (unsigned i = 0; i < inst->operands[0].size; i++) {
                MirOperand own = mir_part(inst->operands[0], i, 1),
                           other = {inst->fields.control - 1 + i, MIR_VIRTUAL, 1, 0,
                                    other_bank(spiller)};
                MirInst *copy = inst->opcode == MIR_SPILL
                                    ? mir_create_copy(function, other, own, inst->location)
                                    : mir_create_copy(function, own, other, inst->location);
                PUSH(spiller->scratch, copies, (Insertion){at + 1, copy});
            }
            inst->opcode = MIR_REMOVED;
        }
        apply_insertions(function, block, &copies);
    }
    mir_drop_removed(function);
}

uint32_t assign_slots(const Spiller *spiller, SpillInsts transfers) {
    uint32_t *slot_of = NEW_ARRAY(spiller->scratch, uint32_t, spiller->function->units.count);
    Slots slots = find_slots(spiller, transfers, slot_of);
    bool has_registers = spiller->goal.other_limit && slots.count;
    if (has_registers)
        place_in_registers(spiller, slots);
    uint32_t used = place_in_memory(spiller, slots);
    FOR_EACH (const SpillInst, transfer, transfers) {
        const Slot *slot = &slots.items[slot_of[transfer->unit] - 1];
        uint32_t number = slot->number + transfer->unit - slot->unit;
        if (slot->is_in_registers)
            transfer->inst->fields.control = number + 1;
        else
            transfer->inst->fields.immediate = (int32_t)(spiller->goal.first_slot + number);
    }
    if (has_registers)
        turn_into_copies(spiller);
    return spiller->goal.first_slot + used;
}
