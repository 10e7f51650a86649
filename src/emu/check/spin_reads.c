// An atomic load of LDS is a plain instruction, so only the code round it shows that it is one. As
// in Jannesari and Tichy's detection of spinning reads, a load is taken for atomic if a short loop
// repeats it, at the same address and with no other access of memory.
#include "emu/check/spin_reads.h"

enum { MOST_VISITS = 128 }; // instructions, over all the paths of one search

// A place that a path from the load has reached.
typedef struct Point {
    uint32_t offset;
    bool has_new_address; // the load's address register has changed on the way
} Point;

static bool is_like(const IsaInst *inst, const IsaInst *load) {
    return inst->opcode == load->opcode && inst->fields.immediate == load->fields.immediate;
}

static bool ends_search(const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    bool moves_data = (info->flags & (ISA_LOADS | ISA_STORES)) && info->srcs[0];
    return moves_data || inst->opcode == S_BARRIER || inst->opcode == S_BARRIER_WAIT ||
           inst->opcode == S_ENDPGM || inst->opcode == S_SETPC_B64 || inst->opcode == S_SWAPPC_B64;
}

// Compilers load into the address's own register, and put a constant address back each turn.
static bool has_new_address_after(const IsaInst *inst, const IsaOperand *address, bool before) {
    const IsaOperand *result = inst->defs;
    if (result->kind != ISA_REGISTER || result->reg >= address->reg + address->size ||
        address->reg >= result->reg + result->size)
        return before;
    return inst->opcode != V_MOV_B32 || inst->srcs[0].kind != ISA_CONSTANT;
}

// Searches the paths from a load, breadth first, for the next load like it. Returns whether that is
// the same one at the same address. `*other` gets the offset of a different one, if there is any.
static bool repeats(const Machine *machine, uint32_t start, uint32_t *other) {
    IsaInst load[2], inst[2];
    unsigned size = emu_decode_at(machine, start, load);
    if (!size)
        return false;
    Point queue[1 + 2 * MOST_VISITS];
    queue[0] = (Point){start + size, has_new_address_after(load, load->srcs, false)};
    for (unsigned next = 0, count = 1; next < MIN(count, MOST_VISITS); next++) {
        Point at = queue[next];
        if (at.offset == start && !at.has_new_address)
            return true;
        size = emu_decode_at(machine, at.offset, inst);
        if (size && at.offset != start && is_like(inst, load))
            *other = at.offset;
        if (!size || ends_search(inst))
            continue;
        for (unsigned half = 0; half < (inst->form == FORM_DUAL_X ? 2 : 1); half++)
            at.has_new_address = has_new_address_after(&inst[half], load->srcs, at.has_new_address);
        at.offset += size;
        if (inst->opcode != S_BRANCH)
            queue[count++] = at;
        if (isa_table[inst->opcode].flags & ISA_BRANCH)
            queue[count++] = (Point){at.offset + 4 * (uint32_t)(int16_t)inst->fields.immediate,
                                     at.has_new_address};
    }
    return false;
}

bool emu_is_spin_read(const Machine *machine, uint32_t offset) {
    uint32_t other = offset;
    return repeats(machine, offset, &other) || (other != offset && repeats(machine, other, &other));
}
