// Branch relaxation with branch islands. The code is cut into stretches with an island between each
// two: a row of s_branch instructions that the code jumps over. A branch across two islands or more
// goes from one to the next. Unlike a jump through s_setpc_b64, this needs no register, leaves scc
// alone and makes only one hazard, so it can come after every other pass. The edges between blocks
// are lost.
#include "object/parts.h"

// In dwords. A branch reaches 32,767, and must cross two stretches and an island, or the reverse.
enum { STRETCH_SIZE = 12000, LARGEST_ISLAND = 8000 };

typedef struct Hop {
    uint32_t target; // an old block
    uint32_t block;  // the new block that holds its s_branch
} Hop;

typedef struct Island {
    VECTOR(Hop) hops;
    uint32_t first_block; // the jump over it
} Island;

// A part of an old block that lies in one stretch.
typedef struct Piece {
    MirInstVector insts;
    uint32_t stretch;
    uint32_t block; // its new number
} Piece;

// The islands that have a hop to one block: all from `lowest` up to its stretch, and all from there
// up to `highest`.
typedef struct Reach {
    uint32_t piece; // the block's first
    uint32_t lowest, highest;
    uint32_t *hops; // the new blocks, for each of those islands
} Reach;

typedef struct Relaxation {
    MirFunction *function;
    VECTOR(Piece) pieces;
    Reach *reaches;  // for each old block
    Island *islands; // island i follows stretch i
    uint32_t island_count;
} Relaxation;

static void cut_into_pieces(Relaxation *relaxation, const uint32_t *block_starts) {
    MirFunction *function = relaxation->function;
    uint32_t size = 0, in_clause = 0;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        MirInstVector insts = function->blocks.items[b].insts;
        Piece piece = {{insts.items}, relaxation->island_count};
        relaxation->reaches[b] = (Reach){relaxation->pieces.count, piece.stretch, piece.stretch};
        uint32_t block_size = block_starts[b + 1] - block_starts[b];
        if (size + block_size < STRETCH_SIZE) {
            piece.insts.count = insts.count;
            size += block_size;
        }
        for (uint32_t i = piece.insts.count; i < insts.count; i++) {
            const MirInst *inst = insts.items[i];
            if (size >= STRETCH_SIZE && !in_clause && !(inst->flags & MIR_GLUED) &&
                inst->form != FORM_DUAL_Y) {
                PUSH(function->arena, relaxation->pieces, piece);
                piece = (Piece){{insts.items + i}, ++relaxation->island_count};
                size = 0;
            }
            piece.insts.count++;
            size += object_size_in_words(function, &insts.items[i]);
            if (inst->opcode == S_CLAUSE)
                in_clause = (inst->fields.immediate & 63) + 1;
            else if (in_clause && !mir_is_pseudo(inst))
                in_clause--;
        }
        PUSH(function->arena, relaxation->pieces, piece);
    }
}

static uint32_t stretch_of(const Relaxation *relaxation, uint32_t old_block) {
    return relaxation->pieces.items[relaxation->reaches[old_block].piece].stretch;
}

static bool is_far(uint32_t from, uint32_t to) {
    return from + 1 < to || to + 1 < from;
}

static void add_hop(Relaxation *relaxation, uint32_t island, uint32_t target) {
    MirFunction *function = relaxation->function;
    if (relaxation->islands[island].hops.count == LARGEST_ISLAND)
        diag_fail(function->arena->diag, function->location,
                  "more than %d distant branch targets across one point are not supported",
                  LARGEST_ISLAND);
    PUSH(function->arena, relaxation->islands[island].hops, (Hop){target});
}

static void plan_hops(Relaxation *relaxation) {
    FOR_EACH (const Piece, piece, relaxation->pieces) {
        FOR_EACH (MirInst *, inst, piece->insts) {
            uint32_t target = (*inst)->fields.control;
            if (!mir_is(*inst, ISA_BRANCH) ||
                !is_far(piece->stretch, stretch_of(relaxation, target)))
                continue;
            Reach *reach = &relaxation->reaches[target];
            while (reach->lowest > piece->stretch)
                add_hop(relaxation, --reach->lowest, target);
            while (reach->highest < piece->stretch)
                add_hop(relaxation, reach->highest++, target);
        }
    }
}

static uint32_t number_island(Relaxation *relaxation, uint32_t index, uint32_t next) {
    Island *island = &relaxation->islands[index];
    if (!island->hops.count)
        return next;
    island->first_block = next++;
    FOR_EACH (Hop, hop, island->hops) {
        Reach *reach = &relaxation->reaches[hop->target];
        if (!reach->hops)
            reach->hops =
                NEW_UNSET(relaxation->function->arena, uint32_t, reach->highest - reach->lowest);
        reach->hops[index - reach->lowest] = hop->block = next++;
    }
    return next;
}

// Returns how many blocks there will be.
static uint32_t number_blocks(Relaxation *relaxation) {
    uint32_t next = 0, stretch = 0;
    FOR_EACH (Piece, piece, relaxation->pieces) {
        if (piece->stretch != stretch)
            next = number_island(relaxation, stretch++, next);
        piece->block = next++;
    }
    return next;
}

// The new block to branch to from a stretch, on the way to an old block.
static uint32_t next_stop(const Relaxation *relaxation, uint32_t from, uint32_t target,
                          bool direct) {
    const Reach *reach = &relaxation->reaches[target];
    if (direct)
        return relaxation->pieces.items[reach->piece].block;
    uint32_t island = from < stretch_of(relaxation, target) ? from : from - 1;
    return reach->hops[island - reach->lowest];
}

static void make_jump(MirFunction *function, uint32_t block, uint32_t target) {
    MirInst *jump = mir_create(function, S_BRANCH, 0, 0);
    jump->fields.control = target;
    PUSH(function->arena, function->blocks.items[block].insts, jump);
}

static void build_island(const Relaxation *relaxation, uint32_t index) {
    const Island *island = &relaxation->islands[index];
    if (!island->hops.count)
        return;
    if (target_has(relaxation->function->target, FEATURE_RDNA1_HAZARDS)) {
        // The jump may come between an LDS access and a vector one.
        MirInst *wait = mir_create(relaxation->function, S_WAITCNT_VSCNT, 0, 1);
        mir_srcs(wait)[0] = mir_physical(REG_NULL, 1);
        PUSH(relaxation->function->arena,
             relaxation->function->blocks.items[island->first_block].insts, wait);
    }
    make_jump(relaxation->function, island->first_block, LAST(island->hops).block + 1);
    FOR_EACH (const Hop, hop, island->hops) {
        uint32_t to = stretch_of(relaxation, hop->target);
        uint32_t beside = to > index ? index + 1 : index; // the stretch that it jumps into or over
        make_jump(relaxation->function, hop->block,
                  next_stop(relaxation, beside, hop->target, beside == to));
    }
}

void object_relax_branches(MirFunction *function, const uint32_t *block_starts) {
    Arena *arena = function->arena;
    Relaxation relaxation = {function, .reaches = NEW_UNSET(arena, Reach, function->blocks.count)};
    cut_into_pieces(&relaxation, block_starts);
    relaxation.islands = NEW_ARRAY(arena, Island, relaxation.island_count);
    plan_hops(&relaxation);

    uint32_t count = number_blocks(&relaxation);
    function->blocks.items = NEW_ARRAY(arena, MirBlock, count);
    function->blocks.count = function->blocks.capacity = count;
    FOR_EACH (const Piece, piece, relaxation.pieces) {
        function->blocks.items[piece->block].insts = piece->insts;
        FOR_EACH (MirInst *, inst, piece->insts) {
            if (!mir_is(*inst, ISA_BRANCH))
                continue;
            uint32_t target = (*inst)->fields.control;
            bool direct = !is_far(piece->stretch, stretch_of(&relaxation, target));
            (*inst)->fields.control = next_stop(&relaxation, piece->stretch, target, direct);
        }
    }
    for (uint32_t i = 0; i < relaxation.island_count; i++)
        build_island(&relaxation, i);
}

// A no-op after a branch changes the distance of no later one that goes forwards, so one sweep from
// the end is enough.
void object_pad_branches(MirFunction *function) {
    enum { BAD_DISTANCE = 0x3f };
    if (!target_has(function->target, FEATURE_BRANCH_DISTANCE_BUG))
        return;
    uint32_t *block_to_end = NEW_UNSET(function->arena, uint32_t, function->blocks.count),
             to_end = 0;
    for (uint32_t b = function->blocks.count; b--; block_to_end[b] = to_end) {
        MirInstVector *insts = &function->blocks.items[b].insts;
        for (uint32_t i = insts->count; i--;) {
            uint32_t target = insts->items[i]->fields.control;
            if (mir_is(insts->items[i], ISA_BRANCH) && target > b &&
                to_end - block_to_end[target] == BAD_DISTANCE) {
                PUSH(function->arena, *insts, NULL);
                memmove(insts->items + i + 2, insts->items + i + 1,
                        (insts->count - i - 2) * sizeof *insts->items);
                insts->items[i + 1] = mir_create(function, S_NOP, 0, 0);
                to_end++;
            }
            to_end += object_size_in_words(function, &insts->items[i]);
        }
    }
}
