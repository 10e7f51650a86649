// Load and store merging. Groups the loads, and the stores, that one wider instruction can do.
// Loads move up to the first of their group and stores down to the last, so a group closes at
// anything that might alias.
#include "analysis/alias.h"
#include "base/footprint.h"
#include "combine/combine.h"

enum { WINDOW = 64, MAX_SCALAR_SPAN = 64, MAX_SCALAR_GAP = 16, MAX_VECTOR_SPAN = 16 };

typedef struct Member {
    IrValue value, base;
    int64_t start, end;
    IrAccess access;
    uint8_t granule; // the members of a group start at multiples of this
} Member;

typedef struct Window {
    Member members[WINDOW];
    unsigned count;
} Window;

typedef struct Merger {
    const LegalFunction *function;
    const uint64_t *demanded;
    Arena *arena;
    AccessGroup **groups;
    Window invariant_loads, loads, stores;
    Window stores_passed; // since the oldest of `loads`
    bool has_buffers;
} Merger;

static bool same_base(const Member *a, const Member *b) {
    return a->base == b->base && a->access.space == b->access.space;
}

static Footprint footprint_of(const Member *member) {
    return (Footprint){member->start, member->end, member->base, (uint8_t)member->access.object};
}

static bool may_alias(const Member *a, const Member *b) {
    if (a->access.space != b->access.space)
        return ir_spaces_may_alias(a->access.space, b->access.space);
    Footprint first = footprint_of(a), second = footprint_of(b);
    return footprints_may_overlap(&first, &second);
}

static bool any_may_alias(const Window *window, const Member *member) {
    for (unsigned i = 0; i < window->count; i++)
        if (may_alias(&window->members[i], member))
            return true;
    return false;
}

static bool comes_before(const Member *a, const Member *b) {
    return a->base != b->base ? a->base < b->base : a->start < b->start;
}

static void sort(Window *window) {
    for (unsigned i = 1; i < window->count; i++) {
        Member member = window->members[i];
        unsigned at = i;
        for (; at && comes_before(&member, &window->members[at - 1]); at--)
            window->members[at] = window->members[at - 1];
        window->members[at] = member;
    }
}

static bool can_join(const Member *first, const Member *next, int64_t end, bool is_scalar) {
    return same_base(first, next) && !((next->start - first->start) & (first->granule - 1)) &&
           first->access.nontemporal == next->access.nontemporal &&
           next->start <= end + (is_scalar ? MAX_SCALAR_GAP : 0) &&
           next->end - first->start <= (is_scalar ? MAX_SCALAR_SPAN : MAX_VECTOR_SPAN);
}

// How many members, from the first, make the longest run that is one instruction.
static unsigned run_length(const Merger *merger, const Member *members, unsigned count,
                           bool is_load) {
    bool is_scalar = is_load && is_scalar_access(merger->function, members->base, members->access);
    unsigned best = 1;
    int64_t end = members->end;
    for (unsigned i = 1; i < count && can_join(members, &members[i], end, is_scalar); i++) {
        end = MAX(end, members[i].end);
        uint64_t size = (uint64_t)(end - members->start);
        if (access_size(merger->function, members->access, size, is_scalar) >= size)
            best = i + 1;
    }
    return best;
}

static void make_group(const Merger *merger, const Member *members, unsigned count) {
    AccessGroup *group = NEW(merger->arena, AccessGroup);
    *group = (AccessGroup){members->start, 0,          members->access,
                           count,          UINT16_MAX, .leader = members->value};
    for (unsigned i = 0; i < count; i++) {
        group->size = MAX(group->size, (uint32_t)(members[i].end - members->start));
        group->flags &= legal_inst(merger->function, members[i].value)->flags;
        if (members[i].access.object != group->access.object)
            group->access.object = 0;
        merger->groups[members[i].value] = group;
    }
}

static void group_window(const Merger *merger, Window *window, bool is_load) {
    sort(window);
    for (unsigned first = 0, count = 0; first < window->count; first += count) {
        const Member *member = &window->members[first];
        count = run_length(merger, member, window->count - first, is_load);
        unsigned size = legal_bits(legal_inst(merger->function, member->value)->type) / 8;
        if (count > 1 || member->end - member->start < size)
            make_group(merger, member, count);
    }
}

static inline void close_window(const Merger *merger, Window *window, bool is_load) {
    if (window->count)
        group_window(merger, window, is_load);
    window->count = 0;
}

static void close_loads(Merger *merger) {
    close_window(merger, &merger->loads, true);
    merger->stores_passed.count = 0;
}

// A load spans only the dwords that are needed.
static Member member_of(const Merger *merger, IrValue value) {
    const IrInst *inst = legal_inst(merger->function, value);
    int64_t offset = access_offset(merger->function, inst);
    Member member = {
        value, inst->args[0], offset, offset + legal_bits(inst->type) / 8, inst->access, 1};
    if (inst->op == IR_LOAD && legal_words(inst) > 1) {
        uint64_t demanded = merger->demanded[value];
        unsigned step = legal_words(inst) == 2 ? 32 : 1, first = trailing_zeros(demanded) / step;
        member.start = offset + 4 * (int64_t)first;
        member.end = offset + 4 * (int64_t)divide_up(bit_length(demanded), step);
        member.access = access_moved(member.access, UINT64_C(4) * first);
    }
    return member;
}

static void add_load(Merger *merger, Member load) {
    Window *window = load.access.invariant ? &merger->invariant_loads : &merger->loads;
    if (load.access.space != SPACE_CONSTANT && any_may_alias(&merger->stores, &load))
        close_window(merger, &merger->stores, false);
    if (load.access.invariant && window->count == WINDOW)
        close_window(merger, window, true);
    if (!load.access.invariant &&
        (window->count == WINDOW || any_may_alias(&merger->stores_passed, &load)))
        close_loads(merger);
    if (!load.access.invariant && !window->count) { // an open store may yet sink below this load
        merger->stores_passed.count = merger->stores.count;
        memcpy(merger->stores_passed.members, merger->stores.members,
               merger->stores.count * sizeof(Member));
    }
    window->members[window->count++] = load;
}

static void add_store(Merger *merger, Member store) {
    if (merger->stores.count == WINDOW || any_may_alias(&merger->stores, &store))
        close_window(merger, &merger->stores, false);
    merger->stores.members[merger->stores.count++] = store;
    if (merger->stores_passed.count == WINDOW)
        close_loads(merger);
    if (merger->loads.count)
        merger->stores_passed.members[merger->stores_passed.count++] = store;
}

static void pass_volatile(Merger *merger, const IrInst *inst) {
    Member whole_space = {.end = INT32_MAX, .access = {.space = inst->access.space}};
    if (any_may_alias(&merger->stores, &whole_space))
        close_window(merger, &merger->stores, false);
    if (merger->stores_passed.count == WINDOW || any_may_alias(&merger->loads, &whole_space))
        close_loads(merger);
    if (merger->loads.count)
        merger->stores_passed.members[merger->stores_passed.count++] = whole_space;
}

static void group_block(Merger *merger, IndexVector effects) {
    FOR_EACH (const IrValue, effect, effects) {
        IrValue value = *effect;
        const IrInst *inst = legal_inst(merger->function, value);
        bool is_plain =
            (inst->op == IR_LOAD || inst->op == IR_STORE) && !inst->access.is_volatile &&
            !inst->access.ordering &&
            access_offset(merger->function, inst) == (int32_t)access_offset(merger->function, inst);
        if (is_plain) {
            (inst->op == IR_LOAD ? add_load : add_store)(merger, member_of(merger, value));
        } else if (is_only_volatile(inst)) {
            pass_volatile(merger, inst);
        } else {
            merger->has_buffers |= ir_op_has(inst->op, OP_BUFFER_ACCESS);
            close_loads(merger);
            close_window(merger, &merger->stores, false);
            close_window(merger, &merger->invariant_loads, true);
        }
    }
}

// Whole dwords of a raw buffer, each of which the hardware checks against the bounds by itself.
// An access whose offset wraps round would take the dwords that are in bounds out with it.
static bool is_plain_buffer_access(const LegalFunction *function, const IrInst *inst) {
    IrBufferAccess access = inst->buffer;
    unsigned swizzle = function->target->generation >= GEN_GFX12 ? 1 << 6 : 1 << 3;
    return (inst->op == IR_BUFFER_LOAD || inst->op == IR_BUFFER_STORE) && !access.has_index &&
           !access.is_scalar && !access.is_volatile && !access.is_formatted &&
           !(access.cache & swizzle) && legal_bits(inst->type) >= 32 &&
           known_maximum(function, ir_operands(&function->ir, inst)[BUFFER_OFFSET]) +
                   (uint64_t)access_offset(function, inst) + legal_bits(inst->type) / 8 <=
               UINT64_C(1) << 32;
}

// Accesses that differ only in their constant offsets get one base: the first of them.
static IrValue buffer_base(const Merger *merger, IrValue value) {
    const IrFunction *ir = &merger->function->ir;
    const IrInst *inst = ir_inst(ir, value);
    const Window *window = inst->op == IR_BUFFER_LOAD ? &merger->loads : &merger->stores;
    for (unsigned i = window->count; i-- > 0;) {
        const IrInst *other = ir_inst(ir, window->members[i].value);
        if (other->aux == inst->aux && !memcmp(ir_operands(ir, other), ir_operands(ir, inst),
                                               LEGAL_BUFFER_IMMEDIATE * sizeof(IrValue)))
            return window->members[i].base;
    }
    return value;
}

// Buffers are global memory of which nothing is known, so only accesses of LDS can be passed.
static void group_buffers(Merger *merger, IndexVector effects) {
    FOR_EACH (const IrValue, effect, effects) {
        IrValue value = *effect;
        const IrInst *inst = legal_inst(merger->function, value);
        if (ir_is_plain_access(inst) && inst->access.space == SPACE_LDS)
            continue;
        if (!is_plain_buffer_access(merger->function, inst)) {
            close_loads(merger);
            close_window(merger, &merger->stores, false);
            continue;
        }
        int64_t offset = access_offset(merger->function, inst);
        Member member = {value,
                         buffer_base(merger, value),
                         offset,
                         offset + legal_bits(inst->type) / 8,
                         (IrAccess){.align_log2 = 2, .space = SPACE_GLOBAL},
                         4};
        (inst->op == IR_BUFFER_LOAD ? add_load : add_store)(merger, member);
    }
}

AccessGroup **group_accesses(const LegalFunction *function, const uint64_t *demanded,
                             const Survey *survey, Arena *arena) {
    Merger merger;
    merger.function = function;
    merger.demanded = demanded;
    merger.arena = arena;
    merger.groups = NEW_UNSET(arena, AccessGroup *, function->ir.insts.count);
    merger.invariant_loads.count = merger.loads.count = merger.stores.count =
        merger.stores_passed.count = 0;
    IndexVector block = {survey->effects.items};
    FOR_EACH (IrValue, effect, survey->effects) {
        merger.groups[*effect] = NULL;
        block.count++;
        if (!ir_op_has(legal_inst(function, *effect)->op, OP_TERMINATOR))
            continue;
        merger.has_buffers = false;
        group_block(&merger, block);
        if (merger.has_buffers)
            group_buffers(&merger, block);
        block = (IndexVector){effect + 1};
    }
    return merger.groups;
}
