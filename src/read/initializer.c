#include "read/initializer.h"

#include "base/bits.h"

enum { MAX_INITIALIZER_SIZE_LOG2 = 30 };

static bool has_null_of_ones(const IrFunction *function, IrType pointer) {
    unsigned space = ir_type(function, pointer)->space;
    return space == SPACE_LDS || space == SPACE_PRIVATE || space == SPACE_REGION;
}

// False if only the running program knows the answer.
static bool evaluate_cast(const IrFunction *function, const IrInst *inst, IrType from, Term *term) {
    unsigned from_bits = ir_type(function, from)->bits;
    bool symbolic = term->symbol != NO_SYMBOL;
    // As llvm.used has them. The module's plan refuses such an address in real data.
    if (inst->op == IR_ADDRSPACECAST && symbolic && from == ir_pointer_type(SPACE_LDS) &&
        inst->type == ir_pointer_type(SPACE_FLAT))
        return true;
    if (inst->op == IR_ADDRSPACECAST &&
        has_null_of_ones(function, from) != has_null_of_ones(function, inst->type)) {
        bool is_null = term->number == (has_null_of_ones(function, from) ? UINT32_MAX : 0);
        term->number = has_null_of_ones(function, from) ? 0 : UINT32_MAX;
        return is_null && !symbolic;
    }
    if (inst->op == IR_SEXT && !symbolic)
        term->number = (uint64_t)sign_extend(term->number, from_bits);
    return !symbolic || ir_type(function, inst->type)->bits <= from_bits;
}

static bool evaluate_inst(const IrFunction *function, const IrInst *inst, const Term *terms,
                          Term *term) {
    const IrTypeInfo *info = ir_type(function, inst->type);
    if (info->kind >= KIND_VECTOR || info->bits > 64)
        return false;
    *term = (Term){0, NO_SYMBOL};
    switch (inst->op) {
    case IR_UNDEF: return true;
    case IR_CONST: term->number = ir_const_bits(inst); return true;
    case IR_GLOBAL: term->symbol = inst->aux; return true;
    case IR_ADD:
    case IR_SUB:
    case IR_PTRADD: {
        Term left = terms[inst->args[0]], right = terms[inst->args[1]];
        *term =
            (Term){left.number + (inst->op == IR_SUB ? -right.number : right.number), left.symbol};
        term->base = left.base;
        if (inst->op != IR_SUB || right.symbol == NO_SYMBOL)
            return right.symbol == NO_SYMBOL;
        if (left.symbol == right.symbol)
            term->symbol = NO_SYMBOL;
        else
            term->base = right.symbol + 1;
        return left.symbol != NO_SYMBOL && !left.base && !right.base;
    }
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_ADDRSPACECAST:
        *term = terms[inst->args[0]];
        return evaluate_cast(function, inst, ir_inst(function, inst->args[0])->type, term);
    default: return false;
    }
}

Term evaluate_term(const IrFunction *function, IrValue result, Location location) {
    Term *terms = NEW_ARRAY(function->arena, Term, function->insts.count);
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        if (!evaluate_inst(function, inst, terms, &terms[value]))
            diag_fail(function->arena->diag, location, "this %s is not supported in an initialiser",
                      ir_op_spelling(inst->op));
        if (terms[value].symbol == NO_SYMBOL)
            terms[value].number &= low_mask(ir_type(function, inst->type)->bits);
    }
    return terms[result];
}

void aim_alias(Diag *diag, IrSymbol *alias, Term term, Location location) {
    if (term.symbol == NO_SYMBOL || term.base)
        diag_fail(diag, location, "an alias of anything but a symbol's address is not supported");
    alias->aliasee = term.symbol;
    alias->offset += term.number;
}

static const IrTypeInfo *info_of(const Place *place, IrType type) {
    return &place->module->types.infos.items[type];
}

Place place_of_member(const Place *whole, uint32_t index) {
    const IrTypeInfo *info = info_of(whole, whole->type);
    Place member = *whole;
    member.type = ir_member_type(info, index);
    member.bit += info->kind == KIND_STRUCT  ? 8 * info->offsets[index]
                  : info->kind == KIND_ARRAY ? 8 * info_of(whole, member.type)->size * index
                                             : (uint64_t)info->bits * index;
    return member;
}

static uint8_t *bytes_of(const Place *place) {
    Arena *arena = place->module->arena;
    if (!place->variable->bytes) {
        uint64_t size = info_of(place, place->variable->type)->size;
        if (size >> MAX_INITIALIZER_SIZE_LOG2)
            diag_fail(arena->diag, place->location,
                      "an initialiser that is not all zeros holds less than 1 GiB");
        place->variable->bytes = arena_zeroed(arena, size);
    }
    // The variable's own pointer is const for everyone after the reader.
    return (uint8_t *)place->variable->bytes;
}

static void write_bits(const Place *place, uint64_t bit, uint64_t bits, unsigned width) {
    bits &= low_mask(width);
    if (!bits)
        return;
    uint8_t *byte = bytes_of(place) + bit / 8;
    *byte |= (uint8_t)(bits << bit % 8);
    for (bits >>= 8 - bit % 8; bits; bits >>= 8)
        *++byte = (uint8_t)bits;
}

void place_number(const Place *place, uint64_t bits) {
    write_bits(place, place->bit, bits, info_of(place, place->type)->bits);
}

void place_numbers(const Place *whole, const uint64_t *numbers, uint32_t count) {
    const IrTypeInfo *info = info_of(whole, whole->type), *element = info_of(whole, info->element);
    uint32_t first = 0;
    while (first < count && !numbers[first]) // so that all zeros take no memory
        first++;
    if (first < count && info->kind == KIND_ARRAY && element->bits == 8 * element->size) {
        size_t size = element->size;
        uint8_t *bytes = bytes_of(whole) + whole->bit / 8;
        for (uint32_t i = first; i < count; i++)
            for (size_t at = 0; at < size; at++)
                bytes[i * size + at] = (uint8_t)(numbers[i] >> 8 * at);
        return;
    }
    for (uint32_t i = first; i < count; i++) {
        Place member = place_of_member(whole, i);
        place_number(&member, numbers[i]);
    }
}

void place_limbs(const Place *place, const uint64_t *limbs) {
    const IrTypeInfo *info = info_of(place, place->type);
    unsigned width = info->opaque ? 8 * (unsigned)info->size : info->bits;
    for (unsigned done = 0; done < width; done += 64)
        write_bits(place, place->bit + done, limbs[done / 64], width - done);
}

void place_term(const Place *place, Term term) {
    Arena *arena = place->module->arena;
    unsigned width = info_of(place, place->type)->bits;
    if (term.symbol == NO_SYMBOL) {
        place_number(place, term.number);
        return;
    }
    if (width != 32 && width != 64)
        diag_fail(arena->diag, place->location, "an address in an initialiser has 32 or 64 bits");
    if (term.base && term.base != place->symbol + 1)
        diag_fail(arena->diag, place->location,
                  "an initialiser can subtract no address but that of its own variable");
    IrRelocation relocation = {place->bit / 8, sign_extend(term.number, width), term.symbol,
                               (uint8_t)(width / 8), term.base != 0};
    PUSH(arena, place->variable->relocations, relocation);
}

void place_bytes(const Place *place, String bytes) {
    if (bytes.length)
        memcpy(bytes_of(place) + place->bit / 8, bytes.data, bytes.length);
}
