#include "ir/bodies.h"

// In bytes. A pool searches its gaps in turn, and smaller bodies would leave thousands.
enum { SMALLEST_IN_POOL = 16 << 10 };

void ir_start_bodies(IrBodies *bodies, const IrModule *module, uint32_t workers) {
    Arena *arena = module->arena;
    Arena *drafts = NEW_UNSET(arena, Arena, workers);
    for (uint32_t i = 0; i < workers; i++)
        drafts[i] = (Arena){.diag = arena->diag, .pool = arena->pool};
    *bodies = (IrBodies){drafts, NEW_ARRAY(arena, Arena, module->symbols.count), workers,
                         module->symbols.count};
}

void ir_draft_body(IrBodies *bodies, IrFunction *function, uint32_t worker, const Arena *scratch) {
    function->arena = &bodies->drafts[worker];
    function->arena->diag = scratch->diag;
}

// Applies a macro to each vector that the function itself holds.
#define EACH_VECTOR(apply, function)                                                               \
    (apply((function)->insts), apply((function)->blocks), apply((function)->pool),                 \
     apply((function)->calls), apply((function)->ranges), apply((function)->alias_scopes))

#define BYTES_OF(vector) ((vector).count * sizeof *(vector).items)

static size_t size_of_body(const IrFunction *function) {
    size_t size = 0;
#define ADD(vector) (size += arena_rounded(BYTES_OF(vector)))
    EACH_VECTOR(ADD, function);
    FOR_EACH (const IrBlock, block, function->blocks)
        ADD(block->succs);
    return size;
}

static void move_body(IrFunction *function, Arena *home) {
#define MOVE(vector)                                                                               \
    ((vector).items = arena_copy(home, (vector).items, BYTES_OF(vector)),                          \
     (vector).capacity = (vector).count)
    EACH_VECTOR(MOVE, function);
    FOR_EACH (IrBlock, block, function->blocks) {
        MOVE(block->succs);
        block->preds = (IndexVector){0};
    }
}

// Some of the body may still be in its old home.
static void keep_body(IrBodies *bodies, IrFunction *function) {
    Arena *arena = function->module->arena, *home = &bodies->homes[function->symbol];
    size_t size = size_of_body(function);
    bodies->new_home =
        (Arena){.diag = arena->diag, .pool = size < SMALLEST_IN_POOL ? NULL : arena->pool};
    arena_reserve(&bodies->new_home, size);
    move_body(function, &bodies->new_home);
    bodies->size += bodies->new_home.size - home->size;
    arena_free(home);
    *home = bodies->new_home;
    bodies->new_home = (Arena){0};
    function->arena = arena;
}

void ir_keep_bodies(IrBodies *bodies, IrFunctions functions) {
    for (uint32_t i = 0; i < functions.count; i++)
        keep_body(bodies, functions.items[i]);
    for (uint32_t i = 0; i < bodies->draft_count; i++)
        arena_reset(&bodies->drafts[i]);
}

void ir_forget_body(IrFunction *function) {
#define EMPTY(vector) memset(&(vector), 0, sizeof(vector))
    EACH_VECTOR(EMPTY, function);
}

void ir_drop_body(IrBodies *bodies, IrFunction *function) {
    ir_forget_body(function);
    function->module->symbols.items[function->symbol].is_defined = false;
    bodies->size -= bodies->homes[function->symbol].size;
    ir_free_body(bodies, function->symbol);
}

void ir_free_body(const IrBodies *bodies, uint32_t symbol) {
    if (symbol < bodies->home_count)
        arena_free(&bodies->homes[symbol]);
}

void ir_free_bodies(IrBodies *bodies) {
    arena_free(&bodies->new_home);
    for (uint32_t i = 0; i < bodies->draft_count; i++)
        arena_free(&bodies->drafts[i]);
    for (uint32_t i = 0; i < bodies->home_count; i++)
        arena_free(&bodies->homes[i]);
}
