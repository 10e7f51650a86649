// The Semi-NCA algorithm of Georgiadis and Tarjan. Its tables are indexed by preorder number.
#include "ir/dominators.h"

#include "base/bits.h"

typedef struct Vertex {
    IrBlockId block;
    uint32_t dominator; // first the parent in the search
    uint32_t ancestor;  // the same, with paths compressed
    uint32_t semi;      // the semidominator
    uint32_t best;      // the least semidominator on the way to `ancestor`
    uint32_t successors_left;
} Vertex;

static Vertex new_vertex(const IrFunction *function, IrBlockId block, uint32_t parent) {
    return (Vertex){block, parent, parent, parent, 0, ir_block(function, block)->succs.count};
}

// Fills the order from the end of its table. Successors are searched last to first, so that the
// reverse postorder has the first successor first.
static void search(const IrFunction *function, Vertex *vertices, uint32_t *number,
                   IrDominators *result) {
    uint32_t count = 1;
    vertices[0] = new_vertex(function, 0, IR_NO_BLOCK);
    number[0] = 0;
    for (uint32_t current = 0; current != IR_NO_BLOCK;) {
        Vertex *vertex = &vertices[current];
        if (!vertex->successors_left) {
            result->order[function->blocks.count - ++result->count] = vertex->block;
            current = vertex->dominator;
            continue;
        }
        IrBlockId next = ir_block(function, vertex->block)->succs.items[--vertex->successors_left];
        if (number[next] == IR_NO_BLOCK) {
            vertices[count] = new_vertex(function, next, current);
            current = number[next] = count++;
        }
    }
}

// The least semidominator among `start` and its ancestors that are numbered above `limit`.
static uint32_t evaluate(Vertex *vertices, uint32_t *stack, uint32_t start, uint32_t limit) {
    uint32_t depth = 0, top = start;
    for (; vertices[top].ancestor > limit; top = vertices[top].ancestor)
        stack[depth++] = top;
    while (depth) {
        Vertex *below = &vertices[stack[--depth]];
        below->best = MIN(below->best, vertices[top].best);
        below->ancestor = vertices[top].ancestor;
        top = stack[depth];
    }
    return vertices[start].best;
}

static void find_parents(const IrFunction *function, Vertex *vertices, const uint32_t *number,
                         IrDominators *result) {
    uint32_t *stack = result->tree_size; // not yet in use
    for (uint32_t index = result->count - 1; index > 0; index--) {
        Vertex *vertex = &vertices[index];
        FOR_EACH (IrBlockId, predecessor, ir_block(function, vertex->block)->preds) {
            uint32_t from = number[*predecessor];
            if (from == IR_NO_BLOCK)
                continue;
            uint32_t candidate = from <= index ? from : evaluate(vertices, stack, from, index);
            vertex->semi = MIN(vertex->semi, candidate);
        }
        vertex->best = vertex->semi;
    }
    for (uint32_t index = 1; index < result->count; index++) {
        Vertex *vertex = &vertices[index];
        while (vertex->dominator > vertex->semi)
            vertex->dominator = vertices[vertex->dominator].dominator;
        result->parent[vertex->block] = vertices[vertex->dominator].block;
    }
}

static void number_tree(IrDominators *result, uint32_t block_count, uint32_t *next_child) {
    memset(result->tree_size, 0, block_count * sizeof(uint32_t));
    for (uint32_t i = result->count; i-- > 0;) {
        IrBlockId block = result->order[i];
        result->tree_size[block]++;
        if (i)
            result->tree_size[result->parent[block]] += result->tree_size[block];
    }
    result->tree_index[0] = 0;
    next_child[0] = 1;
    for (uint32_t i = 1; i < result->count; i++) {
        IrBlockId block = result->order[i];
        result->tree_index[block] = next_child[result->parent[block]];
        next_child[result->parent[block]] += result->tree_size[block];
        next_child[block] = result->tree_index[block] + 1;
    }
}

static IrDominators order_blocks(const IrFunction *function, Vertex *vertices, uint32_t *number,
                                 Arena *arena) {
    uint32_t count = function->blocks.count;
    IrDominators result = {.order = NEW_UNSET(arena, IrBlockId, count),
                           .position = ir_new_block_table(arena, count)};
    if (!count)
        return result;
    search(function, vertices, number, &result);
    result.order += count - result.count;
    for (uint32_t i = 0; i < result.count; i++)
        result.position[result.order[i]] = i;
    return result;
}

IrDominators ir_reverse_postorder(const IrFunction *function, Arena *arena) {
    uint32_t count = function->blocks.count;
    return order_blocks(function, NEW_UNSET(arena, Vertex, count), ir_new_block_table(arena, count),
                        arena);
}

IrDominators ir_dominators(const IrFunction *function, Arena *arena) {
    uint32_t count = function->blocks.count;
    if (count == 1) {
        static const uint32_t tables[] = {0, 0, IR_NO_BLOCK, 0, 1};
        uint32_t *copy = arena_copy(arena, tables, sizeof tables);
        return (IrDominators){copy, 1, copy + 1, copy + 2, copy + 3, copy + 4};
    }
    Vertex *vertices = NEW_UNSET(arena, Vertex, count);
    uint32_t *number = ir_new_block_table(arena, count);
    IrDominators result = order_blocks(function, vertices, number, arena);
    result.parent = ir_new_block_table(arena, count);
    result.tree_index = ir_new_block_table(arena, count);
    result.tree_size = NEW_UNSET(arena, uint32_t, count);
    if (count) {
        find_parents(function, vertices, number, &result);
        number_tree(&result, count, number);
    }
    return result;
}

IrBlockId *ir_dominator_preorder(const IrDominators *dominators, Arena *arena) {
    IrBlockId *preorder = NEW_UNSET(arena, IrBlockId, dominators->count);
    for (uint32_t i = 0; i < dominators->count; i++)
        preorder[dominators->tree_index[dominators->order[i]]] = dominators->order[i];
    return preorder;
}
