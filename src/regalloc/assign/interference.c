#include "regalloc/assign/interference.h"

enum { FAN_OUT_LOG = 3, FAN_OUT = 1 << FAN_OUT_LOG };

void interference_clear(InterferenceTree *tree, const uint32_t *leaves, uint32_t positions,
                        Arena *arena) {
    bool is_new = tree->leaves != leaves;
    tree->leaves = leaves;
    tree->leaf_count = leaves[positions - 1] + 1;
    tree->levels = 0;
    for (uint32_t nodes = tree->leaf_count;; nodes = (nodes + FAN_OUT - 1) / FAN_OUT) {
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

void interference_flatten(InterferenceTree *tree) {
    for (; tree->levels > 2; tree->levels--) {
        unsigned level = tree->levels - 2;
        for (uint32_t node = 0; node <= (tree->leaf_count - 1) >> FAN_OUT_LOG * level; node++) {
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
    uint32_t low = tree->leaves[segment.start], high = tree->leaves[segment.end - 1] + 1;
    for (unsigned level = 1; level < tree->levels; level++) {
        include(&found, &tree->throughout[level][low >> FAN_OUT_LOG * level]);
        include(&found, &tree->throughout[level][(high - 1) >> FAN_OUT_LOG * level]);
    }
    for (unsigned level = 0; low < high; level++) {
        Middle middle = middle_of(low, high, level + 1 == tree->levels);
        for (; low < middle.low; low++)
            include(&found, &tree->somewhere[level][low]);
        for (low = middle.high; low < high; low++)
            include(&found, &tree->somewhere[level][low]);
        low = middle.low / FAN_OUT, high = middle.high / FAN_OUT;
    }
    *taken = found;
}

// `bits` are those of one word of a RegisterSet.
static void take_nodes(const InterferenceTree *tree, unsigned level, uint32_t low, uint32_t high,
                       unsigned word, uint64_t bits) {
    RegisterSet *somewhere = tree->somewhere[level], *throughout = tree->throughout[level];
    for (uint32_t node = low; node < high; node++) {
        somewhere[node].words[word] |= bits;
        throughout[node].words[word] |= bits;
    }
}

static void take_in_word(InterferenceTree *tree, Segment segment, unsigned word, uint64_t bits) {
    uint32_t low = tree->leaves[segment.start], high = tree->leaves[segment.end - 1] + 1;
    for (unsigned level = 1; level < tree->levels; level++) {
        tree->somewhere[level][low >> FAN_OUT_LOG * level].words[word] |= bits;
        tree->somewhere[level][(high - 1) >> FAN_OUT_LOG * level].words[word] |= bits;
    }
    for (unsigned level = 0; low < high; level++) {
        Middle middle = middle_of(low, high, level + 1 == tree->levels);
        take_nodes(tree, level, low, middle.low, word, bits);
        take_nodes(tree, level, middle.high, high, word, bits);
        low = middle.low / FAN_OUT, high = middle.high / FAN_OUT;
    }
}

void interference_take(InterferenceTree *tree, Segment segment, unsigned number, unsigned count) {
    for (unsigned end = number + count; number < end; number = number / 64 * 64 + 64)
        take_in_word(tree, segment, number / 64, low_mask(end - number) << number % 64);
}

void interference_take_at(InterferenceTree *tree, uint32_t position, const RegisterSet *set) {
    for (unsigned level = 0; level < tree->levels; level++)
        include(&tree->somewhere[level][tree->leaves[position] >> FAN_OUT_LOG * level], set);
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
