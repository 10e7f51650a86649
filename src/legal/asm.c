// Inline assembly's constraints, which say where each operand and result must be.
#include "isa/isa.h"
#include "legal/legalizer.h"

// An instruction of machine IR counts its results in a byte.
enum { MAX_RESULTS = 255, MAX_REGISTER = 255 };

typedef struct Constraint {
    String whole, rest;
} Constraint;

static _Noreturn void refuse_constraint(const Legalizer *legalizer, Constraint constraint) {
    diag_fail(legalizer->arena->diag, legalizer->builder.location,
              "the inline assembly constraint '%.*s' is not supported here",
              STRING_ARGS(constraint.whole));
}

static bool take(String *text, const char *prefix) {
    if (!string_starts_with(*text, prefix))
        return false;
    text->data += strlen(prefix);
    text->length -= (uint32_t)strlen(prefix);
    return true;
}

static bool take_number(String *text, unsigned *number) {
    uint32_t length = text->length;
    for (*number = 0;
         text->length && *text->data >= '0' && *text->data <= '9' && *number <= MAX_REGISTER;
         text->length--)
        *number = *number * 10 + (unsigned)(*text->data++ - '0');
    return text->length < length && *number <= MAX_REGISTER;
}

static bool take_bank(String *text, LegalPlace *place) {
    place->kind = take(text, "v") ? PLACE_VGPR : take(text, "a") ? PLACE_AGPR : PLACE_SGPR;
    return place->kind != PLACE_SGPR || take(text, "s") || take(text, "r");
}

// What stands between braces: v5, s[4:7], vcc.
static bool parse_register(String text, LegalPlace *place) {
    static const struct {
        char name[8];
        uint8_t number, size;
    } specials[] = {{"vcc}", REG_VCC, 2},
                    {"vcc_lo}", REG_VCC, 1},
                    {"vcc_hi}", REG_VCC + 1, 1},
                    {"m0}", REG_M0, 1}};
    for (unsigned i = 0; i < COUNT_OF(specials); i++) {
        if (string_is(text, specials[i].name)) {
            *place = (LegalPlace){PLACE_SPECIAL, specials[i].number, specials[i].size};
            return true;
        }
    }
    unsigned first = 0, last = 0;
    if (!take_bank(&text, place))
        return false;
    bool is_range = take(&text, "[");
    if (!take_number(&text, &first) ||
        (is_range && !(take(&text, ":") && take_number(&text, &last) && take(&text, "]"))))
        return false;
    last = is_range ? last : first;
    place->number = first & ANY_REGISTER;
    place->size = (last - first + 1) & 0xff;
    return string_is(text, "}") && last >= first && last - first < IR_MAX_WORDS;
}

static LegalPlace parse_place(const Legalizer *legalizer, Constraint constraint, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY || info->bits == 1 || words_in(info) > IR_MAX_WORDS)
        refuse(legalizer, "an inline assembly operand", type);
    LegalPlace place = {.number = ANY_REGISTER, .size = words_in(info) & 0xff};
    String rest = constraint.rest;
    unsigned tied = 0;
    if (take(&rest, "{")) {
        if (!parse_register(rest, &place) || place.size != words_in(info))
            refuse_constraint(legalizer, constraint);
        return place;
    }
    if (take_number(&rest, &tied))
        place = (LegalPlace){PLACE_TIED, tied & ANY_REGISTER, place.size};
    else if (rest.length == 1 && strchr("niIJABC", rest.data[0]) && rest.data[0])
        return (LegalPlace){PLACE_CONSTANT, 0, place.size};
    else if (!take_bank(&rest, &place))
        refuse_constraint(legalizer, constraint);
    if (rest.length)
        refuse_constraint(legalizer, constraint);
    return place;
}

static void add_clobber(Legalizer *legalizer, Constraint constraint, Signature *signature) {
    LegalPlace place = {0};
    // The statement is already a barrier to memory accesses, and scc never lives across one.
    if (string_is(constraint.rest, "memory}") || string_is(constraint.rest, "scc}") ||
        string_is(constraint.rest, "cc}"))
        return;
    if (!parse_register(constraint.rest, &place))
        refuse_constraint(legalizer, constraint);
    place.clobber = place.early_clobber = true;
    if (signature->result_places.count) {
        LegalPlace *last = &LAST(signature->result_places);
        if (last->clobber && last->kind == place.kind &&
            last->number + last->size == place.number && last->size + place.size <= IR_MAX_WORDS) {
            last->size = (last->size + place.size) & 0xff;
            return;
        }
    }
    PUSH(legalizer->arena, signature->result_places, place);
}

static IrType output_type(const Legalizer *legalizer, const IrInst *inst, uint32_t index) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    return info->kind == KIND_STRUCT ? info->fields[index] : inst->type;
}

static uint32_t output_count(const Legalizer *legalizer, const IrInst *inst) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    return info->kind == KIND_STRUCT ? info->count : inst->type != IR_VOID;
}

static void add_output(Legalizer *legalizer, const IrInst *inst, Constraint constraint,
                       Signature *signature) {
    uint32_t index = signature->result_places.count;
    bool early = take(&constraint.rest, "&");
    if (index >= output_count(legalizer, inst))
        refuse_constraint(legalizer, constraint);
    LegalPlace place = parse_place(legalizer, constraint, output_type(legalizer, inst, index));
    if (place.kind > PLACE_SPECIAL)
        refuse_constraint(legalizer, constraint);
    place.early_clobber = early;
    PUSH(legalizer->arena, signature->result_places, place);
}

static void add_input(Legalizer *legalizer, const IrInst *inst, Constraint constraint,
                      Signature *signature) {
    if (signature->arguments.count >= inst->count)
        refuse_constraint(legalizer, constraint);
    IrValue source = ir_operands(legalizer->source, inst)[signature->arguments.count];
    IrType type = type_of(legalizer, source);
    LegalPlace place = parse_place(legalizer, constraint, type);
    IrValue value = build_tuple(&legalizer->builder,
                                words_at(legalizer, parts_of(legalizer, source), type), place.size);
    if ((place.kind == PLACE_CONSTANT && !is_const(&legalizer->builder, value)) ||
        (place.kind == PLACE_TIED &&
         (place.number >= MIN(signature->result_places.count, output_count(legalizer, inst)) ||
          signature->result_places.items[place.number].size != place.size)))
        refuse_constraint(legalizer, constraint);
    PUSH(legalizer->arena, signature->argument_places, place);
    PUSH(legalizer->arena, signature->arguments, value);
}

static Parts collect_outputs(Legalizer *legalizer, const IrInst *inst, IrValue statement,
                             const Signature *signature) {
    bool is_struct = info_of(legalizer, inst->type)->kind == KIND_STRUCT;
    Parts result = is_struct ? new_fields(legalizer, inst->type) : (Parts){PARTS_NONE};
    for (uint32_t i = 0; i < output_count(legalizer, inst); i++) {
        unsigned size = signature->result_places.items[i].size;
        IrValue whole =
            build_aux(&legalizer->builder, IR_RESULT, ir_words_type(size), i, statement, 0, 0);
        IrValue *words = NEW_UNSET(legalizer->arena, IrValue, size);
        for (unsigned word = 0; word < size; word++)
            words[word] = build_part(&legalizer->builder, whole, word, 1);
        *(is_struct ? &result.fields[i] : &result) =
            parts_from_words(legalizer, words, output_type(legalizer, inst, i));
    }
    return result;
}

Parts legalize_asm(Legalizer *legalizer, const IrInst *inst) {
    Signature signature = {0};
    uint32_t outputs = 0;
    for (String list = legalizer->source->calls.items[inst->aux].constraints; list.length;) {
        const char *comma = memchr(list.data, ',', list.length);
        String text = {list.data, comma ? (uint32_t)(comma - list.data) : list.length};
        list = (String){list.data + text.length, list.length - text.length};
        take(&list, ",");
        Constraint constraint = {text, text};
        if (take(&constraint.rest, "~{")) {
            add_clobber(legalizer, constraint, &signature);
        } else if (outputs == signature.result_places.count && take(&constraint.rest, "=")) {
            add_output(legalizer, inst, constraint, &signature);
            outputs++;
        } else {
            add_input(legalizer, inst, constraint, &signature);
        }
    }
    if (outputs != output_count(legalizer, inst) || signature.arguments.count != inst->count ||
        signature.result_places.count > MAX_RESULTS)
        diag_fail(legalizer->arena->diag, inst->location,
                  "the inline assembly's constraints don't match its operands and results");
    return collect_outputs(legalizer, inst,
                           build_with_signature(legalizer, IR_ASM, inst->aux, &signature),
                           &signature);
}
