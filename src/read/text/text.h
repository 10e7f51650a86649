// What the parts of the text reader share. It reads the source once, from the top. Whatever is
// named before it is defined is mended at the end of its function, or of the module.
#ifndef GFXC_READ_TEXT_TEXT_H
#define GFXC_READ_TEXT_TEXT_H

#include "ir/team.h"
#include "read/annotations.h"
#include "read/intrinsics/intrinsics.h"
#include "read/text/names.h"
#include "read/text/patterns.h"

#define NOT_DEFINED UINT32_MAX

typedef struct GlobalName {
    String name;
    Location first_use;
    uint32_t symbol; // or NOT_DEFINED
    Intrinsic intrinsic;
} GlobalName;

typedef struct TypeName {
    Location name, body; // 0 until the definition is found
    IrType type;         // or NOT_DEFINED
} TypeName;

typedef struct Label {
    Location first_use;
    IrBlockId block; // or NOT_DEFINED
} Label;

typedef enum FixupKind {
    FIX_SYMBOL,     // an IR_GLOBAL whose aux is still a GlobalName
    FIX_ATTRIBUTES, // of the function, or of the call `value`
    FIX_RANGE,
    FIX_FPMATH,
    FIX_EXCLUDED_SPACES,
    FIX_FENCE_SPACES,
    FIX_ALIAS_SCOPES,
    FIX_EXCLUDED_SCOPES,
    FIX_TYPE_CLASS,
    FIX_LOOP,
    FIX_REGISTER_NAME,
    FIX_ABSOLUTE_SYMBOL,  // of the variable whose symbol is `value`
    FIX_FUNCTION_METADATA // the location is that of its name
} FixupKind;

// Where a node or a group of attributes is named, or spelt out.
typedef struct Reference {
    Location location;
    uint32_t number; // or NOT_DEFINED
} Reference;

// Work for when the whole module has been read.
typedef struct Fixup {
    IrFunction *function;
    IrValue value;
    Location location; // of the reference
    FixupKind kind;
    uint32_t number; // of the node or the group that the reference names, or NOT_DEFINED
} Fixup;

// A !dbg, until the whole module has been read.
typedef struct LineUse {
    Location location; // of the instruction or the function
    Reference node;    // at no location for a function that has none
} LineUse;

typedef VECTOR(LineUse) LineUses;

// A body that is left for a thread to read.
typedef struct DeferredBody {
    IrFunction *function;
    Location params, start;
    const char *end;
    LineUse own_line;
    LineUses line_uses; // that one and those of its instructions
} DeferredBody;

// The classes of the !tbaa tags that were met last, since a few serve all accesses.
typedef struct TypeClassCache {
    uint32_t tags[64]; // their numbers, plus one
    uint16_t classes[64];
} TypeClassCache;

// A float or a vector that a function has spelt out.
typedef struct KnownConstant {
    uint32_t offset, length; // with the character after it
    uint32_t generation;     // of the function's names
    IrValue value;
} KnownConstant;

enum { KNOWN_CONSTANT_BITS = 7 };

// The function at hand. The vectors are used again for the next one.
typedef struct Body {
    Names locals; // a meaning is twice a value, or twice a label's index plus one
    uint64_t next_number;
    KnownConstant constants[1 << KNOWN_CONSTANT_BITS];
    VECTOR(Label) labels;
    IndexVector placeholders; // IR_NOTHING values, whose aux becomes their definition
    IndexVector unfinished;   // instructions that may name a placeholder or a label
    IndexVector targets;      // the labels of all blocks' successors
    IndexVector positions;    // a side table for blocks
    bool needs_mending;       // the instruction at hand is among them
    IrFunction spare;         // holds the storage that the function is built in
} Body;

typedef struct Reader {
    Lexer lexer;
    Phrase flags, spelt_types[16]; // the last of each that took several tokens
    Emitter emitter;
    Body body;
    Patterns patterns;
    IrModule *module;
    Arena *arena;   // the module's
    Arena *scratch; // for the reader's own tables
    unsigned nesting;
    bool took_comma;        // the one before an instruction's metadata
    IrType function_result; // of the function type that was read last
    bool function_is_variadic;
    uint32_t function_param_count;
    IndexVector stack; // operands and fields, while their list is read
    VECTOR(IrParam) params;
    VECTOR(IrAttribute) attributes;
    Names global_names, type_names, group_names; // a meaning is an index, plus one
    Names node_names;                            // a meaning is the node's location
    VECTOR(GlobalName) globals;
    VECTOR(TypeName) types;
    VECTOR(IrAttributes) groups;
    bool found_all_types;
    VECTOR(Fixup) fixups;
    LineUses line_uses;
    bool has_lines, defers_bodies;
    VECTOR(DeferredBody) deferred;
    TypeClassCache type_classes;
    Location module_flags, opencl_version, printf_formats; // of the named nodes
} Reader;

#define FAIL(reader, location, ...) diag_fail((reader)->arena->diag, location, __VA_ARGS__)

static inline const Token *token_of(const Reader *reader) {
    return &reader->lexer.token;
}

static inline Location here(const Reader *reader) {
    return reader->lexer.token.location;
}

static inline bool looking_at(const Reader *reader, unsigned kind) {
    return reader->lexer.token.kind == kind;
}

static inline void next(Reader *reader) {
    lexer_next(&reader->lexer);
}

static inline bool accept_token(Reader *reader, unsigned kind) {
    return lexer_accept(&reader->lexer, kind);
}

static inline bool accept_word(Reader *reader, const char *word) {
    return lexer_accept_word(&reader->lexer, word);
}

static inline void expect(Reader *reader, char mark) {
    lexer_expect(&reader->lexer, mark);
}

// For `for (bool more = list_starts(...); more; more = list_goes_on(...))`. Both take the closer.
static inline bool list_starts(Reader *reader, char closer) {
    return !accept_token(reader, (unsigned char)closer);
}

static inline bool list_goes_on(Reader *reader, char closer) {
    if (accept_token(reader, ','))
        return true;
    expect(reader, closer);
    return false;
}

// Takes a comma. True if more of the instruction follows it, and not its metadata.
static inline bool accept_more(Reader *reader) {
    if (!accept_token(reader, ','))
        return false;
    reader->took_comma = looking_at(reader, TOKEN_METADATA);
    return !reader->took_comma;
}

static inline const IrTypeInfo *type_info(const Reader *reader, IrType type) {
    return &reader->module->types.infos.items[type];
}

static inline const char *type_name(const Reader *reader, IrType type) {
    return ir_type_name(reader->arena, &reader->module->types, type);
}

static inline void push(Reader *reader, uint32_t item) {
    PUSH(reader->scratch, reader->stack, item);
}

// Pops the stack to `base`. The items are good until the next push.
static inline const uint32_t *pop_list(Reader *reader, uint32_t base, uint32_t *count) {
    *count = reader->stack.count - base;
    reader->stack.count = base;
    return reader->stack.items + base;
}

static inline void enter_nesting(Reader *reader) {
    if (++reader->nesting > MAX_NESTING)
        FAIL(reader, here(reader), "types and constants nest at most %d deep", MAX_NESTING);
}

static inline void add_numbered_fixup(Reader *reader, FixupKind kind, IrValue value,
                                      Reference reference) {
    PUSH(reader->scratch, reader->fixups,
         (Fixup){reader->emitter.function, value, reference.location, kind, reference.number});
}

static inline void add_fixup(Reader *reader, FixupKind kind, IrValue value, Location location) {
    add_numbered_fixup(reader, kind, value, (Reference){location, NOT_DEFINED});
}

static inline Reference reference_at_hand(const Reader *reader) {
    const Token *token = token_of(reader);
    bool has_number = (token->kind == TOKEN_METADATA || token->kind == TOKEN_HASH) &&
                      token->numbered && token->number < NOT_DEFINED;
    return (Reference){token->location, has_number ? (uint32_t)token->number : NOT_DEFINED};
}

// type.c
IrType read_type(Reader *reader);
IrType read_sized_type(Reader *reader);
AddressSpace read_address_space(Reader *reader); // 0 unless `addrspace(N)` is at hand
void read_type_definition(Reader *reader);

// value.c
IrValue read_value(Reader *reader, IrType type);
IrValue read_constant_operand(Reader *reader, IrType type);
uint32_t read_label(Reader *reader);
IrValue read_operand(Reader *reader); // a type and a value
uint32_t take_global_name(Reader *reader);
// Calls `read_member` for each member of the vector, array or struct that is spelt out here.
typedef void MemberReader(Reader *reader, IrType type, uint32_t index, void *context);
void read_members(Reader *reader, IrType type, MemberReader *read_member, void *context);
String read_byte_string(Reader *reader, IrType type);

// initializer.c
void read_initializer(Reader *reader, IrVariable *variable, uint32_t name);
void read_aliasee(Reader *reader, IrSymbol *alias); // which is then a GlobalName

// attribute.c
uint32_t read_alignment(Reader *reader);
// Before a result's type these include the calling convention.
void read_param_attributes(Reader *reader, IrParam *param, Range *range, uint8_t *convention);
// Reads one into `reader->attributes`; a group becomes a fixup for `owner`: a call, 0 for the
// function, or NOT_DEFINED to drop it.
bool read_function_attribute(Reader *reader, IrValue owner);
IrAttributes take_attributes(Reader *reader);
void read_attribute_group(Reader *reader);
void apply_attribute_group(Reader *reader, const Fixup *fixup);
Range read_range_bounds(Reader *reader, bool typed_twice);

// metadata.c
void read_metadata_definition(Reader *reader);
void read_attachment(Reader *reader, IrValue value);
void attach_node(Reader *reader, IrValue value, String name, Reference node);
void read_function_attachment(Reader *reader);
void read_variable_attachment(Reader *reader); // of the symbol that is added next
// Returns a string's text, or nothing for a node.
String read_metadata_argument(Reader *reader);
void skip_attachment(Reader *reader);
void apply_metadata(Reader *reader, const Fixup *fixup);
void apply_named_metadata(Reader *reader);

// lines.c
void begin_lines(Reader *reader, Location function);
void note_line(Reader *reader, Location location, Reference node);
void resolve_lines(Reader *reader);

// instruction.c
unsigned read_flags(Reader *reader, unsigned allowed);
IrValue read_instruction(Reader *reader); // its result, or itself; 0 if it vanished
IrValue read_constant_expression(Reader *reader);

// form.c. The operands are values and labels, in the order of the text.
IrValue emit_form(Reader *reader, const Form *form, const uint32_t *operands);
// The same, and the form becomes that of the line's pattern.
IrValue emit_parsed(Reader *reader, Form form, const uint32_t *operands, uint32_t count);
void add_successor(Reader *reader, uint32_t label);

// patterns.c
void clear_patterns(Reader *reader);
// For the instruction at `at`. Fills the line's holes, and goes to the next instruction. After null
// the line must be parsed, with the functions that follow.
const Form *match_pattern(Reader *reader, const char *at);
// Passes over the operand at hand, if the match had read it before it failed.
bool take_matched_operand(Reader *reader, uint32_t *content);
void note_hole(Reader *reader, Hole hole, Location start); // once it has been passed
void add_pattern(Reader *reader, const char *start);
static inline void rule_out_pattern(Reader *reader) {
    reader->patterns.form.kind = FORM_NONE;
}

// memory.c
IrValue read_memory_instruction(Reader *reader, IrOp op);

// call.c
IrValue read_call(Reader *reader, unsigned tail);

// body.c
void begin_body(Reader *reader, IrFunction *function);
void define_local(Reader *reader, const Token *name, IrValue value); // unnamed if `name` is null
// These two leave the name at hand.
IrValue use_local(Reader *reader, IrType type);
uint32_t use_label(Reader *reader);
void read_body(Reader *reader);
void end_body(Reader *reader);
bool skip_use_list_order(Reader *reader); // false if none is at hand

// module.c
Reader *start_reader(IrModule *module, String source, Arena *scratch);
void apply_fixups(Reader *reader);

// threads.c
void defer_body(Reader *reader, Location params); // passes over the one at hand
void read_deferred_bodies(Reader *reader, IrTeam *team);

// symbol.c
void read_params(Reader *reader, IrFunction *function);
void read_function(Reader *reader);
void read_variable(Reader *reader);
void resolve_symbols(Reader *reader);
uint32_t symbol_of(Reader *reader, uint32_t global_name);

#endif
