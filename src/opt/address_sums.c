#include "opt/address_sums.h"

#include "base/bits.h"

enum { NARROW_LIMIT = 1 << 30 };

unsigned rank_of(const Sum *sum, IrValue value) {
    return 2 * MIN(sum->facts[value].level, sum->depth) + sum->facts[value].is_divergent;
}

static unsigned width_of(const IrFunction *function, IrValue value) {
    return ir_type(function, ir_type_of(function, value))->bits;
}

static bool is_small(int64_t number) {
    return number >= -NARROW_LIMIT && number <= NARROW_LIMIT;
}

static void add_term(Sum *sum, IrValue value, Extension extension, uint64_t scale) {
    Term term = {value, extension, scale, rank_of(sum, value)};
    Range range = sum->facts[value].range;
    if (extension == UNSIGNED && range.low < 0)
        range = (Range){0, (int64_t)low_mask(MIN(width_of(sum->function, value), 32))};
    if (sum->width == 64 && is_small(range.low) && is_small(range.high) &&
        is_small((int64_t)scale)) {
        int64_t a = range.low * (int64_t)scale, b = range.high * (int64_t)scale;
        term.range = (Range){MIN(a, b), MAX(a, b)};
        term.is_narrow = is_small(a) && is_small(b);
    }
    sum->terms[sum->count++] = term;
}

static uint64_t extended(const IrFunction *function, IrValue constant, Extension extension) {
    uint64_t bits = ir_const_bits(ir_inst(function, constant));
    return extension == UNSIGNED ? bits : (uint64_t)sign_extend(bits, width_of(function, constant));
}

// Whether the terms from `first` on would gain anything from being apart.
static bool differ_in_kind(const Sum *sum, unsigned first) {
    bool differ = false, is_wide_vector = false;
    unsigned wide_count = 0;
    for (unsigned i = first; i < sum->count; i++) {
        const Term *term = &sum->terms[i];
        if (term->rank / 2 != sum->terms[first].rank / 2)
            return true;
        differ |= term->rank != sum->terms[first].rank;
        is_wide_vector |= term->rank % 2 && !term->is_narrow;
        wide_count += !term->is_narrow;
    }
    // Each wide term takes three scalar instructions, which only a loop may pay back.
    return differ && !is_wide_vector && (sum->depth || wide_count <= sum->free_wide_terms);
}

static bool is_natural(const Sum *sum, IrValue value) {
    return sum->facts[value].range.low >= 0;
}

// The most that a dword can be, as an unsigned number, if its sums did not wrap.
static uint64_t unwrapped_maximum(const Sum *sum, IrValue value, unsigned depth) {
    enum { DEEPEST_SUM = 3 };
    const IrInst *inst = ir_inst(sum->function, value);
    if (is_natural(sum, value))
        return (uint64_t)sum->facts[value].range.high;
    if (inst->op != IR_ADD || depth == DEEPEST_SUM)
        return UINT32_MAX;
    return unwrapped_maximum(sum, inst->args[0], depth + 1) +
           unwrapped_maximum(sum, inst->args[1], depth + 1);
}

bool extension_passes(const Sum *sum, Term *term) {
    const IrInst *inst = ir_inst(sum->function, term->value);
    if (!(~inst->flags & term->extension))
        return true;
    if (is_natural(sum, term->value) && (inst->flags & (SIGNED | UNSIGNED))) {
        term->extension = inst->flags & SIGNED ? SIGNED : UNSIGNED;
        return true;
    }
    return term->extension == UNSIGNED && inst->op == IR_ADD && inst->type == IR_I32 &&
           unwrapped_maximum(sum, inst->args[0], 0) + unwrapped_maximum(sum, inst->args[1], 0) <=
               UINT32_MAX;
}

// Takes one step inside an extension, or a product with a constant.
static bool look_inside(const Sum *sum, Term *term) {
    const IrFunction *function = sum->function;
    const IrInst *inst = ir_inst(function, term->value);
    if (inst->op == IR_MUL || inst->op == IR_SHL) {
        if (ir_inst(function, inst->args[1])->op != IR_CONST || !extension_passes(sum, term))
            return false;
        uint64_t factor = extended(function, inst->args[1], term->extension);
        if (inst->op == IR_SHL && factor >= width_of(function, term->value))
            return false;
        term->scale *= inst->op == IR_SHL ? UINT64_C(1) << factor : factor;
    } else if (inst->op == IR_SEXT || inst->op == IR_ZEXT) {
        if (inst->op == IR_SEXT && term->extension == UNSIGNED)
            return false;
        bool is_signed = inst->op == IR_SEXT || (inst->flags & IR_EXACT);
        term->extension = width_of(function, inst->args[0]) >= sum->width ? WRAPS
                          : is_signed                                     ? SIGNED
                                                                          : UNSIGNED;
    } else if (inst->op != IR_COPY && (inst->op != IR_TRUNC || term->extension != WRAPS ||
                                       width_of(function, inst->args[0]) > 64)) {
        return false;
    }
    term->value = inst->args[0];
    return true;
}

static void collect(Sum *sum, Term term) {
    const IrFunction *function = sum->function;
    for (unsigned step = 0; step < MOST_POINTER_STEPS && look_inside(sum, &term); step++)
        continue;
    const IrInst *inst = ir_inst(function, term.value);
    if (inst->op == IR_CONST) {
        sum->constant += term.scale * extended(function, term.value, term.extension);
        return;
    }
    bool is_sum = ((inst->op == IR_ADD || inst->op == IR_SUB) && extension_passes(sum, &term)) ||
                  (inst->op == IR_OR && (inst->flags & IR_EXACT));
    if (is_sum && sum->splits < MOST_TERMS) {
        unsigned first = sum->count;
        uint64_t constant = sum->constant;
        sum->splits++;
        collect(sum, (Term){inst->args[0], term.extension, term.scale});
        collect(sum, (Term){inst->args[1], term.extension,
                            inst->op == IR_SUB ? -term.scale : term.scale});
        if (sum->constant != constant || differ_in_kind(sum, first))
            return;
        sum->count = first;
    }
    add_term(sum, term.value, term.extension, term.scale);
}

static bool comes_before(const Term *a, const Term *b) {
    return a->rank != b->rank ? a->rank < b->rank : a->value < b->value;
}

void sort_terms(Term *terms, unsigned count) {
    for (unsigned i = 1; i < count; i++) {
        Term term = terms[i];
        unsigned at = i;
        for (; at && comes_before(&term, &terms[at - 1]); at--)
            terms[at] = terms[at - 1];
        terms[at] = term;
    }
}

static IrValue put_resized(Folder *folder, const Term *term, IrType type) {
    unsigned from = width_of(folder->function, term->value),
             to = ir_type(folder->function, type)->bits;
    IrOp op = from > to ? IR_TRUNC : term->extension == UNSIGNED ? IR_ZEXT : IR_SEXT;
    return from == to ? term->value : fold_new(folder, op, type, term->value, 0);
}

static IrValue put_scaled(Folder *folder, IrValue value, uint64_t scale, IrType type) {
    bool shifts = is_power_of_two(scale);
    return scale == 1 ? value
                      : fold_new(folder, shifts ? IR_SHL : IR_MUL, type, value,
                                 fold_const(folder, type, shifts ? trailing_zeros(scale) : scale));
}

// `total` is 0 for nothing.
static IrValue put_added(Folder *folder, IrValue total, IrValue value, uint64_t scale,
                         IrType type) {
    bool subtracts = total && (int64_t)scale < 0;
    value = put_scaled(folder, value, subtracts ? -scale : scale, type);
    return total ? fold_new(folder, subtracts ? IR_SUB : IR_ADD, type, total, value) : value;
}

// Terms of one rank and scale are added before they are scaled.
IrValue put_terms(Folder *folder, IrValue total, const Term *terms, unsigned count, IrType type) {
    IrValue group = 0;
    for (unsigned i = 0; i < count; i++) {
        group = put_added(folder, group, put_resized(folder, &terms[i], type), 1, type);
        if (i + 1 < count && terms[i + 1].scale == terms[i].scale &&
            terms[i + 1].rank == terms[i].rank)
            continue;
        total = put_added(folder, total, group, terms[i].scale, type);
        group = 0;
    }
    return total;
}

void join_narrow_terms(Folder *folder, Sum *sum, unsigned pointer_rank) {
    Term narrow[COUNT_OF(sum->terms)];
    unsigned count = 0, wide_count = 0, rank = 0;
    bool is_base_uniform = pointer_rank % 2 == 0;
    Range range = {0, 0};
    for (unsigned i = 0; i < sum->count; i++) {
        Term term = sum->terms[i];
        Range more = {range.low + term.range.low, range.high + term.range.high};
        if (term.is_narrow && more.high - MIN(more.low, 0) <= INT32_MAX) {
            narrow[count++] = term;
            range = more;
            rank = term.rank | (rank & 1);
        } else {
            sum->terms[wide_count++] = term;
            is_base_uniform &= term.rank % 2 == 0;
        }
    }
    if (!count)
        return;
    IrValue total = 0;
    if (range.low < 0) {
        total = fold_const(folder, IR_I32, (uint64_t)-range.low);
        sum->constant += (uint64_t)range.low;
    }
    total = put_terms(folder, total, narrow, count, IR_I32);
    sum->terms[wide_count++] =
        (Term){total, UNSIGNED, 1, is_base_uniform && rank % 2 ? UINT32_MAX : rank};
    sum->count = wide_count;
    sort_terms(sum->terms, sum->count);
}

IrValue collect_address(Sum *sum, IrValue pointer) {
    const IrFunction *function = sum->function;
    IrType index = ir_index_type(ir_type(function, ir_type_of(function, pointer))->space);
    sum->width = ir_type(function, index)->bits;
    sum->count = sum->splits = 0;
    sum->constant = 0;
    for (unsigned step = 0;
         step < MOST_POINTER_STEPS && ir_inst(function, pointer)->op == IR_PTRADD; step++) {
        collect(sum, (Term){ir_inst(function, pointer)->args[1], WRAPS, 1});
        pointer = ir_inst(function, pointer)->args[0];
    }
    return pointer;
}

// Flat and private addresses take a constant only from a sum that is known not to wrap.
bool has_summed_address(const IrFunction *function, const IrInst *inst) {
    if (inst->op != IR_LOAD && inst->op != IR_STORE && inst->op != IR_ATOMIC &&
        inst->op != IR_CMPXCHG)
        return false;
    unsigned space = inst->access.space;
    return (space == SPACE_GLOBAL || space == SPACE_CONSTANT || space == SPACE_LDS) &&
           ir_inst(function, inst->args[0])->op == IR_PTRADD;
}
