// The top level of a module.
#include "read/read.h"
#include "read/text/text.h"

enum { MAX_SOURCE_SIZE_LOG2 = 30, BYTES_A_LINE = 64 };

static void refuse_binary_formats(const Arena *arena, String source) {
    static const struct {
        char magic[20], message[64];
    } formats[] = {
        {"\177ELF", "an ELF file, not LLVM IR"},
        {"\x03\x02\x23\x07", "SPIR-V, not LLVM IR"},
        {"!<arch>", "an archive, not LLVM IR"},
        {"__CLANG_OFFLOAD", "an offload bundle, not LLVM IR"},
        {"\x1f\x8b", "compressed with gzip"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd"},
        {"\xff\xfe", "UTF-16; save it as UTF-8"},
        {"\xfe\xff", "UTF-16; save it as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (string_starts_with(source, formats[i].magic))
            diag_fail(arena->diag, NO_LOCATION, "the input is %s", formats[i].message);
}

static _Noreturn void fail_at_top_level(const Reader *reader) {
    static const char c_words[][12] = {"include", "pragma", "define",     "if",      "ifdef",
                                       "ifndef",  "kernel", "__kernel",   "void",    "int",
                                       "float",   "static", "typedef",    "struct",  "extern",
                                       "inline",  "const",  "__global__", "template"};
    const Token *token = token_of(reader);
    for (size_t i = 0; i < COUNT_OF(c_words); i++)
        if ((token->kind >= TOKEN_WORD || token->kind == TOKEN_HASH) &&
            string_is(token->text, c_words[i]))
            FAIL(reader, token->location, C_SOURCE_MESSAGE);
    if (token->kind == TOKEN_WORD &&
        (token->text.data[0] == '.' || string_starts_with(token->text, "s_") ||
         string_starts_with(token->text, "v_")))
        FAIL(reader, token->location, "this looks like assembly, not LLVM IR");
    if (token->kind == TOKEN_NUMBER && string_is(token->text, "---"))
        FAIL(reader, token->location, "this looks like MIR, which is read only with -run-pass");
    lexer_fail_expected(&reader->lexer, "a definition or a declaration of LLVM IR");
}

static void read_target(Reader *reader) {
    next(reader);
    bool is_triple = accept_word(reader, "triple");
    if (!is_triple && !accept_word(reader, "datalayout"))
        lexer_fail_expected(&reader->lexer, "'triple' or 'datalayout'");
    expect(reader, '=');
    Location location = here(reader);
    String text = lexer_take_string(&reader->lexer);
    if (is_triple) {
        reader->module->triple = text;
        reader->module->triple_location = location;
    }
}

static void read_module_assembly(Reader *reader) {
    Location location = here(reader);
    next(reader);
    lexer_take(&reader->lexer, TOKEN_ASM, "'asm'");
    ir_add_module_assembly(reader->module, lexer_take_string(&reader->lexer), location);
}

static void skip_comdat(Reader *reader) {
    next(reader);
    expect(reader, '=');
    if (!accept_word(reader, "comdat"))
        lexer_fail_expected(&reader->lexer, "'comdat'");
    lexer_take(&reader->lexer, TOKEN_WORD, "a kind of comdat");
}

static void read_entity(Reader *reader) {
    switch (token_of(reader)->kind) {
    case TOKEN_DEFINE:
    case TOKEN_DECLARE: read_function(reader); break;
    case TOKEN_GLOBAL: read_variable(reader); break;
    case TOKEN_LOCAL: read_type_definition(reader); break;
    case TOKEN_METADATA: read_metadata_definition(reader); break;
    case TOKEN_ATTRIBUTES: read_attribute_group(reader); break;
    case TOKEN_TARGET: read_target(reader); break;
    case TOKEN_MODULE: read_module_assembly(reader); break;
    case TOKEN_COMDAT: skip_comdat(reader); break;
    case TOKEN_SOURCE_FILENAME:
        next(reader);
        expect(reader, '=');
        reader->module->source_name = lexer_take_string(&reader->lexer);
        break;
    default:
        if (!skip_use_list_order(reader))
            fail_at_top_level(reader);
    }
}

static void apply_symbol(Reader *reader, const Fixup *fixup) {
    IrInst *address = ir_inst(fixup->function, fixup->value);
    address->aux = symbol_of(reader, address->aux);
    const IrSymbol *symbol = &reader->module->symbols.items[address->aux];
    if (address->type != ir_pointer_type(symbol->space))
        FAIL(reader, fixup->location, "'@%.*s' has type %s, but is used as %s",
             STRING_ARGS(symbol->name), type_name(reader, ir_pointer_type(symbol->space)),
             type_name(reader, address->type));
}

Reader *start_reader(IrModule *module, String source, Arena *scratch) {
    Arena *arena = module->arena;
    Reader *reader = NEW(scratch, Reader);
    reader->scratch = scratch;
    reader->arena = arena;
    reader->module = module;
    reader->body.locals = reader->global_names = reader->type_names = reader->group_names =
        reader->node_names = names_create(scratch, source.length / 8);
    RESERVE(scratch, reader->stack, 32);
    lexer_start(&reader->lexer, arena, source);
    clear_patterns(reader);
    return reader;
}

void apply_fixups(Reader *reader) {
    FOR_EACH (Fixup, fixup, reader->fixups) {
        if (fixup->kind == FIX_SYMBOL)
            apply_symbol(reader, fixup);
        else if (fixup->kind == FIX_ATTRIBUTES)
            apply_attribute_group(reader, fixup);
        else
            apply_metadata(reader, fixup);
    }
    reader->fixups.count = 0;
}

// With no team, each body is read as it comes.
static void read_module(IrModule *module, String source, IrTeam *team, Arena *scratch) {
    Reader *reader = start_reader(module, source, scratch);
    reader->defers_bodies = team != NULL;
    while (!looking_at(reader, TOKEN_END))
        read_entity(reader);
    resolve_symbols(reader);
    if (team)
        read_deferred_bodies(reader, team);
    apply_fixups(reader);
    apply_named_metadata(reader);
    resolve_lines(reader);
}

static bool try_on_threads(IrModule *module, String source, IrTeam *team) {
    if (setjmp(module->arena->diag->escape))
        return false;
    read_module(module, source, team, module->arena);
    return true;
}

// If anything goes wrong on threads, one thread starts again. It finds the first error, or reads
// a file whose functions don't end on lines of their own.
static bool read_on_threads(IrModule *module, String source, IrTeam *team) {
    Arena *arena = module->arena;
    Diag *outer = arena->diag, own = {0};
    arena->diag = team->scratch->diag = &own;
    bool has_read = try_on_threads(module, source, team);
    arena->diag = team->scratch->diag = outer;
    if (!has_read)
        *module = (IrModule){arena, module->types};
    return has_read;
}

void read_text_into(IrModule *module, String source, IrTeam *team) {
    refuse_binary_formats(module->arena, source);
    if (source.length >> MAX_SOURCE_SIZE_LOG2)
        diag_fail(module->arena->diag, NO_LOCATION, "the input must be smaller than 1 GiB");
    if (team && ir_team_helps(team, source.length / BYTES_A_LINE) &&
        read_on_threads(module, source, team))
        return;
    // Later passes use the scratch arena again, so its pages cost less than fresh ones.
    read_module(module, source, NULL, team ? team->scratch : module->arena);
    if (team)
        arena_reset(team->scratch);
}

IrModule *read_text(Arena *arena, String source) {
    IrModule *module = ir_create_module(arena);
    read_text_into(module, source, NULL);
    return module;
}
