// Labels, names for expressions, and the directives that describe symbols.
#include "assembler/state.h"
#include "base/bits.h"

#include <elf.h>

enum { DEEPEST_DEFINITION = 64, MOST_SYMBOLS = 1 << 24, SECTION_OF_LDS = 0xff00 };

static bool is_numbered(String name) {
    for (uint32_t i = 0; i < name.length; i++)
        if (name.data[i] < '0' || name.data[i] > '9')
            return false;
    return name.length;
}

// In quotes, a backslash takes the next character as it is.
static String unescaped(const Assembly *assembly, String spelling) {
    if (!spelling.length || !memchr(spelling.data, '\\', spelling.length))
        return spelling;
    Buffer name = {.arena = assembly->arena};
    for (uint32_t i = 0; i < spelling.length; i++) {
        i += spelling.data[i] == '\\' && i + 1 < spelling.length &&
             (spelling.data[i + 1] == '\\' || spelling.data[i + 1] == '"');
        buffer_char(&name, spelling.data[i]);
    }
    return buffer_contents(&name);
}

uint32_t asm_add_symbol(Assembly *assembly, String name) {
    if (assembly->symbols.count == MOST_SYMBOLS)
        ASM_FAIL(assembly, "more than %d symbols are not supported", MOST_SYMBOLS);
    if (name.length && memchr(name.data, 0, name.length))
        ASM_FAIL(assembly, "a name can't hold a zero byte");
    PUSH(assembly->arena, assembly->module.symbols,
         (ObjectSymbol){name, .location = assembly->place.location});
    PUSH(assembly->arena, assembly->symbols, (AsmSymbol){.bytes.arena = assembly->arena});
    return assembly->symbols.count - 1;
}

uint32_t asm_symbol(Assembly *assembly, String spelling) {
    String name = unescaped(assembly, spelling);
    uint32_t *number = string_map_at(&assembly->symbol_numbers, name);
    if (!*number)
        *number = asm_add_symbol(assembly, name);
    return *number;
}

uint32_t asm_read_symbol(Assembly *assembly, Scanner *scanner) {
    String name = scanner_name(scanner);
    if (!name.length)
        scanner_fail(scanner, "expected a name");
    asm_check(assembly, scanner);
    return asm_symbol(assembly, name);
}

// How many of its definitions come before the statement.
static uint32_t count_earlier(const AsmSymbol *symbol, uint32_t statement) {
    uint32_t low = 0;
    for (uint32_t high = symbol->definitions.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (symbol->definitions.items[middle].expression.place.statement < statement)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static IsaValue value_of(Assembly *assembly, uint32_t symbol, uint32_t index) {
    AsmDefinition *definition = &assembly->symbols.items[symbol].definitions.items[index];
    if (definition->value.is_unknown && assembly->is_finishing) {
        if (assembly->depth++ == DEEPEST_DEFINITION)
            ASM_FAIL(assembly, "'%.*s' is defined by itself, or through more than %d later names",
                     STRING_ARGS(asm_object_symbol(assembly, symbol)->name), DEEPEST_DEFINITION);
        definition->value = asm_evaluate(assembly, &definition->expression);
        assembly->depth--;
    }
    IsaValue value = definition->value;
    if (value.section && !object_is_local(asm_object_symbol(assembly, symbol)) &&
        asm_object_symbol(assembly, value.section)->kind == OBJECT_SECTION)
        value.symbol = symbol;
    return value;
}

static IsaValue start_of(uint32_t symbol) {
    return (IsaValue){.section = symbol, .symbol = symbol, .uses_labels = true};
}

// A name means its last definition before the statement, or else its first. 1b and 1f are the
// nearest label 1 backwards and forwards.
bool asm_find(void *context, String spelling, IsaValue *value) {
    Assembly *assembly = context;
    if (string_is(spelling, ".")) {
        *value = start_of(assembly->place.section);
        value->number = assembly->place.offset;
        return true;
    }
    String name = unescaped(assembly, spelling), stem = {name.data, name.length - !!name.length};
    char direction = is_numbered(stem) ? name.data[stem.length] : 0;
    bool is_directed = direction == 'b' || direction == 'f';
    uint32_t symbol = string_map_get(&assembly->symbol_numbers, is_directed ? stem : name);
    const AsmSymbol *known = &assembly->symbols.items[symbol];
    uint32_t earlier = count_earlier(known, assembly->place.statement);
    uint32_t index = direction == 'f' || (!earlier && !is_directed) ? earlier : earlier - 1;
    if (index < known->definitions.count) {
        *value = value_of(assembly, symbol, index);
        return true;
    }
    *value = (IsaValue){.is_unknown = true};
    if (!assembly->is_finishing)
        return false;
    uint32_t section = string_map_get(&assembly->section_numbers, name);
    if (!section && (is_directed || string_starts_with(name, ".L")))
        ASM_FAIL(assembly, "the label '%.*s' is not defined", STRING_ARGS(name));
    *value = start_of(section ? section : asm_symbol(assembly, spelling));
    return true;
}

static void define(Assembly *assembly, uint32_t symbol, AsmDefinition definition, bool is_label) {
    AsmSymbol *known = &assembly->symbols.items[symbol];
    ObjectSymbol *object = asm_object_symbol(assembly, symbol);
    if (object->kind == OBJECT_VALUE ||
        (known->definitions.count && (is_label || known->is_label) && !is_numbered(object->name)))
        ASM_FAIL(assembly, "'%.*s' is already defined", STRING_ARGS(object->name));
    if (string_is(object->name, "."))
        ASM_FAIL(assembly, "moving '.' is not supported");
    known->is_label = is_label;
    object->location = assembly->place.location;
    PUSH(assembly->arena, known->definitions, definition);
}

void asm_define_label(Assembly *assembly, uint32_t symbol) {
    IsaValue value = {asm_offset(assembly), assembly->section, symbol, .uses_labels = true};
    define(assembly, symbol, (AsmDefinition){value, {.place = assembly->place}}, true);
}

void asm_define_number(Assembly *assembly, uint32_t symbol, uint64_t number) {
    define(assembly, symbol, (AsmDefinition){{number}, {.place = assembly->place}}, false);
}

AsmExpression asm_read_expression(Assembly *assembly, Scanner *scanner, IsaValue *value) {
    String text = scanner_rest(scanner);
    *value = scanner_value(scanner);
    asm_check(assembly, scanner);
    text.length -= scanner_rest(scanner).length;
    AsmExpression expression = {text, assembly->place};
    expression.place.offset = asm_offset(assembly);
    expression.place.location = preprocess_location(&assembly->preprocessor, text.data);
    return expression;
}

void asm_assign(Assembly *assembly, String name, Scanner *scanner) {
    AsmDefinition definition;
    definition.expression = asm_read_expression(assembly, scanner, &definition.value);
    if (scanner_rest(scanner).length)
        scanner_fail(scanner, "unexpected text after the directive");
    define(assembly, asm_symbol(assembly, name), definition, false);
}

IsaValue asm_evaluate(Assembly *assembly, const AsmExpression *expression) {
    AsmPlace outer = assembly->place;
    assembly->place = expression->place;
    Scanner scanner = {expression->text, .symbols = &assembly->names};
    IsaValue value = scanner_value(&scanner);
    asm_check(assembly, &scanner);
    assembly->place = outer;
    return value;
}

uint64_t asm_evaluate_number(Assembly *assembly, const AsmExpression *expression) {
    IsaValue value = asm_evaluate(assembly, expression);
    if (!isa_value_is_number(value))
        diag_fail(assembly->arena->diag, expression->place.location,
                  "expected a number, and not an address or a name that is not defined");
    return value.number;
}

void asm_resolve_definitions(Assembly *assembly) {
    for (uint32_t symbol = 1; symbol < assembly->symbols.count; symbol++)
        for (uint32_t i = 0; i < assembly->symbols.items[symbol].definitions.count; i++)
            value_of(assembly, symbol, i);
}

static void read_type(Assembly *assembly, Scanner *scanner) {
    static const NamedValue types[] = {{"function", STT_FUNC},
                                       {"STT_FUNC", STT_FUNC},
                                       {"object", STT_OBJECT},
                                       {"STT_OBJECT", STT_OBJECT},
                                       {"notype", STT_NOTYPE},
                                       {"STT_NOTYPE", STT_NOTYPE},
                                       {""}};
    uint32_t symbol = asm_read_symbol(assembly, scanner);
    scanner_accept(scanner, ",");
    if (!scanner_accept(scanner, "@"))
        scanner_accept(scanner, "%");
    const NamedValue *type = named_value_find(types, scanner_name(scanner));
    if (!type)
        ASM_FAIL(assembly, "expected @function, @object or @notype");
    asm_object_symbol(assembly, symbol)->elf.type = type->value;
}

// .comm, .lcomm and .amdgpu_lds: a name, a size and an alignment, of which the first two give the
// logarithm. A local one goes into .bss.
static void read_common(Assembly *assembly, String word, Scanner *scanner) {
    uint32_t symbol = asm_read_symbol(assembly, scanner);
    bool is_lds = string_is(word, ".amdgpu_lds");
    scanner_expect(scanner, ',');
    uint64_t size = scanner_integer(scanner);
    uint64_t alignment = is_lds ? 4 : 1;
    if (scanner_accept(scanner, ","))
        alignment =
            is_lds ? scanner_integer(scanner) : UINT64_C(1) << scanner_in_range(scanner, 0, 31);
    asm_check(assembly, scanner);
    if (!is_power_of_two(alignment))
        ASM_FAIL(assembly, "an alignment must be a power of two");
    ObjectSymbol *object = asm_object_symbol(assembly, symbol);
    AsmSymbol *known = &assembly->symbols.items[symbol];
    object->size = size;
    object->elf.type = STT_OBJECT;
    if (!is_lds && (string_is(word, ".lcomm") || (known->has_binding && object_is_local(object)))) {
        uint32_t outer = assembly->section;
        assembly->section =
            asm_section(assembly, STRING(".bss"), (ObjectElf){SHT_NOBITS, SHF_ALLOC | SHF_WRITE});
        asm_align(assembly, alignment);
        asm_define_label(assembly, symbol);
        asm_emit(assembly, NULL, size);
        assembly->section = outer;
        return;
    }
    if (known->definitions.count)
        ASM_FAIL(assembly, "'%.*s' is already defined", STRING_ARGS(object->name));
    object->kind = OBJECT_VALUE;
    object->binding = known->has_binding ? object->binding : BINDING_GLOBAL;
    object->alias_offset = alignment;
    object->elf.special_section = is_lds ? SECTION_OF_LDS : SHN_COMMON;
}

bool asm_symbol_directive(Assembly *assembly, String word, Scanner *scanner) {
    static const NamedValue bindings[] = {{".globl", BINDING_GLOBAL},
                                          {".global", BINDING_GLOBAL},
                                          {".weak", BINDING_WEAK},
                                          {".local", BINDING_LOCAL},
                                          {""}};
    static const NamedValue visibilities[] = {{".hidden", OBJECT_HIDDEN},
                                              {".internal", OBJECT_HIDDEN},
                                              {".protected", OBJECT_PROTECTED},
                                              {""}};
    const NamedValue *binding = named_value_find(bindings, word);
    const NamedValue *visibility = named_value_find(visibilities, word);
    if (binding || visibility) {
        do {
            uint32_t symbol = asm_read_symbol(assembly, scanner);
            assembly->symbols.items[symbol].has_binding |= binding != NULL;
            if (binding)
                asm_object_symbol(assembly, symbol)->binding = (uint8_t)binding->value;
            else
                asm_object_symbol(assembly, symbol)->visibility = (uint8_t)visibility->value;
        } while (scanner_accept(scanner, ","));
    } else if (string_is(word, ".type")) {
        read_type(assembly, scanner);
    } else if (string_is(word, ".size")) {
        uint32_t symbol = asm_read_symbol(assembly, scanner);
        scanner_expect(scanner, ',');
        assembly->symbols.items[symbol].size =
            asm_read_expression(assembly, scanner, &(IsaValue){0});
    } else if (string_is(word, ".comm") || string_is(word, ".lcomm") ||
               string_is(word, ".amdgpu_lds")) {
        read_common(assembly, word, scanner);
    } else if (string_is(word, ".extern")) { // every name that is not defined is external
        asm_read_symbol(assembly, scanner);
    } else {
        return false;
    }
    return true;
}

// A name for a label takes the label's type and size, unless it has its own.
static void finish_definition(Assembly *assembly, uint32_t symbol) {
    const AsmSymbol *known = &assembly->symbols.items[symbol];
    ObjectSymbol *object = asm_object_symbol(assembly, symbol);
    IsaValue value = LAST(known->definitions).value;
    bool is_temporary = string_starts_with(object->name, ".L") || is_numbered(object->name);
    if (is_temporary && object_is_local(object) && !known->is_used)
        return;
    object->alias_offset = value.number;
    if (isa_value_is_number(value)) {
        object->kind = OBJECT_VALUE;
        object->elf.special_section = SHN_ABS;
    } else if (!value.subtracted && !value.relocation &&
               asm_object_symbol(assembly, value.section)->kind == OBJECT_SECTION) {
        const ObjectSymbol *label = asm_object_symbol(assembly, value.symbol);
        object->kind = OBJECT_LABEL;
        object->aliasee = value.section;
        if (label->kind != OBJECT_SECTION && !object->elf.type)
            object->elf.type = label->elf.type;
        if (label->kind != OBJECT_SECTION && !known->size.text.length)
            object->size = label->size;
    } else if (!object_is_local(object) || known->is_used) {
        diag_fail(assembly->arena->diag, object->location,
                  "'%.*s' is neither a number nor a place in this file", STRING_ARGS(object->name));
    }
}

void asm_finish_symbols(Assembly *assembly) {
    for (uint32_t symbol = 1; symbol < assembly->symbols.count; symbol++) {
        AsmExpression size = assembly->symbols.items[symbol].size;
        if (size.text.length) {
            uint64_t number = asm_evaluate_number(assembly, &size);
            asm_object_symbol(assembly, symbol)->size = number;
        }
    }
    for (uint32_t symbol = 1; symbol < assembly->symbols.count; symbol++) {
        const AsmSymbol *known = &assembly->symbols.items[symbol];
        ObjectSymbol *object = asm_object_symbol(assembly, symbol);
        if (object->kind == OBJECT_SECTION) {
            object->bytes = known->bytes.items;
        } else if (known->definitions.count) {
            finish_definition(assembly, symbol);
        } else if (object->kind == OBJECT_ABSENT &&
                   (known->is_used || known->has_binding || object->visibility)) {
            object->kind = OBJECT_UNDEFINED;
            object->binding = object->binding == BINDING_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
        }
    }
    // A group needs a symbol for its name, though the text has none.
    for (uint32_t symbol = 1; symbol < assembly->symbols.count; symbol++) {
        uint32_t group = asm_object_symbol(assembly, symbol)->elf.group;
        ObjectSymbol *signature = asm_object_symbol(assembly, group ? group - 1 : 0);
        if (group && signature->kind == OBJECT_ABSENT)
            *signature = (ObjectSymbol){signature->name, .kind = OBJECT_LABEL, .aliasee = symbol};
    }
}
