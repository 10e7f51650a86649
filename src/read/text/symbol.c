// Functions' headers, variables and aliases.
#include "read/text/text.h"

// Returns whether the linkage is one that only declares.
static bool read_linkage(Reader *reader, IrSymbol *symbol) {
    bool declares = false;
    for (const Token *token = token_of(reader);;) {
        unsigned payload = token->payload;
        if (accept_token(reader, TOKEN_LINKAGE)) {
            symbol->linkage = (uint8_t)payload;
            symbol->is_odr = payload & LINKAGE_ODR;
            declares = payload & LINKAGE_DECLARES;
        } else if (accept_token(reader, TOKEN_VISIBILITY)) {
            symbol->visibility = (uint8_t)payload;
        } else if (accept_word(reader, "dso_local")) {
            symbol->dso_local = true;
        } else if (!accept_word(reader, "dso_preemptable") && !accept_word(reader, "dllimport") &&
                   !accept_word(reader, "dllexport")) {
            break;
        }
    }
    symbol->dso_local |=
        symbol->linkage >= LINKAGE_INTERNAL || (symbol->visibility != VISIBILITY_DEFAULT &&
                                                !(declares && symbol->linkage == LINKAGE_WEAK));
    return declares;
}

static bool skip_unnamed_address(Reader *reader) {
    return accept_word(reader, "unnamed_addr") || accept_word(reader, "local_unnamed_addr");
}

// What may follow both a function's parameters and a variable's initialiser.
static bool read_placement(Reader *reader, IrSymbol *symbol) {
    if (looking_at(reader, TOKEN_ALIGN)) {
        symbol->alignment = read_alignment(reader);
    } else if (accept_word(reader, "section")) {
        symbol->section = lexer_take_string(&reader->lexer);
    } else if (accept_word(reader, "partition") || accept_word(reader, "code_model")) {
        lexer_take_string(&reader->lexer);
    } else if (!accept_word(reader, "comdat")) {
        return false;
    } else if (looking_at(reader, '(')) {
        lexer_skip_brackets(&reader->lexer);
    }
    return true;
}

static uint32_t add_symbol(Reader *reader, uint32_t name, IrSymbol symbol) {
    GlobalName *global = &reader->globals.items[name];
    if (global->symbol != NOT_DEFINED)
        FAIL(reader, symbol.location, "'@%.*s' is defined twice", STRING_ARGS(global->name));
    symbol.name = global->name;
    global->symbol = reader->module->symbols.count;
    PUSH(reader->arena, reader->module->symbols, symbol);
    return global->symbol;
}

static void read_param(Reader *reader, IrFunction *function) {
    reader->emitter.location = here(reader);
    IrParam param = {.type = read_sized_type(reader)};
    Range range = {0};
    read_param_attributes(reader, &param, &range, NULL);
    IrValue value =
        emit_with(&reader->emitter, IR_PARAM, 0, reader->params.count, param.type, NULL, 0);
    add_range(function, value, range);
    const Token *name = looking_at(reader, TOKEN_LOCAL) ? token_of(reader) : NULL;
    define_local(reader, name, value);
    if (name && !name->numbered)
        param.name = name->text;
    accept_token(reader, TOKEN_LOCAL);
    PUSH(reader->scratch, reader->params, param);
}

void read_params(Reader *reader, IrFunction *function) {
    reader->params.count = 0;
    expect(reader, '(');
    for (bool more = list_starts(reader, ')'); more; more = list_goes_on(reader, ')')) {
        if (function->is_variadic)
            lexer_fail_expected_mark(&reader->lexer, ')');
        if (!looking_at(reader, TOKEN_DOTS)) {
            read_param(reader, function);
            continue;
        }
        reader->emitter.location = here(reader);
        next(reader);
        IrParam extra = emit_variadic_param(&reader->emitter, reader->params.count);
        PUSH(reader->scratch, reader->params, extra);
    }
    function->param_count = reader->params.count;
    function->params =
        arena_copy(reader->arena, reader->params.items, reader->params.count * sizeof(IrParam));
}

static void refuse_word(Reader *reader, const char *word) {
    Location location = here(reader);
    if (accept_word(reader, word))
        FAIL(reader, location, "'%s' is not supported", word);
}

// A declaration has no body to end its attributes, so a word on a new line does.
static IrAttributes read_function_suffix(Reader *reader, IrSymbol *symbol, IrValue owner) {
    skip_unnamed_address(reader);
    symbol->space = read_address_space(reader);
    do {
        if (!symbol->is_defined && lexer_starts_line(&reader->lexer) &&
            looking_at(reader, TOKEN_WORD))
            break;
        if (accept_word(reader, "personality")) { // which only unwinding would call
            read_type(reader);
            take_global_name(reader);
        }
        refuse_word(reader, "prefix");
        refuse_word(reader, "prologue");
        refuse_word(reader, "gc");
    } while (read_placement(reader, symbol) || read_function_attribute(reader, owner));
    return take_attributes(reader);
}

// An intrinsic is known by its name alone.
static void skip_intrinsic_declaration(Reader *reader, IrSymbol *symbol) {
    if (symbol->is_defined)
        FAIL(reader, symbol->location, "an intrinsic can't be defined");
    if (!looking_at(reader, '('))
        lexer_fail_expected_mark(&reader->lexer, '(');
    lexer_skip_brackets(&reader->lexer);
    read_function_suffix(reader, symbol, NOT_DEFINED);
}

void read_function(Reader *reader) {
    IrSymbol symbol = {.kind = SYMBOL_FUNCTION, .is_defined = looking_at(reader, TOKEN_DEFINE)};
    next(reader);
    while (looking_at(reader, TOKEN_METADATA))
        skip_attachment(reader);
    read_linkage(reader, &symbol);
    IrParam result = {0};
    uint8_t convention = CONVENTION_C;
    read_param_attributes(reader, &result, &(Range){0}, &convention);
    result.type = read_type(reader);
    symbol.location = here(reader);
    uint32_t name = take_global_name(reader);
    if (string_starts_with(reader->globals.items[name].name, "llvm.")) {
        skip_intrinsic_declaration(reader, &symbol);
        return;
    }
    if (type_info(reader, result.type)->kind == KIND_OTHER)
        FAIL(reader, symbol.location, "the type of this function's result has no size");
    IrFunction *function = symbol.function = NEW_UNSET(reader->arena, IrFunction, 1);
    *function = (IrFunction){reader->module, reader->arena, .convention = convention, result};
    begin_body(reader, function);
    Location params = here(reader);
    read_params(reader, function);
    function->attributes = read_function_suffix(reader, &symbol, 0);
    function->symbol = add_symbol(reader, name, symbol);
    if (symbol.is_defined)
        begin_lines(reader, symbol.location);
    while (symbol.is_defined && looking_at(reader, TOKEN_METADATA))
        read_function_attachment(reader);
    if (symbol.is_defined && reader->defers_bodies)
        defer_body(reader, params);
    else if (symbol.is_defined)
        read_body(reader);
    end_body(reader);
}

static void read_variable_suffix(Reader *reader, IrSymbol *symbol) {
    while (accept_token(reader, ',')) {
        if (looking_at(reader, TOKEN_METADATA))
            read_variable_attachment(reader);
        else if (!read_placement(reader, symbol) && !accept_word(reader, "no_sanitize_address") &&
                 !accept_word(reader, "sanitize_address_dyninit"))
            lexer_fail_expected(&reader->lexer, "an alignment, a section or metadata");
    }
    while (!looking_at(reader, TOKEN_WORD) && read_function_attribute(reader, NOT_DEFINED)) {
    }
    take_attributes(reader);
}

void read_variable(Reader *reader) {
    IrSymbol symbol = {.location = here(reader)};
    uint32_t name = take_global_name(reader);
    expect(reader, '=');
    symbol.is_defined = !read_linkage(reader, &symbol);
    refuse_word(reader, "thread_local");
    skip_unnamed_address(reader);
    refuse_word(reader, "ifunc");
    if (accept_word(reader, "alias")) {
        read_type(reader);
        expect(reader, ',');
        symbol.kind = SYMBOL_ALIAS;
        symbol.is_defined = true;
        read_aliasee(reader, &symbol);
    } else {
        IrVariable *variable = symbol.variable = NEW(reader->arena, IrVariable);
        symbol.kind = SYMBOL_VARIABLE;
        symbol.space = read_address_space(reader);
        variable->externally_initialized = accept_word(reader, "externally_initialized");
        variable->is_constant =
            lexer_take(&reader->lexer, TOKEN_VARIABLE, "'global' or 'constant'");
        variable->type = symbol.is_defined ? read_sized_type(reader) : read_type(reader);
        if (symbol.is_defined)
            read_initializer(reader, variable, name);
    }
    read_variable_suffix(reader, &symbol);
    add_symbol(reader, name, symbol);
}

uint32_t symbol_of(Reader *reader, uint32_t global_name) {
    const GlobalName *global = &reader->globals.items[global_name];
    if (global->symbol == NOT_DEFINED)
        FAIL(reader, global->first_use, "'@%.*s' is not defined or declared",
             STRING_ARGS(global->name));
    return global->symbol;
}

// Afterwards no alias names another.
static void shorten_alias(Reader *reader, IrSymbol *alias) {
    const IrSymbol *symbols = reader->module->symbols.items;
    for (unsigned steps = 0; symbols[alias->aliasee].kind == SYMBOL_ALIAS; steps++) {
        if (steps == LONGEST_ALIAS_CHAIN)
            FAIL(reader, alias->location, "this alias leads round a cycle, or through %d others",
                 LONGEST_ALIAS_CHAIN);
        alias->offset += symbols[alias->aliasee].offset;
        alias->aliasee = symbols[alias->aliasee].aliasee;
    }
}

void resolve_symbols(Reader *reader) {
    FOR_EACH (IrSymbol, symbol, reader->module->symbols) {
        if (symbol->kind == SYMBOL_ALIAS)
            symbol->aliasee = symbol_of(reader, symbol->aliasee);
        if (symbol->kind == SYMBOL_VARIABLE)
            FOR_EACH (IrRelocation, relocation, symbol->variable->relocations)
                relocation->symbol = symbol_of(reader, relocation->symbol);
    }
    FOR_EACH (IrSymbol, symbol, reader->module->symbols)
        if (symbol->kind == SYMBOL_ALIAS)
            shorten_alias(reader, symbol);
}
