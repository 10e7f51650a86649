// Scalar replacement of aggregates (SROA), which keeps allocas out of scratch memory. One whose
// address is only loaded from and stored to lives in variables, in the first of these forms that
// fits:
//   fields  any two accesses cover the same bytes or none in common: a variable for each
//   words   all offsets are constant: a variable for each i32
//   alias   all that is stored is a copy of constant memory: the loads read that instead
//   vector  one variable of up to 32 i32s, indexed as the program runs
#include "analysis/alias.h"
#include "base/bits.h"
#include "ir/variables.h"
#include "opt/passes.h"

#include <stdlib.h>

enum { LARGEST_ALLOCA = 4096, LARGEST_ACCESS = 256, WORD = 4 };

typedef enum Form { FORM_FIELDS, FORM_WORDS, FORM_ALIAS, FORM_VECTOR, FORM_MEMORY } Form;

typedef struct Field {
    uint16_t start;    // of the field that holds this byte
    bool is_float;     // an f32 is accessed here, so a word is best kept as one
    IrType type;       // 0 if none does
    uint32_t variable; // of the field or the word that starts here, plus one
} Field;

// The constant memory that a slot's stores copy, where the slot would start at `offset`.
typedef struct Original {
    IrValue base;
    uint64_t offset;
    uint32_t copied; // the bytes from the slot's start that are copied
    unsigned align_log2;
    bool is_ruled_out;
} Original;

typedef struct Slot {
    uint32_t size;
    Form form;
    bool splits_into_words; // every access does
    uint32_t accesses;
    Field *bytes;
    Original original;
} Slot;

// An address in a slot: `constant` bytes in, and as many more as the variable part says.
typedef struct Pointer {
    uint32_t slot; // plus one; 0 for any other value
    uint32_t constant;
    bool varies;
    IrValue variable_part; // an i32, once the rewriting has come to it
} Pointer;

typedef struct Promotion {
    IrFunction *function;
    IrVariables variables;
    IrCursor at;
    VECTOR(Slot) slots;
    Pointer *pointers; // for each value that there was at the start
} Promotion;

static Slot *slot_of(const Promotion *promotion, IrValue value) {
    uint32_t slot = promotion->pointers[value].slot;
    return slot ? &promotion->slots.items[slot - 1] : NULL;
}

static uint32_t words_in(const Slot *slot) {
    return (uint32_t)divide_up(slot->size, WORD);
}

static bool holds_pointers(const IrFunction *function, const IrTypeInfo *info) {
    return ir_type(function, info->element)->kind == KIND_POINTER;
}

// Whether a value is part of one word or a run of whole words, at an offset that is `residue` more
// than a multiple of `granule`. Any other is taken member by member.
static bool is_simple(const IrFunction *function, IrType type, uint64_t residue, unsigned granule) {
    const IrTypeInfo *info = ir_type(function, type);
    uint64_t bits = (uint64_t)info->bits * info->count;
    if (info->kind > KIND_VECTOR ||
        (holds_pointers(function, info) && (info->kind == KIND_VECTOR || bits > 64)))
        return false;
    if (bits == 8 || bits == 16 || (bits < 32 && info->kind == KIND_INTEGER))
        return residue % granule + ir_store_size(info) <= granule;
    return granule == WORD && residue % WORD == 0 && bits % 32 == 0 && bits <= 32 * IR_MAX_WORDS;
}

// A number that is not simple lies across words, as in a packed struct, and is taken byte by byte.
static bool is_number(const IrTypeInfo *info) {
    return (info->kind == KIND_INTEGER || info->kind == KIND_FLOAT) &&
           (info->bits == 16 || info->bits == 32 || info->bits == 64);
}

static IrType bytes_type(const IrFunction *function, IrType type) {
    return ir_vector_type(&function->module->types, IR_I8, ir_type(function, type)->bits / 8);
}

static bool splits_into_words(const IrFunction *function, IrType type, uint64_t residue,
                              unsigned granule) {
    const IrTypeInfo *info = ir_type(function, type);
    if (is_simple(function, type, residue, granule) || (granule == WORD && is_number(info)))
        return true;
    if (info->kind < KIND_VECTOR || !info->size || (info->kind == KIND_VECTOR && info->bits % 8))
        return false;
    for (uint32_t i = 0; i < info->count; i++)
        if (!splits_into_words(function, ir_member_type(info, i),
                               residue + ir_member_offset(function, info, i), granule))
            return false;
    return true;
}

// Whether a cast turns one into the other.
static bool are_alike(const IrFunction *function, IrType a, IrType b) {
    const IrTypeInfo *first = ir_type(function, a), *second = ir_type(function, b);
    if (first->kind == KIND_POINTER && second->kind == KIND_POINTER && a != b)
        return ir_is_wide_space(first->space) && ir_is_wide_space(second->space);
    return a == b || (first->kind <= KIND_VECTOR && second->kind <= KIND_VECTOR &&
                      first->bits * first->count == second->bits * second->count &&
                      !holds_pointers(function, first) && !holds_pointers(function, second));
}

// False if it overlaps another.
static bool add_field(const IrFunction *function, Slot *slot, uint32_t start, IrType type) {
    Field *bytes = slot->bytes + start;
    if (bytes->type) {
        if (bytes->start != start || !are_alike(function, bytes->type, type))
            return false;
        if (bytes->type != type && ir_type(function, type)->kind == KIND_POINTER)
            bytes->type = ir_pointer_type(SPACE_FLAT); // which claims nothing of where it points
        else if (ir_type(function, type)->kind == KIND_FLOAT) // a memset or a copy came first
            bytes->type = type;
        return true;
    }
    for (uint64_t i = 0; i < ir_store_size(ir_type(function, type)); i++) {
        if (bytes[i].type)
            return false;
        bytes[i] = (Field){(uint16_t)start, bytes[i].is_float, type};
    }
    return true;
}

static unsigned granule_of(const Pointer *pointer, const IrInst *inst) {
    return pointer->varies ? 1U << MIN(inst->access.align_log2, 2U) : WORD;
}

// The copy may not have run when the slot is read, so its source must be there in any case.
static bool is_always_readable(const IrFunction *function, IrValue base) {
    const IrInst *inst = ir_inst(function, base);
    return inst->op == IR_GLOBAL
               ? ir_is_final(&function->module->symbols.items[inst->aux])
               : inst->op == IR_PARAM && (function->params[inst->aux].flags & PARAM_BYREF);
}

// A copy goes from the first byte to the last.
static void study_store(const IrFunction *function, Original *original, const Pointer *pointer,
                        const IrInst *store) {
    const IrInst *load = ir_inst(function, ir_resolve(function, store->args[1]));
    IrPlace from = load->op == IR_LOAD ? ir_place_of(function, load) : (IrPlace){0};
    if (!original->copied)
        *original =
            (Original){from.base, from.offset, 0, load->access.align_log2, original->is_ruled_out};
    original->is_ruled_out |= !from.base || from.space != SPACE_CONSTANT || pointer->varies ||
                              !is_always_readable(function, from.base) ||
                              !ir_same_object(function, from.base, original->base) ||
                              pointer->constant != original->copied ||
                              from.offset != original->offset + original->copied;
    original->copied += from.size;
}

static void study_access(const Promotion *promotion, Slot *slot, const IrInst *inst) {
    const IrFunction *function = promotion->function;
    const Pointer *pointer = &promotion->pointers[inst->args[0]];
    IrType type = ir_accessed_type(function, inst);
    uint64_t size = ir_store_size(ir_type(function, type));
    uint32_t offset = pointer->varies ? 0 : pointer->constant;
    if (inst->access.is_volatile || !size || size > LARGEST_ACCESS || offset + size > slot->size) {
        slot->form = FORM_MEMORY;
        return;
    }
    slot->accesses++;
    slot->bytes[offset].is_float |= type == IR_F32;
    if (inst->op == IR_STORE && !slot->original.is_ruled_out)
        study_store(function, &slot->original, pointer, inst);
    slot->splits_into_words &= splits_into_words(function, type, offset, granule_of(pointer, inst));
    if (pointer->varies)
        slot->form = MAX(slot->form, FORM_VECTOR);
    else if (slot->form == FORM_FIELDS && !add_field(function, slot, offset, type))
        slot->form = FORM_WORDS;
}

static bool derives_address(const IrFunction *function, const IrInst *inst) {
    if (inst->op != IR_ADDRSPACECAST)
        return inst->op == IR_PTRADD || inst->op == IR_COPY;
    unsigned space = ir_type(function, inst->type)->space;
    return space == SPACE_FLAT || space == SPACE_PRIVATE;
}

static bool is_candidate(const IrFunction *function, const IrInst *inst) {
    if (inst->op != IR_ALLOCA)
        return false;
    const IrInst *size = ir_inst(function, inst->args[0]);
    return size->op == IR_CONST && ir_const_bits(size) <= LARGEST_ALLOCA;
}

static void trace_address(Promotion *promotion, IrValue value) {
    const IrFunction *function = promotion->function;
    const IrInst *inst = ir_inst(function, value);
    Pointer *pointer = &promotion->pointers[value];
    if (is_candidate(function, inst)) {
        Arena *scratch = promotion->variables.scratch;
        Slot slot = {ir_inst(function, inst->args[0])->args[0], FORM_FIELDS, true};
        slot.bytes = NEW_ARRAY(scratch, Field, slot.size);
        PUSH(scratch, promotion->slots, slot);
        pointer->slot = promotion->slots.count;
    } else if (derives_address(function, inst)) {
        *pointer = promotion->pointers[inst->args[0]];
        const IrInst *offset = ir_inst(function, inst->args[1]);
        if (inst->op == IR_PTRADD && offset->op == IR_CONST)
            pointer->constant += offset->args[0];
        else if (inst->op == IR_PTRADD)
            pointer->varies = true;
    }
}

static void study_uses(Promotion *promotion, IrValue value) {
    const IrInst *inst = ir_inst(promotion->function, value);
    uint32_t any_slot = ir_is_pooled(inst);
    for (unsigned i = 0; i < IR_INLINE_OPERANDS && !ir_is_pooled(inst); i++)
        any_slot |= promotion->pointers[ir_operand_or_0(inst, i)].slot;
    for (uint32_t i = 0; any_slot && i < inst->count; i++) {
        Slot *slot = slot_of(promotion, ir_operands(promotion->function, inst)[i]);
        if (slot && i == 0 && (inst->op == IR_LOAD || inst->op == IR_STORE))
            study_access(promotion, slot, inst);
        else if (slot && !derives_address(promotion->function, inst) &&
                 !ir_is_lifetime_marker(inst->op))
            slot->form = FORM_MEMORY;
    }
}

// Most accesses for each register first.
static int compare_worth(const void *a, const void *b) {
    const Slot *left = *(const Slot *const *)a, *right = *(const Slot *const *)b;
    uint64_t left_worth = (uint64_t)left->accesses * words_in(right);
    uint64_t right_worth = (uint64_t)right->accesses * words_in(left);
    if (left_worth != right_worth)
        return left_worth > right_worth ? -1 : 1;
    return (left > right) - (left < right);
}

// Returns whether any slot leaves memory.
static bool choose_forms(Promotion *promotion, unsigned budget) {
    VECTOR(Slot *) vectors = {0};
    FOR_EACH (Slot, slot, promotion->slots) {
        if (slot->form == FORM_VECTOR && !slot->original.is_ruled_out &&
            slot->original.copied == slot->size)
            slot->form = FORM_ALIAS;
        else if (slot->form != FORM_FIELDS && !slot->splits_into_words)
            slot->form = FORM_MEMORY;
        if (slot->form == FORM_VECTOR)
            PUSH(promotion->variables.scratch, vectors, slot);
    }
    if (vectors.count)
        qsort((void *)vectors.items, vectors.count, sizeof(Slot *), compare_worth);
    for (uint32_t i = 0; i < vectors.count; i++) {
        uint32_t words = words_in(vectors.items[i]);
        if (words <= MIN(budget, IR_MAX_WORDS))
            budget -= words;
        else
            vectors.items[i]->form = FORM_MEMORY;
    }
    FOR_EACH (Slot, slot, promotion->slots)
        if (slot->form != FORM_MEMORY)
            return true;
    return false;
}

// Where an access is: `offset` bytes past the word that `index` names, and `shift` bits more.
typedef struct Place {
    Slot *slot;
    uint64_t offset;
    unsigned granule;
    IrValue index;       // 0 for the first word
    IrValue byte_offset; // in place of the index, when the granule is less than a word
} Place;

static uint32_t variable_at(Promotion *promotion, const Slot *slot, uint64_t offset, IrType type) {
    Field *field = &slot->bytes[offset];
    if (!field->variable)
        field->variable = ir_variable_create(&promotion->variables, type) + 1;
    return field->variable - 1;
}

static bool is_vector(const Slot *slot) {
    return slot->form == FORM_VECTOR && words_in(slot) > 1;
}

// One word of a slot: a variable, or a lane of one.
typedef struct WordPlace {
    uint32_t variable;
    IrValue lane;  // 0 if the variable is the word
    IrValue shift; // of the bits that the access covers
    bool is_float; // the variable is an f32
} WordPlace;

static WordPlace find_word(Promotion *promotion, const Place *place, uint64_t further) {
    IrCursor *at = &promotion->at;
    uint64_t offset = place->offset + further;
    WordPlace word = {.shift = ir_create_const(at->function, IR_I32, offset % WORD * 8)};
    if (place->byte_offset) {
        IrValue byte = ir_put_with_const(at, IR_ADD, place->byte_offset, offset);
        word.shift =
            ir_put_with_const(at, IR_SHL, ir_put_with_const(at, IR_AND, byte, WORD - 1), 3);
        word.lane = ir_put_with_const(at, IR_LSHR, byte, 2);
    } else if (place->index) {
        word.lane = ir_put_with_const(at, IR_ADD, place->index, offset / WORD);
    } else {
        word.lane = ir_create_const(at->function, IR_I32, offset / WORD);
    }
    if (is_vector(place->slot)) {
        word.variable =
            variable_at(promotion, place->slot, 0, IR_V2I32 + words_in(place->slot) - 2);
    } else {
        uint64_t start = offset / WORD * WORD;
        word.is_float = place->slot->bytes[start].is_float;
        word.variable = variable_at(promotion, place->slot, start, word.is_float ? IR_F32 : IR_I32);
        word.lane = 0;
    }
    return word;
}

static IrValue read_word(Promotion *promotion, WordPlace word) {
    IrValue value = ir_variable_read(&promotion->variables, &promotion->at, word.variable);
    if (!word.lane)
        return word.is_float ? ir_put(&promotion->at, IR_BITCAST, IR_I32, &value, 1) : value;
    return ir_put(&promotion->at, IR_EXTRACT_ELEMENT, IR_I32, (IrValue[]){value, word.lane}, 2);
}

static void write_word(Promotion *promotion, WordPlace word, IrValue value) {
    if (word.lane) {
        IrValue vector = ir_variable_read(&promotion->variables, &promotion->at, word.variable);
        value = ir_put(&promotion->at, IR_INSERT_ELEMENT, ir_type_of(promotion->function, vector),
                       (IrValue[]){vector, value, word.lane}, 3);
    }
    if (word.is_float)
        value = ir_put(&promotion->at, IR_BITCAST, IR_F32, &value, 1);
    ir_variable_write(&promotion->variables, &promotion->at, word.variable, value);
}

// The integer type that a simple value of up to two words passes through, or else its words.
static IrType bits_type(const IrFunction *function, IrType type) {
    const IrTypeInfo *info = ir_type(function, type);
    uint32_t bits = info->bits * info->count;
    if (bits < 32 && info->kind == KIND_INTEGER)
        return type;
    return bits == 8 ? IR_I8 : bits == 16 ? IR_I16 : ir_words_type(bits / 32);
}

// In memory each byte is defined or not by itself, so none may spoil the others in its word.
static IrValue put_frozen(IrCursor *at, IrValue value) {
    return ir_put(at, IR_FREEZE, ir_type_of(at->function, value), &value, 1);
}

static IrValue read_simple(Promotion *promotion, const Place *place, IrType type) {
    IrCursor *at = &promotion->at;
    IrType bits = bits_type(at->function, type);
    uint64_t size = ir_store_size(ir_type(at->function, type));
    IrValue value;
    if (size <= WORD) {
        WordPlace word = find_word(promotion, place, 0);
        value = read_word(promotion, word);
        if (bits != IR_I32)
            value = ir_put_resize(at, ir_put_binary(at, IR_LSHR, value, word.shift), bits);
    } else {
        value = ir_create_undef(at->function, (IrType)(IR_V2I32 + size / WORD - 2));
        for (uint32_t i = 0; i < size / WORD; i++)
            value = ir_put_with_member(
                at, value, i,
                read_word(promotion, find_word(promotion, place, (uint64_t)i * WORD)));
        if (ir_type(at->function, type)->kind == KIND_POINTER)
            value = ir_put_reinterpret(at, value, bits);
    }
    value = ir_put_reinterpret(at, value, type);
    if (ir_type(at->function, type)->kind == KIND_POINTER)
        ir_inst(at->function, value)->flags = IR_WAS_POINTER;
    return value;
}

static void write_part_of_word(Promotion *promotion, const Place *place, IrValue value,
                               uint64_t size) {
    IrCursor *at = &promotion->at;
    WordPlace word = find_word(promotion, place, 0);
    IrValue ones = ir_create_const(at->function, IR_I32, low_mask(8 * (unsigned)size));
    IrValue others =
        ir_put_with_const(at, IR_XOR, ir_put_binary(at, IR_SHL, ones, word.shift), UINT32_MAX);
    IrValue kept = ir_put_binary(at, IR_AND, put_frozen(at, read_word(promotion, word)), others);
    value = ir_put_binary(at, IR_SHL, ir_put_resize(at, value, IR_I32), word.shift);
    write_word(promotion, word, ir_put_binary(at, IR_OR, kept, value));
}

static void write_simple(Promotion *promotion, const Place *place, IrValue value) {
    IrCursor *at = &promotion->at;
    IrType type = ir_type_of(at->function, value), bits = bits_type(at->function, type);
    IrTypeInfo info = *ir_type(at->function, type);
    uint64_t size = ir_store_size(&info);
    if (info.bits < 32)
        value = put_frozen(at, value);
    if (size <= WORD || info.kind == KIND_POINTER)
        value = ir_put_reinterpret(at, value, bits);
    if (size > WORD) {
        value = ir_put_reinterpret(at, value, (IrType)(IR_V2I32 + size / WORD - 2));
        for (uint32_t i = 0; i < size / WORD; i++) {
            IrValue member = ir_put_member(at, value, i);
            write_word(promotion, find_word(promotion, place, (uint64_t)i * WORD), member);
        }
    } else if (bits == IR_I32) {
        write_word(promotion, find_word(promotion, place, 0), value);
    } else {
        write_part_of_word(promotion, place, value, size);
    }
}

static Place member_place(const Promotion *promotion, Place place, IrType type, uint32_t index) {
    place.offset +=
        ir_member_offset(promotion->function, ir_type(promotion->function, type), index);
    return place;
}

static IrValue read_words(Promotion *promotion, Place place, IrType type) {
    IrFunction *function = promotion->function;
    if (is_simple(function, type, place.offset, place.granule))
        return read_simple(promotion, &place, type);
    if (is_number(ir_type(function, type)))
        return ir_put_reinterpret(&promotion->at,
                                  read_words(promotion, place, bytes_type(function, type)), type);
    IrValue value = ir_create_undef(function, type);
    for (uint32_t i = 0; i < ir_type(function, type)->count; i++) {
        IrValue member = read_words(promotion, member_place(promotion, place, type, i),
                                    ir_member_type(ir_type(function, type), i));
        value = ir_put_with_member(&promotion->at, value, i, member);
    }
    return value;
}

static void write_words(Promotion *promotion, Place place, IrValue value) {
    IrType type = ir_type_of(promotion->function, value);
    if (is_simple(promotion->function, type, place.offset, place.granule)) {
        write_simple(promotion, &place, value);
        return;
    }
    if (is_number(ir_type(promotion->function, type))) {
        type = bytes_type(promotion->function, type);
        value = ir_put_reinterpret(&promotion->at, value, type);
    }
    for (uint32_t i = 0; i < ir_type(promotion->function, type)->count; i++)
        write_words(promotion, member_place(promotion, place, type, i),
                    ir_put_member(&promotion->at, value, i));
}

// An offset of whole words is mostly an index shifted left. The shift can be undone if it lost no
// bits, and the sum with the constant cannot wrap. An unsigned offset may be there to wrap.
static IrValue put_word_index(IrCursor *at, const Pointer *pointer) {
    IrInst offset = *ir_inst(at->function, pointer->variable_part);
    const IrInst *amount = ir_inst(at->function, offset.op == IR_SHL ? offset.args[1] : 0);
    bool is_exact = ((offset.flags & IR_NSW) && pointer->constant + LARGEST_ALLOCA <= INT32_MAX) ||
                    ((offset.flags & IR_NUW) && !pointer->constant);
    if (amount->op != IR_CONST || amount->args[0] < 2 || !is_exact)
        return ir_put_with_const(
            at, IR_LSHR, ir_put_with_const(at, IR_ADD, pointer->variable_part, pointer->constant),
            2);
    IrValue index = ir_put_with_const(at, IR_SHL, offset.args[0], amount->args[0] - 2);
    return ir_put_with_const(at, IR_ADD, index, (uint64_t)((int32_t)pointer->constant >> 2));
}

static Place place_of(Promotion *promotion, const IrInst *inst) {
    const Pointer *pointer = &promotion->pointers[inst->args[0]];
    Place place = {slot_of(promotion, inst->args[0]), pointer->varies ? 0 : pointer->constant,
                   granule_of(pointer, inst)};
    if (pointer->varies && place.granule == WORD)
        place.index = put_word_index(&promotion->at, pointer);
    else if (pointer->varies)
        place.byte_offset =
            ir_put_with_const(&promotion->at, IR_ADD, pointer->variable_part, pointer->constant);
    return place;
}

static IrValue read_original(Promotion *promotion, const Original *original, const IrInst *load) {
    IrCursor *at = &promotion->at;
    const Pointer *pointer = &promotion->pointers[load->args[0]];
    IrValue offset = ir_create_const(at->function, IR_I32, pointer->constant);
    if (pointer->varies)
        offset = ir_put_binary(at, IR_ADD, pointer->variable_part, offset);
    offset = ir_put_with_const(at, IR_ADD, ir_put_resize(at, offset, IR_I64), original->offset);
    IrValue address = ir_put_binary(at, IR_PTRADD, original->base, offset);
    IrAccess access = {.align_log2 = MIN(load->access.align_log2, original->align_log2) & 31,
                       .space = SPACE_CONSTANT};
    return ir_put_access(at, IR_LOAD, access, load->type, &address, 1);
}

// Returns what a load gives.
static IrValue rewrite_access(Promotion *promotion, const IrInst *inst) {
    IrCursor *at = &promotion->at;
    const Slot *slot = slot_of(promotion, inst->args[0]);
    if (slot->form == FORM_ALIAS)
        return inst->op == IR_LOAD ? read_original(promotion, &slot->original, inst) : 0;
    Place place = place_of(promotion, inst);
    if (place.slot->form != FORM_FIELDS) {
        if (inst->op == IR_LOAD)
            return read_words(promotion, place, inst->type);
        write_words(promotion, place, inst->args[1]);
        return 0;
    }
    IrType type = place.slot->bytes[place.offset].type;
    uint32_t variable = variable_at(promotion, place.slot, place.offset, type);
    if (inst->op == IR_LOAD)
        return ir_put_reinterpret(at, ir_variable_read(&promotion->variables, at, variable),
                                  inst->type);
    ir_variable_write(&promotion->variables, at, variable,
                      ir_put_reinterpret(at, inst->args[1], type));
    return 0;
}

static void rewrite_address(Promotion *promotion, IrValue value, const IrInst *inst) {
    IrCursor *at = &promotion->at;
    IrValue part = promotion->pointers[inst->args[0]].variable_part;
    if (inst->op == IR_PTRADD && ir_inst(at->function, inst->args[1])->op != IR_CONST) {
        IrValue more = ir_put_resize(at, inst->args[1], IR_I32);
        part = part ? ir_put_binary(at, IR_ADD, part, more) : more;
    }
    promotion->pointers[value].variable_part = part;
}

static bool is_promoted(const Promotion *promotion, IrValue value) {
    return slot_of(promotion, value) && slot_of(promotion, value)->form != FORM_MEMORY;
}

static void rewrite_block(Promotion *promotion, IrBlockId block) {
    IrFunction *function = promotion->function;
    for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
        IrInst inst = *ir_inst(function, value);
        next = inst.next;
        promotion->at = (IrCursor){function, block, inst.location};
        if (is_promoted(promotion, value)) {
            rewrite_address(promotion, value, &inst);
            ir_replace(function, value, ir_create_undef(function, inst.type));
        } else if (ir_is_lifetime_marker(inst.op) && is_promoted(promotion, inst.args[0])) {
            ir_discard(function, value);
            continue;
        } else if ((inst.op == IR_LOAD || inst.op == IR_STORE) &&
                   is_promoted(promotion, inst.args[0])) {
            IrValue loaded = rewrite_access(promotion, &inst);
            if (!loaded) {
                ir_discard(function, value);
                continue;
            }
            ir_replace(function, value, loaded);
        }
        ir_append(function, block, value);
    }
}

static bool has_candidate(const IrFunction *function) {
    FOR_EACH (IrInst, inst, function->insts)
        if (is_candidate(function, inst))
            return true;
    return false;
}

bool promote_allocas(IrFunction *function, unsigned vgpr_budget, Arena *scratch) {
    if (!has_candidate(function))
        return false;
    Promotion promotion = {function, ir_variables_start(function, scratch)};
    promotion.pointers = NEW_ARRAY(scratch, Pointer, function->insts.count);
    const IrBlockId *order = promotion.variables.order;
    uint32_t count = promotion.variables.dominators.count;
    for (uint32_t i = 0; i < count; i++) {
        IR_FOR_EACH_INST (value, function, order[i]) {
            trace_address(&promotion, value);
            study_uses(&promotion, value);
        }
    }
    for (uint32_t i = 0; i < count; i++) // a phi's operands may come after it
        IR_FOR_EACH_PHI (value, function, order[i])
            study_uses(&promotion, value);
    if (!choose_forms(&promotion, vgpr_budget))
        return false;
    for (uint32_t i = 0; i < count; i++)
        rewrite_block(&promotion, order[i]);
    ir_variables_finish(&promotion.variables);
    return true;
}
