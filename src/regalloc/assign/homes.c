// A tuple that lives between blocks may find no registers that are free throughout its life. It
// then gets a home that is free at least where those blocks start and end. Within a block that
// needs the home for something else, split.c moves the tuple out and back.
#include "regalloc/assign/assigner.h"

// What one block holds of one dword's range.
typedef struct Piece {
    Segment segment;
    uint32_t block;
    unsigned part; // of the tuple
} Piece;

typedef VECTOR(Piece) Pieces;

static uint32_t block_at(const Assigner *assigner, uint32_t position) {
    return lower_bound(assigner->liveness->block_start, assigner->function->blocks.count,
                       position + 1) -
           1;
}

static Pieces cut_at_blocks(const Assigner *assigner, uint32_t tuple) {
    const uint32_t *starts = assigner->liveness->block_start;
    Pieces pieces = {0};
    for (unsigned part = 0; part < size_of_tuple(assigner, tuple); part++) {
        FOR_EACH (const Segment, segment, assigner->liveness->ranges[tuple + part]) {
            for (uint32_t block = block_at(assigner, segment->start); starts[block] < segment->end;
                 block++) {
                Segment within = {MAX(segment->start, starts[block]),
                                  MIN(segment->end, starts[block + 1])};
                PUSH(assigner->scratch, pieces, (Piece){within, block, part});
            }
        }
    }
    return pieces;
}

// The positions of the piece that are its block's first or last. Returns how many there are.
static unsigned find_ends(const Assigner *assigner, Piece piece, Segment ends[2]) {
    const uint32_t *starts = assigner->liveness->block_start + piece.block;
    unsigned count = 0;
    if (piece.segment.start == starts[0])
        ends[count++] = (Segment){starts[0], starts[0] + 1};
    if (piece.segment.end == starts[1])
        ends[count++] = (Segment){starts[1] - 1, starts[1]};
    return count;
}

// With the starts at which that dword of the tuple would meet something in the segment.
static RegisterSet with_conflicts(const Assigner *assigner, RegisterSet blocked, Segment segment,
                                  unsigned part) {
    RegisterSet taken = {0};
    interference_find(&assigner->pages[0].interference, segment, &taken);
    if (part)
        taken = shifted_down(taken, part);
    include(&blocked, &taken);
    return blocked;
}

// No move makes way for a register that the code names, or that a call clobbers.
static RegisterSet possible_homes(const Assigner *assigner) {
    RegisterSet homes = assigner->pages[0].allowed;
    FOR_EACH (const Segment, segment, assigner->liveness->fixed[assigner->bank])
        bitset_remove(homes.words, segment->content);
    for (unsigned word = 0; assigner->liveness->calls.count && word < SET_WORDS; word++)
        homes.words[word] &= ~assigner->clobbered.words[word];
    return homes;
}

// Of the homes that will do, it keeps those that are free all through each block in turn, while any
// are. Loops have the first say.
static unsigned choose_home(const Assigner *assigner, uint32_t tuple, Pieces pieces) {
    unsigned size = size_of_tuple(assigner, tuple),
             alignment = mir_alignment(assigner->function->target, assigner->bank, size);
    RegisterSet homes = possible_homes(assigner), blocked = {0};
    FOR_EACH (const Piece, piece, pieces) {
        Segment ends[2];
        for (unsigned i = find_ends(assigner, *piece, ends); i-- > 0;)
            blocked = with_conflicts(assigner, blocked, ends[i], piece->part);
    }
    for (unsigned round = 0; round < 2; round++) {
        FOR_EACH (const Piece, piece, pieces) {
            if ((assigner->function->blocks.items[piece->block].loop_depth != 0) != (round == 0))
                continue;
            RegisterSet more = with_conflicts(assigner, blocked, piece->segment, piece->part);
            if (lowest_start(&more, &homes, size, alignment) != NO_REGISTER)
                blocked = more;
        }
    }
    return lowest_start(&blocked, &homes, size, alignment);
}

bool assign_between_blocks(Assigner *assigner, uint32_t tuple) {
    InterferenceTree *tree = &assigner->pages[0].interference;
    Pieces pieces = cut_at_blocks(assigner, tuple);
    unsigned home = choose_home(assigner, tuple, pieces);
    if (home == NO_REGISTER)
        return false;
    for (unsigned part = 0; part < size_of_tuple(assigner, tuple); part++)
        assigner->numbers[tuple + part] = (uint16_t)(home + part);
    FOR_EACH (const Piece, piece, pieces) {
        RegisterSet blocked =
            with_conflicts(assigner, (RegisterSet){0}, piece->segment, piece->part);
        if (!bitset_has(blocked.words, home)) {
            interference_take(tree, piece->segment, home + piece->part, 1);
            continue;
        }
        assigner->needs_split[piece->segment.start] = true;
        Segment ends[2];
        for (unsigned i = find_ends(assigner, *piece, ends); i-- > 0;)
            interference_take(tree, ends[i], home + piece->part, 1);
    }
    return true;
}
