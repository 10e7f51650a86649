#include "isa/table/index.h"

#include "isa/codec/layout.h"
#include "isa/table/operands.h"

// The slot that holds the mnemonic, or the empty one where it belongs.
static size_t find_slot(const IsaIndex *index, String mnemonic) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < mnemonic.length; i++)
        hash = (hash ^ (uint8_t)mnemonic.data[i]) * 16777619u;
    for (size_t at = hash % INDEX_SLOTS;; at = (at + 1) % INDEX_SLOTS) {
        IndexSlot slot = index->mnemonics[at];
        char text[MNEMONIC_SIZE];
        if (!slot.row || string_equal(mnemonic, (String){text, isa_mnemonic(slot.generation,
                                                                            slot.row - 1, text)}))
            return at;
    }
}

IsaOpcode isa_index_find(const IsaIndex *index, String mnemonic) {
    unsigned row = index->mnemonics[find_slot(index, mnemonic)].row;
    return row ? row - 1 : ISA_OPCODE_COUNT;
}

static void add_mnemonics(IsaIndex *index, Generation generation) {
    for (unsigned opcode = 0; opcode < ISA_OPCODE_COUNT; opcode++) {
        if (!isa_available(&index->target, opcode) ||
            (generation != index->target.generation && !isa_is_respelt(opcode)))
            continue;
        char text[MNEMONIC_SIZE];
        IndexSlot *slot = &index->mnemonics[find_slot(
            index, (String){text, isa_mnemonic(generation, opcode, text)})];
        if (!slot->row)
            *slot = (IndexSlot){(uint16_t)(opcode + 1), (uint8_t)generation};
    }
}

static void add_numbers(IsaIndex *index, IsaOpcode opcode) {
    const Target *target = &index->target;
    IsaFormat format = isa_table[opcode].format;
    unsigned cell = isa_cell(target, opcode), number = cell & CELL_NUMBER_MASK;
    uint16_t row = (uint16_t)(opcode + 1);
    if (target->generation == GEN_GFX1250 && isa_long_pair_number(opcode) < LONG_PAIR_COUNT)
        index->long_pair_rows[isa_long_pair_number(opcode)] = row;
    if (format == FORMAT_VOP3 || (cell & CELL_LONG)) {
        index->vop3_rows[number] = row;
        return;
    }
    if (is_scaled_row(&isa_table[opcode])) {
        index->scaled_rows[number - CELL_SCALED] = row;
        return;
    }
    index->rows[format][number] = row;
    if (isa_has_form(target, opcode, FORM_E64))
        index->vop3_rows[number + vop3_opcode_base(target, format)] = row;
    if (isa_has_form(target, opcode, FORM_DUAL_Y))
        index->dual_rows[isa_dual_number(opcode)] = row;
}

static bool is_same_target(const Target *a, const Target *b) {
    return a->processor == b->processor && a->withheld == b->withheld && a->subsets == b->subsets &&
           a->wave_size == b->wave_size && a->xnack == b->xnack && a->sramecc == b->sramecc &&
           memcmp(&a->features, &b->features, sizeof a->features) == 0;
}

const IsaIndex *isa_cached_index(IsaIndexCache *cache, const Target *target) {
    FOR_EACH (const IsaIndex *, index, cache->indexes)
        if (is_same_target(&(*index)->target, target))
            return *index;
    PUSH(cache->arena, cache->indexes, isa_index(cache->arena, target));
    return LAST(cache->indexes);
}

IsaIndex *isa_index(Arena *arena, const Target *target) {
    IsaIndex *index = NEW(arena, IsaIndex);
    index->target = *target;
    for (unsigned opcode = 0; opcode < ISA_OPCODE_COUNT; opcode++)
        if (isa_available(target, opcode))
            add_numbers(index, opcode);
    // Assemblers still take an instruction's earlier spellings, unless another has them now.
    add_mnemonics(index, target->generation);
    if (target->generation != GEN_GFX9)
        add_mnemonics(index, GEN_GFX9);
    for (Generation generation = GEN_GFX11; generation < target->generation; generation++)
        add_mnemonics(index, generation);
    return index;
}
