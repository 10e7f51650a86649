// Matches lines against the trie of patterns, and adds to it.
//
// The parser's choices depend on the text alone, and none on what stands in a hole. So a line that
// has the same runs of text as another, with the same kinds of token between them, has its Form.
#include "base/bits.h"
#include "read/text/scan.h"
#include "read/text/text.h"

enum {
    MOST_SIBLINGS_TRIED = 8, // the newest come first
    MOST_EDGES = 1 << 17,    // then the trie starts afresh
    MOST_CHUNKS_HASHED = 12,
    BYTES_A_ROOT = 256,
    FEWEST_ROOT_BITS = 5,
    MOST_ROOT_BITS = 12
};

void clear_patterns(Reader *reader) {
    Patterns *patterns = &reader->patterns;
    unsigned bits = bit_length((uint64_t)(reader->lexer.last - reader->lexer.source) / BYTES_A_ROOT);
    patterns->root_bits = MIN(MAX(bits, FEWEST_ROOT_BITS), MOST_ROOT_BITS);
    uint32_t roots = 1U << patterns->root_bits;
    patterns->edges.count = patterns->forms.count = 0;
    RESERVE(reader->arena, patterns->edges, 4 * roots);
    memset(patterns->edges.items, 0, roots * sizeof(PatternEdge));
    patterns->edges.count = roots;
}

// Hashes the line up to its first operand, or nearly. In a getelementptr the first name may be a
// type's.
static uint32_t root_for(const Reader *reader, const char *at) {
    static const Chunk places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    signed char stop = *at == 'g' ? ',' : '%';
    Chunk mixed = {0};
    for (unsigned i = 0, length = CHUNK_SIZE; length == CHUNK_SIZE && i < MOST_CHUNKS_HASHED; i++) {
        Chunk chunk = chunk_at(&reader->lexer, at + i * CHUNK_SIZE);
        length = chunk_first((chunk == stop) | (chunk == '!') | (chunk == '\n'));
        mixed ^= chunk & (places < (signed char)length);
    }
    uint64_t halves[2];
    memcpy(halves, &mixed, sizeof halves);
    uint64_t hash = (halves[0] * 0xd6e8feb86659fd93 + halves[1]) * 0x9e3779b97f4a7c15;
    return (uint32_t)(hash >> (64 - reader->patterns.root_bits));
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

static const char *fill_with_constant(Reader *reader, IrType type, uint32_t *content) {
    Lexer *lexer = &reader->lexer;
    const IrTypeInfo *info = type_info(reader, type);
    if (looking_at(reader, TOKEN_INTEGER) && info->kind == KIND_INTEGER && info->bits <= 64) {
        *content = emit_const(&reader->emitter, type, lexer->token.number);
        return lexer->at;
    }
    if (!starts_constant(&lexer->token))
        return NULL;
    *content = read_constant(reader, type);
    return lexer->previous_end;
}

// Returns the end of what is in the hole, or null if the text there is something else.
static const char *fill_hole(Reader *reader, Hole hole, const char *at, uint32_t *content) {
    Lexer *lexer = &reader->lexer;
    const Token *token = &lexer->token;
    if (*at == '%') {
        lexer_read_local(lexer, at);
        if (hole.kind == HOLE_VALUE)
            *content = use_local(reader, hole.detail);
        else if (hole.kind == HOLE_LABEL)
            *content = use_label(reader);
        else if (hole.kind != HOLE_END)
            return NULL;
        return lexer->at;
    }
    lexer_seek(lexer, lexer_location(lexer, at));
    if (hole.kind == HOLE_VALUE)
        return fill_with_constant(reader, hole.detail, content);
    if (hole.kind == HOLE_END)
        return starts_instruction(token) ? lexer->at : NULL;
    *content = (uint32_t)token->number;
    return hole.kind != HOLE_LABEL &&
                   token->kind == (hole.kind == HOLE_NODE ? TOKEN_METADATA : TOKEN_HASH) &&
                   token->numbered && token->number == *content
               ? lexer->at
               : NULL;
}

const Form *match_pattern(Reader *reader, const char *at, uint32_t *operands) {
    Patterns *patterns = &reader->patterns;
    const Lexer *lexer = &reader->lexer;
    const PatternEdge *edges = patterns->edges.items;
    uint32_t parent = root_for(reader, at), count = 0, operand_count = 0, tries = 0;
    for (uint32_t index = edges[parent].child; index && tries < MOST_SIBLINGS_TRIED;) {
        const PatternEdge *edge = &edges[index];
        uint32_t content = 0;
        const char *end = repeats_text(lexer, at, edge->offset, edge->length)
                              ? fill_hole(reader, edge->hole, at + edge->length, &content)
                              : NULL;
        if (!end) {
            index = edge->sibling;
            tries++;
            continue;
        }
        if (edge->hole.kind == HOLE_END) {
            patterns->hole_count = count;
            patterns->operand_count = operand_count;
            return &patterns->forms.items[edge->hole.detail];
        }
        patterns->holes[count++] = (FilledHole){edge->hole, lexer_location(lexer, at + edge->length),
                                                lexer_location(lexer, end), content};
        operands[operand_count] = content;
        operand_count += edge->hole.kind <= HOLE_LABEL;
        at = end;
        parent = index;
        index = edge->child;
        tries = 0;
    }
    patterns->matched_count = count;
    patterns->hole_count = 0;
    patterns->last_edge = parent;
    patterns->form.kind = FORM_NONE;
    return NULL;
}

bool take_matched_operand(Reader *reader, uint32_t *content) {
    Patterns *patterns = &reader->patterns;
    if (patterns->hole_count >= patterns->matched_count)
        return false;
    const FilledHole *filled = &patterns->holes[patterns->hole_count++];
    DIAG_CHECK(reader->arena->diag, filled->start == here(reader));
    *content = filled->content;
    lexer_seek(&reader->lexer, filled->end);
    return true;
}

void note_hole(Reader *reader, Hole hole, Location start) {
    Patterns *patterns = &reader->patterns;
    const Lexer *lexer = &reader->lexer;
    if (patterns->hole_count < MOST_HOLES)
        patterns->holes[patterns->hole_count] =
            (FilledHole){hole, start, lexer_location(lexer, lexer->previous_end)};
    patterns->hole_count++;
}

// Whether the instruction that was parsed is all that its line holds, and each of its holes is an
// operand of its form or comes after those.
static bool has_pattern(const Reader *reader, Location start) {
    const Patterns *patterns = &reader->patterns;
    const Lexer *lexer = &reader->lexer;
    if (patterns->form.kind == FORM_NONE || patterns->hole_count >= MOST_HOLES ||
        patterns->hole_count < patterns->operand_count || !starts_instruction(&lexer->token))
        return false;
    const char *text = lexer->source + start - 1;
    if (memchr(text, '\n', (size_t)(lexer->previous_end - text)) || !lexer_starts_line(lexer))
        return false;
    for (uint32_t i = 0; i < patterns->hole_count; i++) {
        const FilledHole *filled = &patterns->holes[i];
        if ((filled->hole.kind <= HOLE_LABEL) != (i < patterns->operand_count) ||
            lexer->source[filled->start - 2] != ' ') // or a token might run on into the hole
            return false;
    }
    return true;
}

static uint32_t keep_form(Reader *reader) {
    Patterns *patterns = &reader->patterns;
    Form form = patterns->form;
    if (form.call) {
        CallForm *kept = arena_copy(reader->arena, form.call, sizeof *kept);
        if (form.kind == FORM_INTRINSIC)
            kept->call.params = arena_copy(reader->arena, kept->call.params,
                                           patterns->operand_count * sizeof(IrParam));
        form.call = kept;
    }
    PUSH(reader->arena, patterns->forms, form);
    return patterns->forms.count - 1;
}

void add_pattern(Reader *reader, Location start) {
    Patterns *patterns = &reader->patterns;
    if (!has_pattern(reader, start))
        return;
    patterns->holes[patterns->hole_count] =
        (FilledHole){{HOLE_END, .detail = keep_form(reader)}, here(reader)};
    uint32_t parent = patterns->last_edge;
    for (uint32_t i = patterns->matched_count; i <= patterns->hole_count; i++) {
        const FilledHole *filled = &patterns->holes[i];
        Location from = i ? filled[-1].end : start;
        PatternEdge edge = {from - 1, filled->start - from, filled->hole,
                            patterns->edges.items[parent].child};
        patterns->edges.items[parent].child = patterns->edges.count;
        parent = patterns->edges.count;
        PUSH(reader->arena, patterns->edges, edge);
    }
    if (patterns->edges.count > MOST_EDGES)
        clear_patterns(reader);
}
