// Matches lines against the trie of patterns, and adds to it.
//
// The parser's choices depend on the text alone, and none on what stands in a hole. So a line that
// has the same runs of text as another, with the same kinds of token between them, has its Form.
#include "base/bits.h"
#include "read/text/scan.h"
#include "read/text/text.h"

enum {
    MOST_CHILDREN = 8,    // the newest come first
    MOST_EDGES = 1 << 17, // then the trie starts afresh
    FIRST_EDGES = 128,
    BYTES_A_ROOT = 256,
    FEWEST_ROOT_BITS = 5,
    MOST_ROOT_BITS = 12
};

void clear_patterns(Reader *reader) {
    Patterns *patterns = &reader->patterns;
    unsigned bits =
        bit_length((uint64_t)(reader->lexer.last - reader->lexer.source) / BYTES_A_ROOT);
    patterns->root_bits = MIN(MAX(bits, FEWEST_ROOT_BITS), MOST_ROOT_BITS);
    patterns->roots = NEW_ARRAY(reader->scratch, uint32_t, 1U << patterns->root_bits);
    patterns->edges.count = patterns->forms.count = 0;
    RESERVE(reader->scratch, patterns->edges, FIRST_EDGES);
    patterns->edges.count = 1;
}

// Hashes the line up to its first operand, or nearly. In a getelementptr the first name may be a
// type's.
static uint32_t root_for(const Reader *reader, const char *at) {
    return hash_up_to(&reader->lexer, at, *at == 'g' ? ',' : '%', reader->patterns.root_bits);
}

// 0 unless the value of this number is defined, and has the type.
static inline IrValue defined_local(Reader *reader, uint32_t number, IrType type) {
    uint32_t meaning = *names_find_number(&reader->body.locals, number);
    const IrInst *inst = ir_inst(reader->emitter.function, meaning & 1 ? 0 : meaning / 2);
    return inst->op != IR_NOTHING && inst->type == type ? meaning / 2 : 0;
}

// Other tokens might go on with a type or its attributes, or name an intrinsic.
static bool starts_constant(const Token *token) {
    if (token->kind == TOKEN_GLOBAL)
        return !string_starts_with(token->text, "llvm.");
    return token->kind == TOKEN_INTEGER || token->kind == TOKEN_NUMBER || token->kind == '<' ||
           (token->kind >= TOKEN_BOOLEAN && token->kind <= TOKEN_SPLAT);
}

// Other tokens might go on with the line before.
static bool starts_instruction(const Token *token) {
    return token->kind == TOKEN_LOCAL || token->kind == TOKEN_INSTRUCTION ||
           token->kind == TOKEN_TAIL || token->kind == TOKEN_LABEL || token->kind == '}' ||
           (token->kind == TOKEN_HASH && !token->numbered);
}

// Reads a number of up to seven digits that ends a token, with no loop. Needs eight bytes of text.
// Returns its end, or null.
static inline const char *read_short_number(const char *at, uint32_t *number) {
    const uint64_t bytes = UINT64_MAX / 0xff;
    uint64_t digits;
    memcpy(&digits, at, sizeof digits);
    digits ^= '0' * bytes;
    uint64_t others = ((digits + (0x80 - 10) * bytes) | digits) & 0x80 * bytes;
    unsigned length = (unsigned)__builtin_ctzll(others | UINT64_C(1) << 63) / 8;
    if (!length || at[length] > ',' || at[length] == '$')
        return NULL;
    digits <<= 64 - 8 * length; // then join them in pairs, in fours, and all eight
    digits = (digits * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
    *number = (uint32_t)(digits * (1 + (UINT64_C(10000) << 32)) >> 32);
    return at + length;
}

// Each of these returns the end of what is in the hole, or null if the text is something else.
static const char *fill_with_tokens(Reader *reader, Hole hole, const char *at, uint32_t *content) {
    Lexer *lexer = &reader->lexer;
    lexer_seek(lexer, lexer_location(lexer, at));
    if (here(reader) != lexer_location(lexer, at))
        return NULL;
    if (looking_at(reader, TOKEN_LOCAL)) {
        *content = hole.kind == HOLE_VALUE ? use_local(reader, hole.detail) : use_label(reader);
        return lexer->at;
    }
    if (hole.kind != HOLE_VALUE || !starts_constant(&lexer->token))
        return NULL;
    *content = read_constant_operand(reader, hole.detail);
    return lexer->previous_end;
}

// Most holes hold a number: that of a value which is defined, an integer, or that of a node.
static inline const char *fill_hole(Reader *reader, Hole hole, const char *at, uint32_t *content) {
    uint32_t number = 0;
    const char *end = read_short_number(at + (*at < '-'), &number);
    if (hole.kind >= HOLE_GROUP) {
        *content = number;
        return *at == (hole.kind == HOLE_NODE ? '!' : '#') ? end : NULL;
    }
    if (end && hole.kind == HOLE_VALUE) {
        if (*at == '%' && (*content = defined_local(reader, number, hole.detail)))
            return end;
        if (*at >= '0' && hole.detail >= IR_I1 && hole.detail <= IR_I64) {
            *content = emit_const(&reader->emitter, hole.detail, number);
            return end;
        }
    }
    return fill_with_tokens(reader, hole, at, content);
}

static bool reaches_instruction(Lexer *lexer, const char *at) {
    if (*at == '%')
        lexer_read_local(lexer, at);
    else
        lexer_seek(lexer, lexer_location(lexer, at));
    return starts_instruction(&lexer->token);
}

const Form *match_pattern(Reader *reader, const char *at) {
    Patterns *patterns = &reader->patterns;
    Lexer *lexer = &reader->lexer;
    PatternEdge *edges = patterns->edges.items;
    uint32_t *children = &patterns->roots[root_for(reader, at)], count = 0;
    for (uint32_t index = *children; index;) {
        PatternEdge *edge = &edges[index];
        const char *start = at + edge->length, *end;
        bool fits = repeats_text(lexer, at, edge->offset, edge->length);
        if (fits && edge->hole.kind == HOLE_END && reaches_instruction(lexer, start)) {
            patterns->hole_count = count;
            return &patterns->forms.items[edge->hole.detail];
        }
        if (fits && edge->hole.kind != HOLE_END &&
            (end = fill_hole(reader, edge->hole, start, &patterns->contents[count]))) {
            patterns->holes[count++] = (FilledHole){edge->hole, start, end};
            at = end;
            children = &edge->child;
            index = edge->child;
        } else {
            index = edge->sibling;
        }
    }
    patterns->matched_count = count;
    patterns->hole_count = 0;
    patterns->misfits = children;
    patterns->form.kind = FORM_NONE;
    return NULL;
}

bool take_matched_operand(Reader *reader, uint32_t *content) {
    Patterns *patterns = &reader->patterns;
    if (patterns->hole_count >= patterns->matched_count)
        return false;
    Lexer *lexer = &reader->lexer;
    const FilledHole *filled = &patterns->holes[patterns->hole_count];
    DIAG_CHECK(reader->arena->diag, filled->start == lexer_text_at(lexer, here(reader)));
    *content = patterns->contents[patterns->hole_count++];
    lexer_seek(lexer, lexer_location(lexer, filled->end));
    return true;
}

void note_hole(Reader *reader, Hole hole, Location start) {
    Patterns *patterns = &reader->patterns;
    const Lexer *lexer = &reader->lexer;
    if (patterns->hole_count < MOST_HOLES)
        patterns->holes[patterns->hole_count] =
            (FilledHole){hole, lexer_text_at(lexer, start), lexer->previous_end};
    patterns->hole_count++;
}

// Whether the instruction that was parsed is all that its line holds, and each of its holes is an
// operand of its form or comes after those.
static bool has_pattern(const Reader *reader, const char *start) {
    const Patterns *patterns = &reader->patterns;
    const Lexer *lexer = &reader->lexer;
    if (patterns->form.kind == FORM_NONE || patterns->hole_count >= MOST_HOLES ||
        patterns->hole_count < patterns->form.operand_count || !starts_instruction(&lexer->token))
        return false;
    if (memchr(start, '\n', (size_t)(lexer->previous_end - start)) || !lexer_starts_line(lexer))
        return false;
    for (uint32_t i = 0; i < patterns->hole_count; i++) {
        const FilledHole *filled = &patterns->holes[i];
        if ((filled->hole.kind <= HOLE_LABEL) != (i < patterns->form.operand_count) ||
            filled->start[-1] != ' ') // or a token might run on into the hole
            return false;
    }
    return true;
}

static uint32_t keep_form(Reader *reader) {
    Patterns *patterns = &reader->patterns;
    Form form = patterns->form;
    if (form.call) {
        CallForm *kept = arena_copy(reader->scratch, form.call, sizeof *kept);
        if (form.kind == FORM_INTRINSIC)
            kept->call.params = arena_copy(reader->scratch, kept->call.params,
                                           patterns->form.operand_count * sizeof(IrParam));
        form.call = kept;
    }
    PUSH(reader->scratch, patterns->forms, form);
    return patterns->forms.count - 1;
}

// The oldest child gives way if there are too many. Returns the new one's own list of children.
static uint32_t *add_child(Reader *reader, uint32_t *children, PatternEdge edge) {
    Patterns *patterns = &reader->patterns;
    uint32_t last = patterns->edges.count;
    edge.sibling = *children;
    *children = last; // before the edges move
    PUSH(reader->scratch, patterns->edges, edge);
    PatternEdge *edges = patterns->edges.items;
    for (unsigned count = 1; count < MOST_CHILDREN && edges[last].sibling; count++)
        last = edges[last].sibling;
    edges[last].sibling = 0;
    return &LAST(patterns->edges).child;
}

void add_pattern(Reader *reader, const char *start) {
    Patterns *patterns = &reader->patterns;
    const Lexer *lexer = &reader->lexer;
    if (!has_pattern(reader, start))
        return;
    patterns->holes[patterns->hole_count] =
        (FilledHole){{HOLE_END, .detail = keep_form(reader)}, lexer_text_at(lexer, here(reader))};
    uint32_t *children = patterns->misfits;
    for (uint32_t i = patterns->matched_count; i <= patterns->hole_count; i++) {
        const FilledHole *filled = &patterns->holes[i];
        const char *from = i ? filled[-1].end : start;
        children = add_child(reader, children,
                             (PatternEdge){(uint32_t)(from - lexer->source),
                                           (uint32_t)(filled->start - from), filled->hole});
    }
    if (patterns->edges.count > MOST_EDGES)
        clear_patterns(reader);
}
