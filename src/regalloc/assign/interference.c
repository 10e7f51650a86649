#include "regalloc/assign/interference.h"

enum { FAN_OUT_LOG = 3, FAN_OUT = 1 << FAN_OUT_LOG };

void interference_clear(InterferenceTree *tree, uint32_t positions, Arena *arena) {
    bool is_new = !tree->levels;
    tree->levels = 0;
    for (uint32_t nodes = positions;; nodes = (nodes + FAN_OUT - 1) / FAN_OUT) {
        unsigned level = tree->levels++;
        size_t count = (size_t)nodes * (level ? 2 : 1);
        if (is_new)
            tree->somewhere[level] = NEW_UNSET(arena, RegisterSet, count);
        memset(tree->somewhere[level], 0, count * sizeof(RegisterSet));
        tree->throughout[level] = tree->somewhere[level] + (count - nodes);
        if (nodes <= FAN_OUT)
            return;
    }
}

void interference_flatten(InterferenceTree *tree, uint32_t positions) {
    for (; tree->levels > 2; tree->levels--) {
        unsigned level = tree->levels - 2;
        for (uint32_t node = 0; node <= (positions - 1) >> FAN_OUT_LOG * level; node++) {
            const RegisterSet *above = &tree->throughout[level + 1][node / FAN_OUT];
            include(&tree->throughout[level][node], above);
            include(&tree->somewhere[level][node], above);
        }
    }
}

// The nodes from `low` to `high` that lie under wholly covered nodes of the next level.
typedef struct Middle {
    uint32_t low, high;
} Middle;

static Middle middle_of(uint32_t low, uint32_t high, bool is_top) {
    Middle middle = {(low + FAN_OUT - 1) / FAN_OUT * FAN_OUT, high / FAN_OUT * FAN_OUT};
    return is_top || middle.low >= middle.high ? (Middle){high, high} : middle;
}

void interference_find(const InterferenceTree *tree, Segment segment, RegisterSet *taken) {
    RegisterSet found = *taken;
    for (unsigned level = 1; level < tree->levels; level++) {
        include(&found, &tree->throughout[level][segment.start >> FAN_OUT_LOG * level]);
        include(&found, &tree->throughout[level][(segment.end - 1) >> FAN_OUT_LOG * level]);
    }
    for (uint32_t level = 0, low = segment.start, high = segment.end; low < high; level++) {
        Middle middle = middle_of(low, high, level + 1 == tree->levels);
        for (; low < middle.low; low++)
            include(&found, &tree->somewhere[level][low]);
        for (low = middle.high; low < high; low++)
            include(&found, &tree->somewhere[level][low]);
        low = middle.low / FAN_OUT, high = middle.high / FAN_OUT;
    }
    *taken = found;
}

static void take_nodes(const InterferenceTree *tree, unsigned level, uint32_t low, uint32_t high,
                       unsigned number) {
    uint64_t bit = UINT64_C(1) << number % 64;
    for (uint32_t node = low; node < high; node++)
        tree->somewhere[level][node].words[number / 64] |= bit;
    for (uint32_t node = low; level && node < high; node++)
        tree->throughout[level][node].words[number / 64] |= bit;
}

void interference_take(InterferenceTree *tree, Segment segment, unsigned number) {
    for (unsigned level = 1; level < tree->levels; level++) {
        bitset_add(tree->somewhere[level][segment.start >> FAN_OUT_LOG * level].words, number);
        bitset_add(tree->somewhere[level][(segment.end - 1) >> FAN_OUT_LOG * level].words, number);
    }
    for (uint32_t level = 0, low = segment.start, high = segment.end; low < high; level++) {
        Middle middle = middle_of(low, high, level + 1 == tree->levels);
        take_nodes(tree, level, low, middle.low, number);
        take_nodes(tree, level, middle.high, high, number);
        low = middle.low / FAN_OUT, high = middle.high / FAN_OUT;
    }
}

void interference_take_at(InterferenceTree *tree, uint32_t position, const RegisterSet *set) {
    for (unsigned level = 0; level < tree->levels; level++)
        include(&tree->somewhere[level][position >> FAN_OUT_LOG * level], set);
}

unsigned lowest_start(const RegisterSet *blocked, const RegisterSet *within, unsigned size,
                      unsigned alignment) {
    uint64_t aligned = UINT64_MAX / low_mask(alignment); // a bit at each multiple
    for (unsigned word = 0; word < SET_WORDS; word++) {
        uint64_t starts = ~blocked->words[word] & within->words[word] & aligned;
        for (unsigned i = 1; starts && i < size; i++)
            starts &= within->words[word] >> i |
                      (word + 1 < SET_WORDS ? within->words[word + 1] << (64 - i) : 0);
        if (starts)
            return 64 * word + trailing_zeros(starts);
    }
    return NO_REGISTER;
}
