// Functions' headers, variables and aliases. A symbol is declared when the module is opened, with
// what linking needs, and the rest is read when it is loaded.
#include "base/bits.h"
#include "read/bitcode/bitcode.h"

// The fields of each record, after the name's two.
enum {
    FUNCTION_TYPE,
    FUNCTION_CONVENTION,
    FUNCTION_IS_DECLARATION,
    FUNCTION_LINKAGE,
    FUNCTION_ATTRIBUTES,
    FUNCTION_ALIGNMENT,
    FUNCTION_SECTION,
    FUNCTION_VISIBILITY,
    FUNCTION_GC,
    FUNCTION_PROLOGUE = 10,
    FUNCTION_PREFIX = 13,
    FUNCTION_PERSONALITY,
    FUNCTION_DSO_LOCAL,
    FUNCTION_SPACE
};
enum {
    VARIABLE_TYPE,
    VARIABLE_FLAGS,
    VARIABLE_INITIALIZER,
    VARIABLE_LINKAGE,
    VARIABLE_ALIGNMENT,
    VARIABLE_SECTION,
    VARIABLE_VISIBILITY,
    VARIABLE_THREAD_LOCAL,
    VARIABLE_EXTERNALLY_INITIALIZED = 9,
    VARIABLE_ATTRIBUTES = 12,
    VARIABLE_DSO_LOCAL
};
enum {
    ALIAS_TYPE,
    ALIAS_SPACE,
    ALIAS_ALIASEE,
    ALIAS_LINKAGE,
    ALIAS_VISIBILITY,
    ALIAS_THREAD_LOCAL = 6,
    ALIAS_DSO_LOCAL = 8
};
enum { LEAST_FIELDS = 4, VARIABLE_IS_CONSTANT = 1, VARIABLE_EXPLICIT_TYPE = 2 };

// Older writers leave out the last ones.
static uint64_t field_at(Fields fields, uint32_t index) {
    return index < fields.left ? fields.next[index] : 0;
}

static void decode_linkage(const Bitcode *reader, IrSymbol *symbol, uint64_t linkage,
                           uint64_t visibility, bool dso_local) {
    enum { EXTERN_WEAK = 7, ODR = 0x80 };
    static const uint8_t linkages[] = {[1] = LINKAGE_WEAK,
                                       [2] = LINKAGE_APPENDING,
                                       [3] = LINKAGE_INTERNAL,
                                       [4] = LINKAGE_LINKONCE,
                                       [EXTERN_WEAK] = LINKAGE_WEAK,
                                       [8] = LINKAGE_WEAK,
                                       [9] = LINKAGE_PRIVATE,
                                       [10] = LINKAGE_WEAK | ODR,
                                       [11] = LINKAGE_LINKONCE | ODR,
                                       [12] = LINKAGE_AVAILABLE_EXTERNALLY,
                                       [13] = LINKAGE_PRIVATE,
                                       [14] = LINKAGE_PRIVATE,
                                       [16] = LINKAGE_WEAK,
                                       [17] = LINKAGE_WEAK | ODR,
                                       [18] = LINKAGE_LINKONCE,
                                       [19] = LINKAGE_LINKONCE | ODR};
    if (linkage >= COUNT_OF(linkages))
        fail_unknown(reader, "linkage", linkage);
    if (visibility > VISIBILITY_PROTECTED)
        fail_unknown(reader, "visibility", visibility);
    symbol->linkage = linkages[linkage] & ~ODR;
    symbol->is_odr = linkages[linkage] & ODR;
    symbol->visibility = (uint8_t)visibility;
    symbol->dso_local = dso_local || symbol->linkage >= LINKAGE_INTERNAL ||
                        (visibility != VISIBILITY_DEFAULT && linkage != EXTERN_WEAK);
    if (!symbol->is_defined && symbol->linkage > LINKAGE_WEAK)
        fail_malformed(reader, "a declaration has the linkage of a definition");
}

static String take_name(Bitcode *reader, Fields *fields) {
    uint64_t offset = take(reader, fields), length = take(reader, fields);
    String table = reader->string_table;
    if (offset > table.length || length > table.length - offset)
        fail_malformed(reader, "a name is outside the table of strings");
    if (!length) {
        Buffer name = {.arena = reader->arena};
        buffer_text(&name, "__unnamed_");
        buffer_decimal(&name, ++reader->unnamed_count);
        return buffer_contents(&name);
    }
    spend(reader, length);
    if (memchr(table.data + offset, 0, length))
        BITCODE_FAIL(reader, "a name can't hold a null byte");
    return (String){table.data + offset, (uint32_t)length};
}

void declare_symbol(Bitcode *reader, const BitEntry *found) {
    const BitRecord *record = &found->record;
    SymbolEntry entry = {found->bit, .convention = CONVENTION_C};
    Fields fields = fields_of(record);
    IrSymbol symbol = {take_name(reader, &fields), .location = reader->emitter.location};
    if (fields.left < LEAST_FIELDS || reader->values.count != reader->symbols.count)
        fail_malformed(reader, "a symbol's record is too short, or out of place");
    uint64_t space;
    if (record->code == MODULE_FUNCTION) {
        symbol.kind = SYMBOL_FUNCTION;
        symbol.is_defined = !field_at(fields, FUNCTION_IS_DECLARATION);
        space = field_at(fields, FUNCTION_SPACE);
        convention_numbered(field_at(fields, FUNCTION_CONVENTION), &entry.convention);
        decode_linkage(reader, &symbol, field_at(fields, FUNCTION_LINKAGE),
                       field_at(fields, FUNCTION_VISIBILITY), field_at(fields, FUNCTION_DSO_LOCAL));
    } else if (record->code == MODULE_VARIABLE) {
        symbol.kind = SYMBOL_VARIABLE;
        symbol.is_defined = field_at(fields, VARIABLE_INITIALIZER);
        space = field_at(fields, VARIABLE_FLAGS) >> 2;
        decode_linkage(reader, &symbol, field_at(fields, VARIABLE_LINKAGE),
                       field_at(fields, VARIABLE_VISIBILITY), field_at(fields, VARIABLE_DSO_LOCAL));
    } else {
        symbol.kind = SYMBOL_ALIAS;
        symbol.is_defined = true;
        space = field_at(fields, ALIAS_SPACE);
        decode_linkage(reader, &symbol, field_at(fields, ALIAS_LINKAGE),
                       field_at(fields, ALIAS_VISIBILITY), field_at(fields, ALIAS_DSO_LOCAL));
    }
    symbol.space = (uint8_t)decode_space(reader, space);
    spend(reader, fields.left);
    entry.is_intrinsic = symbol.kind == SYMBOL_FUNCTION && string_starts_with(symbol.name, "llvm.");
    if (entry.is_intrinsic && (symbol.is_defined || symbol.space))
        BITCODE_FAIL(reader, "an intrinsic can't be defined, or have an address space");
    if (entry.is_intrinsic)
        entry.intrinsic = intrinsic_named(symbol.name);
    PUSH(reader->arena, reader->symbols, entry);
    PUSH(reader->arena, reader->values, (ValueEntry){.record.code = VALUE_SYMBOL});
    PUSH(reader->arena, reader->module->symbols, symbol);
}

// Those after the name. They are good until the next record is read.
static Fields symbol_fields(Bitcode *reader, uint32_t index) {
    BitRecord record = bitstream_record_at(&reader->stream, &reader->module_block,
                                           reader->symbols.items[index].record);
    Fields fields = fields_of(&record);
    spend(reader, fields.left);
    take(reader, &fields);
    take(reader, &fields);
    return fields;
}

static void refuse_field(const Bitcode *reader, Fields fields, uint32_t index, const char *word) {
    if (field_at(fields, index))
        BITCODE_FAIL(reader, "'%s' is not supported", word);
}

static void decode_placement(Bitcode *reader, IrSymbol *symbol, uint64_t alignment,
                             uint64_t section) {
    symbol->alignment = decode_alignment(reader, alignment);
    if (section)
        symbol->section = *ITEM_AT(reader, reader->sections, section - 1, "a section");
}

static void decode_params(Bitcode *reader, IrFunction *function, Fields types,
                          uint64_t attributes) {
    uint32_t count = function->param_count = types.left;
    spend(reader, 4 * (uint64_t)count);
    function->params = NEW_ARRAY(reader->arena, IrParam, count + 1); // it may be variadic
    Range *ranges = NEW_ARRAY(reader->arena, Range, count);
    for (uint32_t i = 0; i < count; i++)
        function->params[i].type = sized_type_numbered(reader, take(reader, &types));
    apply_attributes(reader, attributes,
                     (Attributed){&function->attributes, &function->result, function->params, count,
                                  &(Range){0}, ranges});
    for (uint32_t i = 0; i < count; i++)
        add_range(function,
                  emit_with(&reader->emitter, IR_PARAM, 0, i, function->params[i].type, NULL, 0),
                  ranges[i]);
}

static void load_function(Bitcode *reader, IrSymbol *symbol, uint32_t index) {
    Fields fields = symbol_fields(reader, index);
    IrFunction *function = symbol->function = NEW_UNSET(reader->arena, IrFunction, 1);
    *function = (IrFunction){reader->module, reader->arena, index};
    start_function(reader, function);
    if (reader->symbols.items[index].is_intrinsic)
        return;
    refuse_field(reader, fields, FUNCTION_GC, "gc");
    refuse_field(reader, fields, FUNCTION_PROLOGUE, "prologue");
    refuse_field(reader, fields, FUNCTION_PREFIX, "prefix");
    if (!convention_numbered(field_at(fields, FUNCTION_CONVENTION), &function->convention))
        fail_unknown(reader, "calling convention", field_at(fields, FUNCTION_CONVENTION));
    decode_placement(reader, symbol, field_at(fields, FUNCTION_ALIGNMENT),
                     field_at(fields, FUNCTION_SECTION));
    Signature signature = signature_numbered(reader, field_at(fields, FUNCTION_TYPE));
    function->result.type = type_numbered(reader, signature.result);
    if (info_at(reader, function->result.type)->kind == KIND_OTHER)
        BITCODE_FAIL(reader, "the type of this function's result has no size");
    decode_params(reader, function, signature.params, field_at(fields, FUNCTION_ATTRIBUTES));
    if (signature.is_variadic) {
        IrParam extra = emit_variadic_param(&reader->emitter, function->param_count);
        function->params[function->param_count++] = extra;
    }
    const SymbolEntry *entry = &reader->symbols.items[index];
    if (symbol->is_defined)
        read_function_body(reader, (BitBlock){BLOCK_FUNCTION, entry->body_width, entry->body_start,
                                              entry->body_end});
}

static void load_variable(Bitcode *reader, IrSymbol *symbol, Fields fields) {
    IrVariable *variable = symbol->variable = NEW(reader->arena, IrVariable);
    refuse_field(reader, fields, VARIABLE_THREAD_LOCAL, "thread_local");
    if (!(field_at(fields, VARIABLE_FLAGS) & VARIABLE_EXPLICIT_TYPE))
        fail_malformed(reader, "a variable has no type");
    decode_placement(reader, symbol, field_at(fields, VARIABLE_ALIGNMENT),
                     field_at(fields, VARIABLE_SECTION));
    apply_attributes(reader, field_at(fields, VARIABLE_ATTRIBUTES), // only to refuse some
                     (Attributed){&(IrAttributes){0}, &(IrParam){0}, .result_range = &(Range){0}});
    variable->is_constant = field_at(fields, VARIABLE_FLAGS) & VARIABLE_IS_CONSTANT;
    variable->externally_initialized = field_at(fields, VARIABLE_EXTERNALLY_INITIALIZED);
    uint64_t type = field_at(fields, VARIABLE_TYPE);
    variable->type =
        symbol->is_defined ? sized_type_numbered(reader, type) : type_numbered(reader, type);
    if (symbol->is_defined)
        write_initializer(reader, variable, (uint32_t)(symbol - reader->module->symbols.items),
                          field_at(fields, VARIABLE_INITIALIZER) - 1);
}

// Afterwards it names no other alias.
static void load_alias(Bitcode *reader, IrSymbol *alias, uint32_t index) {
    const IrSymbol *symbols = reader->module->symbols.items;
    refuse_field(reader, symbol_fields(reader, index), ALIAS_THREAD_LOCAL, "thread_local");
    for (unsigned steps = 0; symbols[index].kind == SYMBOL_ALIAS; steps++) {
        if (steps > LONGEST_ALIAS_CHAIN)
            BITCODE_FAIL(reader, "this alias leads round a cycle, or through %d others",
                         LONGEST_ALIAS_CHAIN);
        follow_alias(reader, alias, field_at(symbol_fields(reader, index), ALIAS_ALIASEE));
        index = alias->aliasee;
    }
}

void bitcode_load(Bitcode *reader, uint32_t index) {
    IrSymbol *symbol = &reader->module->symbols.items[index];
    reader->emitter.location = symbol->location;
    if (symbol->kind == SYMBOL_FUNCTION)
        load_function(reader, symbol, index);
    else if (symbol->kind == SYMBOL_VARIABLE)
        load_variable(reader, symbol, symbol_fields(reader, index));
    else
        load_alias(reader, symbol, index);
}

IrConvention bitcode_convention(const Bitcode *reader, uint32_t index) {
    return reader->symbols.items[index].convention;
}

const IrSymbol *bitcode_symbol_at(const Bitcode *reader, Location location) {
    for (uint32_t i = 0; i < reader->symbols.count; i++) {
        const SymbolEntry *entry = &reader->symbols.items[i];
        if (reader->module->symbols.items[i].location == location ||
            (entry->body_end &&
             location >= bitstream_location(&reader->stream, entry->body_start) &&
             location <= bitstream_location(&reader->stream, entry->body_end)))
            return &reader->module->symbols.items[i];
    }
    return NULL;
}
