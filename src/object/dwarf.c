// DWARF 4 for source lines: a line table, and the one unit that leads tools to it, with an entry
// for each function. Each section is a symbol, whose bytes and relocations are written as data's
// are.
#include "object/parts.h"

enum { VERSION = 4, ADDRESS_SIZE = 8, INSTRUCTION_UNIT = 4 };
enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13 };
enum { LINE_EXTENDED, LINE_ADVANCE_PC = 2, LINE_ADVANCE_LINE, LINE_SET_FILE, LINE_SET_COLUMN };
enum { LINE_NEGATE_STATEMENT = 6, LINE_SET_BLOCK, LINE_SET_PROLOGUE_END = 10, LINE_SET_EPILOGUE };
enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS };
enum { TAG_COMPILE_UNIT = 0x11, TAG_SUBPROGRAM = 0x2e };
enum {
    AT_NAME = 0x03,
    AT_STMT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_PRODUCER = 0x25,
    AT_RANGES = 0x55
};
enum { DATA_ADDRESS = 0x01, DATA_4 = 0x06, DATA_STRING = 0x08, DATA_SECTION_OFFSET = 0x17 };
enum { ABBREVIATION_UNIT = 1, ABBREVIATION_FUNCTION };

typedef struct Part {
    Buffer bytes;
    ObjectSymbol symbol;
} Part;

static Part start_part(Arena *arena, const char *name, const char *section) {
    return (Part){{.arena = arena},
                  {.name = string_from(name),
                   .section_name = string_from(section),
                   .kind = OBJECT_DEBUG,
                   .binding = BINDING_PRIVATE,
                   .is_constant = true,
                   .alignment = 1}};
}

// Returns its symbol.
static uint32_t add_part(ObjectModule *module, Part *part) {
    part->symbol.bytes = part->bytes.items;
    part->symbol.size = part->bytes.count;
    PUSH(module->arena, module->symbols, part->symbol);
    return module->symbols.count - 1;
}

static void put_number(Buffer *out, uint64_t number, unsigned size) {
    buffer_append(out, &number, size);
}

// The length of all that follows it.
static void mend_length(Buffer *out, uint32_t place) {
    memcpy(out->items + place, &(uint32_t){out->count - place - 4}, 4);
}

unsigned object_encode_leb128(uint8_t bytes[LONGEST_LEB128], uint64_t number, bool is_signed,
                              unsigned least_size) {
    for (unsigned size = 1;; size++) {
        bool fits = is_signed ? number + 0x40 < 0x80 : number < 0x80;
        bool is_last = fits && size >= least_size;
        bytes[size - 1] = (uint8_t)((number & 0x7f) | (is_last ? 0 : 0x80));
        if (is_last)
            return size;
        number = is_signed ? (uint64_t)((int64_t)number >> 7) : number >> 7;
    }
}

static void put_unsigned(Buffer *out, uint64_t number) {
    uint8_t bytes[LONGEST_LEB128];
    buffer_append(out, bytes, object_encode_leb128(bytes, number, false, 1));
}

static void put_signed(Buffer *out, int64_t number) {
    uint8_t bytes[LONGEST_LEB128];
    buffer_append(out, bytes, object_encode_leb128(bytes, (uint64_t)number, true, 1));
}

static void put_string(Buffer *out, String text) {
    buffer_string(out, text);
    buffer_char(out, '\0');
}

static void put_address(Part *part, uint32_t symbol, uint64_t addend, unsigned size) {
    PUSH(part->bytes.arena, part->symbol.relocations,
         (ObjectRelocation){part->bytes.count, (int64_t)addend, symbol,
                            size == 4 ? RELOCATE_ABS32 : RELOCATE_ABS64});
    put_number(&part->bytes, 0, size);
}

static String before_null(String text) {
    const char *null = text.length ? memchr(text.data, 0, text.length) : NULL;
    return (String){text.data, null ? (uint32_t)(null - text.data) : text.length};
}

// A null would end a name, and an empty name the list of them.
SourceFile object_source_file(const ObjectModule *module, uint32_t file) {
    SourceFile given = module->lines->files.items[file - 1];
    String name = before_null(given.name);
    return (SourceFile){name.length ? name : STRING("<unknown>"), before_null(given.directory)};
}

// Each file has a folder of its own, with its own number.
static void put_files_of_version_5(Buffer *out, const ObjectModule *module, SourceFile root) {
    enum { PATH = 1, FOLDER = 2, DATA_UNSIGNED = 0x0f };
    uint32_t count = module->lines->files.count + 1;
    buffer_append(out, (uint8_t[]){1, PATH, DATA_STRING}, 3);
    put_unsigned(out, count);
    for (uint32_t i = 0; i < count; i++)
        put_string(out, i ? object_source_file(module, i).directory : before_null(root.directory));
    buffer_append(out, (uint8_t[]){2, PATH, DATA_STRING, FOLDER, DATA_UNSIGNED}, 5);
    put_unsigned(out, count);
    for (uint32_t i = 0; i < count; i++) {
        SourceFile file = i ? object_source_file(module, i) : root;
        put_string(out, before_null(file.name));
        put_unsigned(out, file.directory.length ? i : 0);
    }
}

static void put_files(Buffer *out, const ObjectModule *module) {
    uint32_t directories = 0;
    for (uint32_t i = 1; i <= module->lines->files.count; i++)
        if (object_source_file(module, i).directory.length)
            put_string(out, object_source_file(module, i).directory);
    buffer_char(out, 0);
    for (uint32_t i = 1; i <= module->lines->files.count; i++) {
        SourceFile file = object_source_file(module, i);
        put_string(out, file.name);
        put_unsigned(out, file.directory.length ? ++directories : 0);
        put_number(out, 0, 2); // its time and its size are unknown
    }
    buffer_char(out, 0);
}

static void put_line_header(Buffer *out, const ObjectModule *module, const SourceFile *root) {
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    // One operation to an instruction, and each row a statement.
    static const int8_t settings[] = {INSTRUCTION_UNIT, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE};
    put_number(out, 0, 4);
    put_number(out, root ? 5 : VERSION, 2);
    if (root) // and segments have no selector
        put_number(out, ADDRESS_SIZE, 2);
    uint32_t length = out->count;
    put_number(out, 0, 4);
    buffer_append(out, settings, sizeof settings);
    buffer_append(out, operand_counts, sizeof operand_counts);
    if (root)
        put_files_of_version_5(out, module, *root);
    else
        put_files(out, module);
    mend_length(out, length);
}

static void put_row(Buffer *out, const ObjectLine *last, const ObjectLine *row) {
    int64_t lines = (int64_t)row->line.line - last->line.line;
    uint32_t units = row->offset / INSTRUCTION_UNIT - last->offset / INSTRUCTION_UNIT;
    if ((row->flags ^ last->flags) & LINE_IS_NO_STATEMENT)
        buffer_char(out, LINE_NEGATE_STATEMENT);
    if (row->flags & LINE_STARTS_BLOCK)
        buffer_char(out, LINE_SET_BLOCK);
    if (row->flags & LINE_ENDS_PROLOGUE)
        buffer_char(out, LINE_SET_PROLOGUE_END);
    if (row->flags & LINE_STARTS_EPILOGUE)
        buffer_char(out, LINE_SET_EPILOGUE);
    if (row->line.file != last->line.file) {
        buffer_char(out, LINE_SET_FILE);
        put_unsigned(out, row->line.file);
    }
    if (row->line.column != last->line.column) {
        buffer_char(out, LINE_SET_COLUMN);
        put_unsigned(out, row->line.column);
    }
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        buffer_char(out, LINE_ADVANCE_LINE);
        put_signed(out, lines);
        lines = 0;
    }
    if (units >= (UINT8_MAX - OPCODE_BASE) / LINE_RANGE) {
        buffer_char(out, LINE_ADVANCE_PC);
        put_unsigned(out, units);
        units = 0;
    }
    buffer_char(out, (char)(OPCODE_BASE + lines - LINE_BASE + LINE_RANGE * units));
}

static void put_sequence(Part *part, const ObjectSymbol *function, uint32_t index) {
    Buffer *out = &part->bytes;
    buffer_append(out, (uint8_t[]){LINE_EXTENDED, 1 + ADDRESS_SIZE, LINE_SET_ADDRESS}, 3);
    put_address(part, index, 0, ADDRESS_SIZE);
    const ObjectLine *last = &(ObjectLine){0, {.file = 1, .line = 1}};
    FOR_EACH (const ObjectLine, row, function->lines) {
        put_row(out, last, row);
        last = row;
    }
    buffer_char(out, LINE_ADVANCE_PC);
    put_unsigned(out, (function->size - last->offset) / INSTRUCTION_UNIT);
    buffer_append(out, (uint8_t[]){LINE_EXTENDED, 1, LINE_END_SEQUENCE}, 3);
}

ObjectSymbol object_line_table(const ObjectModule *module, const SourceFile *root) {
    Part part = start_part(module->arena, "__debug_line", ".debug_line");
    if (module->has_whole_sections || module->format != OBJECT_ASSEMBLY) { // or else from .loc
        put_line_header(&part.bytes, module, root);
        for (uint32_t i = 0; i < module->symbols.count; i++)
            if (module->symbols.items[i].lines.count)
                put_sequence(&part, &module->symbols.items[i], i);
        mend_length(&part.bytes, 0);
    }
    part.symbol.bytes = part.bytes.items;
    part.symbol.size = part.bytes.count;
    return part.symbol;
}

static uint32_t add_line_table(ObjectModule *module) {
    ObjectSymbol table = object_line_table(module, NULL);
    PUSH(module->arena, module->symbols, table);
    return module->symbols.count - 1;
}

static uint32_t add_ranges(ObjectModule *module, IndexVector functions) {
    Part part = start_part(module->arena, "__debug_ranges", ".debug_ranges");
    FOR_EACH (const uint32_t, index, functions) {
        put_address(&part, *index, 0, ADDRESS_SIZE);
        put_address(&part, *index, module->symbols.items[*index].size, ADDRESS_SIZE);
    }
    buffer_append(&part.bytes, (uint64_t[2]){0}, 2 * ADDRESS_SIZE);
    return add_part(module, &part);
}

static uint32_t add_abbreviations(ObjectModule *module) {
    enum { NO_CHILDREN, HAS_CHILDREN };
    // clang-format off
    static const uint8_t bytes[] = {
        ABBREVIATION_UNIT, TAG_COMPILE_UNIT, HAS_CHILDREN,
            AT_PRODUCER, DATA_STRING, AT_NAME, DATA_STRING, AT_STMT_LIST, DATA_SECTION_OFFSET,
            AT_LOW_PC, DATA_ADDRESS, AT_RANGES, DATA_SECTION_OFFSET, 0, 0,
        ABBREVIATION_FUNCTION, TAG_SUBPROGRAM, NO_CHILDREN,
            AT_NAME, DATA_STRING, AT_LOW_PC, DATA_ADDRESS, AT_HIGH_PC, DATA_4, 0, 0,
        0};
    // clang-format on
    Part part = start_part(module->arena, "__debug_abbrev", ".debug_abbrev");
    buffer_append(&part.bytes, bytes, sizeof bytes);
    return add_part(module, &part);
}

static void add_unit(ObjectModule *module, IndexVector functions) {
    Part part = start_part(module->arena, "__debug_info", ".debug_info");
    Buffer *out = &part.bytes;
    put_number(out, 0, 4);
    put_number(out, VERSION, 2);
    put_address(&part, add_abbreviations(module), 0, 4);
    buffer_char(out, ADDRESS_SIZE);
    buffer_char(out, ABBREVIATION_UNIT);
    put_string(out, STRING("gfxc"));
    uint32_t file = module->symbols.items[*functions.items].lines.items->line.file;
    put_string(out, object_source_file(module, file).name);
    put_address(&part, add_line_table(module), 0, 4);
    put_number(out, 0, ADDRESS_SIZE);
    put_address(&part, add_ranges(module, functions), 0, 4);
    FOR_EACH (const uint32_t, index, functions) {
        buffer_char(out, ABBREVIATION_FUNCTION);
        put_string(out, module->symbols.items[*index].name);
        put_address(&part, *index, 0, ADDRESS_SIZE);
        put_number(out, module->symbols.items[*index].size, 4);
    }
    buffer_char(out, 0);
    mend_length(out, 0);
    add_part(module, &part);
}

void object_add_debug_sections(ObjectModule *module) {
    IndexVector functions = {0};
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (module->symbols.items[i].lines.count)
            PUSH(module->arena, functions, i);
    if (functions.count)
        add_unit(module, functions);
}
