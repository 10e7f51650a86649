// Attributes of parameters, results, calls and functions.
#include "base/bits.h"
#include "read/text/numbers.h"
#include "read/text/text.h"

enum { MAX_MERGED_ATTRIBUTES = 256 };

uint32_t read_alignment(Reader *reader) {
    next(reader);
    bool bracketed = accept_token(reader, '(');
    Location location = here(reader);
    uint64_t alignment = lexer_take_count(&reader->lexer);
    if (!is_power_of_two(alignment) || alignment > UINT64_C(1) << 32)
        FAIL(reader, location, "an alignment is a power of two, up to 2^32");
    if (bracketed)
        expect(reader, ')');
    return (uint32_t)MIN(alignment, UINT64_C(1) << 31);
}

// `i32 0, 1024`, or with the type twice.
Range read_range_bounds(Reader *reader, bool typed_twice) {
    unsigned width = type_info(reader, read_type(reader))->bits;
    uint64_t low = take_integer(&reader->lexer);
    expect(reader, ',');
    if (typed_twice)
        read_type(reader);
    return range_between(low, take_integer(&reader->lexer), width);
}

static bool read_convention(Reader *reader, uint8_t *convention) {
    Token word = *token_of(reader);
    bool numbered = accept_word(reader, "cc");
    if (numbered ? looking_at(reader, TOKEN_INTEGER) &&
                       convention_numbered(token_of(reader)->number, convention)
                 : convention_named(word.text, convention)) {
        next(reader);
        return true;
    }
    String tail = {word.text.data + word.text.length - 2, 2};
    if (string_starts_with(word.text, "amdgpu_") || string_starts_with(word.text, "ptx_") ||
        (word.text.length >= 2 && string_is(tail, "cc")))
        FAIL(reader, word.location, "the calling convention '%.*s' is not supported",
             STRING_ARGS(word.text));
    return false;
}

// Those that neither change what the code must do nor help gfxc.
static bool is_idle_attribute(String word) {
    static const char words[][24] = {
        "captures",    "nocapture",  "dereferenceable", "dereferenceable_or_null",
        "immarg",      "nofpclass",  "returned",        "nofree",
        "initializes", "writable",   "dead_on_unwind",  "dead_on_return",
        "elementtype", "allocalign", "allocptr",        "nest",
        "noext"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i][0] == word.data[0] && string_is(word, words[i]))
            return true;
    return false;
}

// The word at hand, and what is in parentheses after it.
static IrAttribute read_keyword_attribute(Reader *reader) {
    IrAttribute attribute = {token_of(reader)->text};
    next(reader);
    if (looking_at(reader, '(')) {
        const char *start = reader->lexer.at;
        const char *end = lexer_skip_brackets(&reader->lexer);
        attribute.value = (String){start, (uint32_t)(end - start)};
    }
    return attribute;
}

static IrAttribute read_string_attribute(Reader *reader) {
    IrAttribute attribute = {lexer_take_string(&reader->lexer)};
    if (accept_token(reader, '='))
        attribute.value = lexer_take_string(&reader->lexer);
    return attribute;
}

static void refuse_at(const Reader *reader, Location location, const char *problem) {
    if (problem)
        FAIL(reader, location, "%s", problem);
}

static void check_param_attribute(const Reader *reader, Location location, String key) {
    refuse_at(reader, location, problem_with_param_attribute(reader->arena, key));
}

void read_param_attributes(Reader *reader, IrParam *param, Range *range, uint8_t *convention) {
    for (const Token *token = token_of(reader);;) {
        switch (token->kind) {
        case TOKEN_PARAM_FLAG:
            param->flags |= token->payload;
            next(reader);
            break;
        case TOKEN_ALIGN: param->alignment = read_alignment(reader); break;
        case TOKEN_STRING: {
            Location location = here(reader);
            check_param_attribute(reader, location, read_string_attribute(reader).key);
            break;
        }
        case TOKEN_PARAM_POINTEE:
            param->flags |= token->payload;
            next(reader);
            expect(reader, '(');
            param->pointee = read_sized_type(reader);
            expect(reader, ')');
            break;
        case TOKEN_RANGE:
            next(reader);
            expect(reader, '(');
            *range = read_range_bounds(reader, false);
            expect(reader, ')');
            break;
        case TOKEN_WORD:
            if (is_idle_attribute(token->text)) {
                read_keyword_attribute(reader);
            } else if (!convention || !read_convention(reader, convention)) {
                check_param_attribute(reader, token->location, token->text);
                return;
            }
            break;
        default: return;
        }
    }
}

static unsigned read_denormal_mode(Reader *reader) {
    static const char names[][16] = {"ieee", "preservesign", "positivezero", "dynamic"};
    for (unsigned mode = 0; mode < COUNT_OF(names); mode++)
        if (accept_word(reader, names[mode]))
            return mode;
    lexer_fail_expected(&reader->lexer, "a denormal mode");
}

static unsigned read_denormal_modes(Reader *reader) {
    unsigned results = read_denormal_mode(reader);
    return results | (accept_token(reader, '|') ? read_denormal_mode(reader) : results) << 2;
}

// (dynamic, float: preservesign|ieee), where either part may be missing.
static void read_denormals(Reader *reader) {
    expect(reader, '(');
    unsigned general = looking_at(reader, TOKEN_LABEL) ? 0 : read_denormal_modes(reader);
    unsigned single = general;
    if (accept_token(reader, ',') || looking_at(reader, TOKEN_LABEL)) {
        if (!looking_at(reader, TOKEN_LABEL) || !string_is(token_of(reader)->text, "float"))
            lexer_fail_expected(&reader->lexer, "'float:'");
        next(reader);
        single = read_denormal_modes(reader);
    }
    expect(reader, ')');
    RESERVE(reader->scratch, reader->attributes, 2);
    spell_denormals(reader->arena, general | single << 4,
                    reader->attributes.items + reader->attributes.count);
    reader->attributes.count += 2;
}

static bool read_plain_attribute(Reader *reader) {
    IrAttribute attribute;
    Location location = here(reader);
    if (accept_word(reader, "denormal_fpenv")) {
        read_denormals(reader);
        return true;
    }
    if (looking_at(reader, TOKEN_STRING)) {
        attribute = read_string_attribute(reader);
    } else if (looking_at(reader, TOKEN_WORD) || looking_at(reader, TOKEN_PARAM_FLAG) ||
               looking_at(reader, TOKEN_ALIGN)) {
        attribute = read_keyword_attribute(reader);
        if (accept_token(reader, '=')) {
            attribute.value = token_of(reader)->text;
            lexer_take_count(&reader->lexer);
        }
    } else {
        return false;
    }
    refuse_at(reader, location, problem_with_attribute(reader->arena, attribute));
    PUSH(reader->scratch, reader->attributes, attribute);
    return true;
}

bool read_function_attribute(Reader *reader, IrValue owner) {
    if (!looking_at(reader, TOKEN_HASH) || !token_of(reader)->numbered)
        return read_plain_attribute(reader);
    Reference group = reference_at_hand(reader);
    next(reader);
    if (owner == NOT_DEFINED)
        return true;
    add_numbered_fixup(reader, FIX_ATTRIBUTES, owner, group);
    note_hole(reader, (Hole){HOLE_GROUP}, group.location);
    return true;
}

IrAttributes take_attributes(Reader *reader) {
    IrAttributes attributes = {.count = reader->attributes.count};
    attributes.items =
        arena_copy(reader->arena, reader->attributes.items, attributes.count * sizeof(IrAttribute));
    reader->attributes.count = 0;
    return attributes;
}

void read_attribute_group(Reader *reader) {
    next(reader);
    Token name = *token_of(reader);
    lexer_take(&reader->lexer, TOKEN_HASH, "a group such as #0");
    expect(reader, '=');
    expect(reader, '{');
    while (read_plain_attribute(reader)) {
    }
    expect(reader, '}');
    IrAttributes group = take_attributes(reader);
    PUSH(reader->scratch, reader->groups, group);
    *names_find(&reader->group_names, &name) = reader->groups.count;
}

// LLVM takes a group that is never defined for an empty one.
void apply_attribute_group(Reader *reader, const Fixup *fixup) {
    IrFunction *function = fixup->function;
    if (fixup->number == NOT_DEFINED)
        lexer_seek(&reader->lexer, fixup->location);
    uint32_t meaning =
        *(fixup->number == NOT_DEFINED ? names_find(&reader->group_names, token_of(reader))
                                       : names_find_number(&reader->group_names, fixup->number));
    if (!meaning)
        return;
    IrAttributes group = reader->groups.items[meaning - 1];
    IrAttributes *own =
        fixup->value ? &function->calls.items[ir_inst(function, fixup->value)->aux].attributes
                     : &function->attributes;
    if (own->count) {
        if (own->count + group.count > MAX_MERGED_ATTRIBUTES)
            FAIL(reader, fixup->location, "a function has at most %d attributes",
                 MAX_MERGED_ATTRIBUTES);
        IrAttribute *both = NEW_UNSET(reader->arena, IrAttribute, own->count + group.count);
        memcpy(both, group.items, group.count * sizeof *both);
        memcpy(both + group.count, own->items, own->count * sizeof *both);
        group = (IrAttributes){both, own->count + group.count};
    }
    *own = group;
}
