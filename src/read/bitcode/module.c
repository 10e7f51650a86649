// The top level of a bitcode file, and of its module.
#include "read/bitcode/bitcode.h"

#define RAW_MAGIC "BC\xc0\xde"
#define WRAPPER_MAGIC "\xde\xc0\x17\x0b"

enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE = 2,
    MODULE_LAYOUT = 3,
    MODULE_ASSEMBLY = 4,
    MODULE_SECTION = 5,
    MODULE_OLD_ALIAS = 9,
    MODULE_SOURCE_NAME = 16,
    MODULE_IFUNC = 18
};
enum { IDENTIFICATION_PRODUCER = 1, IDENTIFICATION_EPOCH = 2 };
enum { VERSION_WITH_STRING_TABLE = 2 };
// Real modules take fewer than 2 steps a byte, but for long constants that many functions use.
enum { LEAST_BUDGET = 1 << 22, STEPS_A_BYTE = 32 };

bool is_bitcode(String source) {
    return string_starts_with(source, RAW_MAGIC) || string_starts_with(source, WRAPPER_MAGIC);
}

static Bitstream unwrap(const Bitcode *reader, String source) {
    struct {
        uint32_t magic, version, offset, size, processor;
    } wrapper = {.size = source.length};
    if (string_starts_with(source, WRAPPER_MAGIC)) {
        if (source.length < sizeof wrapper)
            fail_malformed(reader, "it ends too soon");
        memcpy(&wrapper, source.data, sizeof wrapper);
    }
    if ((uint64_t)wrapper.offset + wrapper.size > source.length)
        fail_malformed(reader, "it ends too soon");
    String bytes = {source.data + wrapper.offset, wrapper.size};
    if (!string_starts_with(bytes, RAW_MAGIC))
        fail_malformed(reader, "its wrapper holds something else");
    return bitstream_create(reader->arena, bytes, wrapper.offset);
}

static void read_identification(Bitcode *reader, BitBlock *block) {
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        if (record.code == IDENTIFICATION_PRODUCER)
            reader->producer = take_text(reader, &fields, fields.left);
        else if (record.code == IDENTIFICATION_EPOCH && take(reader, &fields))
            fail_unknown(reader, "epoch", record.operands[0]);
    }
}

static void read_names(Bitcode *reader, BitBlock *block, Strings *names) {
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        String name = take_text(reader, &fields, fields.left);
        PUSH(reader->arena, *names, name);
    }
}

// An alloca's record leaves out the address space that the layout names, as in "-A5".
static AddressSpace find_alloca_space(const Bitcode *reader, String layout) {
    uint32_t space = SPACE_FLAT;
    for (uint32_t i = 0; i < layout.length; i++) {
        if (layout.data[i] != 'A' || (i && layout.data[i - 1] != '-'))
            continue;
        for (space = 0; i + 1 < layout.length && (unsigned)(layout.data[i + 1] - '0') < 10; i++)
            space = decode_space(reader, 10 * space + (uint32_t)(layout.data[i + 1] - '0'));
    }
    return space;
}

static void read_module_record(Bitcode *reader, const BitEntry *entry) {
    const BitRecord *record = &entry->record;
    IrModule *module = reader->module;
    Fields fields = fields_of(record);
    switch (record->code) {
    case MODULE_VERSION:
        if (take(reader, &fields) != VERSION_WITH_STRING_TABLE)
            fail_unknown(reader, "the module's format", record->operands[0]);
        break;
    case MODULE_TRIPLE:
        module->triple = take_text(reader, &fields, fields.left);
        module->triple_location = reader->emitter.location;
        break;
    case MODULE_LAYOUT:
        reader->alloca_space = find_alloca_space(reader, take_text(reader, &fields, fields.left));
        break;
    case MODULE_SECTION: {
        String name = take_text(reader, &fields, fields.left);
        PUSH(reader->arena, reader->sections, name);
        break;
    }
    case MODULE_SOURCE_NAME: module->source_name = take_text(reader, &fields, fields.left); break;
    case MODULE_VARIABLE:
    case MODULE_FUNCTION:
    case MODULE_ALIAS: declare_symbol(reader, entry); break;
    case MODULE_ASSEMBLY:
        ir_add_module_assembly(module, take_text(reader, &fields, fields.left),
                               reader->emitter.location);
        break;
    case MODULE_IFUNC: BITCODE_FAIL(reader, "'ifunc' is not supported");
    case MODULE_OLD_ALIAS: fail_unknown(reader, "the module's record", record->code);
    default: break;
    }
}

static void read_table(Bitcode *reader, BitBlock *block) {
    bitstream_enter(&reader->stream, block);
    switch (block->id) {
    case BLOCK_SHARED_ABBREVIATIONS: bitstream_read_shared(&reader->stream, block); break;
    case BLOCK_TYPES: read_types(reader, block); break;
    case BLOCK_ATTRIBUTE_GROUPS: read_attribute_groups(reader, block); break;
    case BLOCK_ATTRIBUTE_LISTS: read_attribute_lists(reader, block); break;
    case BLOCK_CONSTANTS: read_constants(reader, block); break;
    case BLOCK_METADATA: read_metadata(reader, block); break;
    case BLOCK_METADATA_KINDS: read_metadata_kinds(reader, block); break;
    case BLOCK_BUNDLE_TAGS: read_names(reader, block, &reader->bundle_tags); break;
    case BLOCK_SCOPES: read_names(reader, block, &reader->scopes); break;
    default: break;
    }
    reader->stream.bit = block->end;
}

// The first defined function from `index` on, or the count of symbols.
static uint32_t find_definition(const Bitcode *reader, uint32_t index) {
    const IrSymbol *symbols = reader->module->symbols.items;
    while (index < reader->symbols.count &&
           (symbols[index].kind != SYMBOL_FUNCTION || !symbols[index].is_defined))
        index++;
    return index;
}

// Bodies come in the order of their functions.
static void read_module(Bitcode *reader, BitBlock *block) {
    uint32_t next_body = 0;
    bitstream_enter(&reader->stream, block);
    for (BitEntry entry; bitstream_next(&reader->stream, block, &entry);) {
        reader->emitter.location = entry.location;
        if (!entry.is_block) {
            read_module_record(reader, &entry);
        } else if (entry.block.id != BLOCK_FUNCTION) {
            read_table(reader, &entry.block);
        } else {
            next_body = find_definition(reader, next_body);
            SymbolEntry *function = ITEM_AT(reader, reader->symbols, next_body++, "a function");
            function->body_start = entry.block.start;
            function->body_end = entry.block.end;
            function->body_width = (uint8_t)entry.block.width;
        }
    }
    reader->module_block = *block;
    if (find_definition(reader, next_body) < reader->symbols.count)
        fail_malformed(reader, "a function has no body");
}

// The names of the module's symbols come after it. Archives may pad the file.
static BitBlock find_module(Bitcode *reader) {
    enum { SMALLEST_BLOCK = 96 };
    Bitstream *stream = &reader->stream;
    BitBlock top = bitstream_top_level(stream), module = {0};
    bitstream_enter(stream, &top);
    for (BitEntry entry;
         top.end - stream->bit >= SMALLEST_BLOCK && bitstream_next(stream, &top, &entry);) {
        reader->emitter.location = entry.location;
        if (!entry.is_block)
            fail_malformed(reader, "a record is in no block");
        if (entry.block.id == BLOCK_MODULE && module.end)
            BITCODE_FAIL(reader, "bitcode with more than one module is not supported");
        bitstream_enter(stream, &entry.block);
        if (entry.block.id == BLOCK_MODULE)
            module = entry.block;
        else if (entry.block.id == BLOCK_IDENTIFICATION)
            read_identification(reader, &entry.block);
        else if (entry.block.id == BLOCK_STRING_TABLE)
            for (BitRecord record; next_record(reader, &entry.block, &record);)
                reader->string_table = record.blob;
        stream->bit = entry.block.end;
    }
    if (!module.end)
        fail_malformed(reader, "it has no module");
    return module;
}

Bitcode *bitcode_open(IrModule *module, String source) {
    Bitcode *reader = NEW(module->arena, Bitcode);
    reader->module = module;
    reader->arena = module->arena;
    reader->budget = LEAST_BUDGET + STEPS_A_BYTE * (uint64_t)source.length;
    reader->producer = STRING("unknown");
    RESERVE(reader->arena, reader->pool, 256);
    RESERVE(reader->arena, reader->stack, 32);
    reader->stream = unwrap(reader, source);
    BitBlock block = find_module(reader);
    read_module(reader, &block);
    return reader;
}

// Only the tables that loading changes are copied.
Bitcode *bitcode_copy(IrModule *module, const Bitcode *opened) {
    enum { ROOM_FOR_A_BODY = 2048 };
    Arena *arena = module->arena;
    IrTypes types = module->types;
    *module = *opened->module;
    module->arena = arena;
    module->types = types;
    UNSHARE(arena, module->symbols, 1);
    Bitcode *reader = arena_copy(arena, opened, sizeof *reader);
    reader->module = module;
    reader->arena = reader->stream.arena = arena;
    UNSHARE(arena, reader->stream.operands, MOST_FIELDS);
    UNSHARE(arena, reader->pool, ROOM_FOR_A_BODY);
    UNSHARE(arena, reader->stack, 1);
    UNSHARE(arena, reader->types, 1);
    UNSHARE(arena, reader->values, ROOM_FOR_A_BODY);
    UNSHARE(arena, reader->metadata, ROOM_FOR_A_BODY);
    UNSHARE(arena, reader->metadata_kinds, 1);
    const IrType *numbers = ir_import_types(&module->types, &opened->module->types);
    FOR_EACH (TypeEntry, entry, reader->types)
        entry->type = numbers[entry->type];
    return reader;
}
