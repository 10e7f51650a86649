// Reads MIR documents. Each is swept twice: for its registers, blocks and edges, and then for its
// instructions, which can name what comes later. Of YAML it reads only the keys that it knows.
#include "mir/text/parse.h"

#include "base/bits.h"

enum { MAX_REGISTER_NUMBER = 1 << 24, MAX_FRAME_BYTES = 1 << 24 };

void mir_parser_check(MirParser *parser, const char *problem) {
    Scanner *line = &parser->line;
    if (problem) {
        scanner_peek(line);
        scanner_fail(line, problem);
    }
    if (line->error)
        diag_fail(parser->arena->diag,
                  (Location)(line->line.data - parser->text.data) + line->error_at + 1, "%s",
                  line->error);
}

static uint32_t number(MirParser *parser, int64_t high) {
    uint32_t value = (uint32_t)scanner_in_range(&parser->line, 0, high);
    mir_parser_check(parser, NULL);
    return value;
}

uint32_t mir_parse_block_number(MirParser *parser) {
    if (!scanner_accept(&parser->line, "%bb."))
        mir_parser_check(parser, "expected a block");
    uint32_t block = number(parser, INT32_MAX);
    if (scanner_peek(&parser->line) == '.')
        scanner_word(&parser->line);
    return block;
}

unsigned mir_parse_flags(MirParser *parser, const NamedValue *table) {
    unsigned flags = 0;
    for (const NamedValue *entry = table; entry->name[0];) {
        bool found = scanner_accept(&parser->line, entry->name);
        flags |= found ? entry->value : 0;
        entry = found ? table : entry + 1;
    }
    return flags;
}

static String quoted(MirParser *parser) {
    Scanner *line = &parser->line;
    Buffer text = {.arena = parser->arena};
    scanner_expect(line, '"');
    while (line->at < line->line.length && line->line.data[line->at] != '"') {
        char next = line->line.data[line->at++];
        if (next == '\\' && line->at + 3 <= line->line.length) {
            char digits[] = {'0', line->line.data[line->at], line->line.data[line->at + 1],
                             line->line.data[line->at + 2]};
            next = (char)scanner_integer(&(Scanner){{digits, sizeof digits}});
            line->at += 3;
        }
        buffer_char(&text, next);
    }
    scanner_expect(line, '"');
    return buffer_contents(&text);
}

// A class's name starts with its bank, and its first number is its size in bits.
static void declare_register(MirParser *parser, uint32_t id) {
    String name = scanner_word(&parser->line);
    uint32_t at = 0, bits = 0;
    while (at < name.length && (name.data[at] < '0' || name.data[at] > '9'))
        at++;
    for (; at < name.length && name.data[at] >= '0' && name.data[at] <= '9' && bits < 1024; at++)
        bits = bits * 10 + (uint32_t)(name.data[at] - '0');
    if (!bits || bits > 1024)
        mir_parser_check(parser, "expected a register class; generic machine IR is not supported");
    while (parser->tuples.count <= id)
        PUSH(parser->arena, parser->tuples, (MirOperand){0});
    if (parser->tuples.items[id].kind)
        return;
    MirBank bank = name.data[0] == 'v' || string_starts_with(name, "av_") ? BANK_VGPR
                   : name.data[0] == 'a'                                  ? BANK_AGPR
                                                                          : BANK_SGPR;
    parser->tuples.items[id] =
        mir_new_register(parser->function, bank, (unsigned)divide_up(bits, 32));
    LAST(parser->function->units).flags = bits == 16 ? UNIT_HALF : 0;
}

static bool skip_past(Scanner *line, const char *text) {
    while (scanner_peek(line)) {
        if (scanner_accept(line, text))
            return true;
        line->at++;
    }
    return false;
}

static void read_register_entry(MirParser *parser) {
    uint32_t id = number(parser, MAX_REGISTER_NUMBER);
    skip_past(&parser->line, "class:");
    declare_register(parser, id);
    MirOperand tuple = parser->tuples.items[id];
    unsigned flags =
        skip_past(&parser->line, "# gfxc") ? mir_parse_flags(parser, mir_unit_flags) : 0;
    for (unsigned i = 0; i < tuple.size; i++)
        parser->function->units.items[tuple.value + i].flags |= (uint8_t)flags;
}

static uint32_t entry_field(MirParser *parser, const char *key) {
    parser->line.at = 0;
    return skip_past(&parser->line, key) ? number(parser, UINT32_MAX) : 0;
}

static void read_stack_entry(MirParser *parser) {
    MirStackObject object = {entry_field(parser, "size:"), entry_field(parser, "alignment:"),
                             entry_field(parser, "offset:")};
    if (entry_field(parser, "id:") != parser->function->stack_objects.count)
        mir_parser_check(parser, "stack objects must be numbered in order, from 0");
    object.alignment = MAX(object.alignment, 1u);
    PUSH(parser->arena, parser->function->stack_objects, object);
}

static void read_function_remark(MirParser *parser) {
    MirFunction *function = parser->function;
    parser->has_remarks = true;
    if (scanner_accept_word(&parser->line, "mode")) {
        function->mode.denormals_f32 = (uint8_t)number(parser, 3);
        function->mode.denormals_f16_f64 = (uint8_t)number(parser, 3);
        function->mode.ieee = number(parser, 1);
        function->mode.dx10_clamp = number(parser, 1);
    } else if (scanner_accept_word(&parser->line, "registers")) {
        for (unsigned bank = 0; bank < BANK_COUNT; bank++)
            function->limit[bank] = number(parser, bank == BANK_SGPR ? REG_VCC : MIR_MAX_REGISTERS);
        function->vgpr_target = number(parser, MIR_MAX_REGISTERS);
    } else if (scanner_accept_word(&parser->line, "high_vgprs")) {
        function->high_vgprs = number(parser, target_has(function->target, FEATURE_HIGH_VGPRS)
                                                  ? REG_AGPR0 - REG_HIGH_VGPR0
                                                  : 0);
    } else if (scanner_accept_word(&parser->line, "frame")) {
        function->resources.scratch_size = number(parser, MAX_FRAME_BYTES);
    } else if (scanner_accept_word(&parser->line, "inputs")) {
        function->inputs = number(parser, (int64_t)low_mask(INPUT_COUNT));
        function->user_sgprs = number(parser, function->target->processor->sgprs);
    } else if (scanner_accept_word(&parser->line, "asm")) {
        MirAsm statement = {.output_count = number(parser, UINT8_MAX)};
        statement.input_count = number(parser, UINT16_MAX);
        statement.text = quoted(parser);
        PUSH(parser->arena, function->asms, statement);
    }
}

// `section` is the last key that had no indent.
static void read_header_line(MirParser *parser, String *section) {
    Scanner *line = &parser->line;
    if (scanner_peek(line) >= 'a' && !line->at) {
        *section = scanner_word(line);
        if (string_is(*section, "name") && scanner_accept(line, ":"))
            parser->function->name =
                scanner_peek(line) == '"' ? quoted(parser) : scanner_word(line);
    } else if (scanner_accept(line, "# gfxc")) {
        read_function_remark(parser);
    } else if (scanner_accept(line, "isEntryFunction:")) {
        parser->function->is_entry = scanner_accept_word(line, "true");
    } else if (scanner_accept(line, "- { id:")) {
        if (string_is(*section, "registers"))
            read_register_entry(parser);
        else if (string_is(*section, "stack"))
            read_stack_entry(parser);
    }
}

static void read_block_list(MirParser *parser, IndexVector *blocks) {
    while (scanner_peek(&parser->line)) {
        uint32_t block = mir_parse_block_number(parser);
        PUSH(parser->arena, *blocks, block);
        if (!skip_past(&parser->line, ","))
            break;
    }
}

static void declare_inline_registers(MirParser *parser) {
    Scanner *line = &parser->line;
    for (char next; (next = scanner_peek(line)) && next != ';';) {
        line->at++;
        if (next != '%' || scanner_peek(line) < '0' || scanner_peek(line) > '9')
            continue;
        uint32_t id = number(parser, MAX_REGISTER_NUMBER);
        if (scanner_peek(line) == '.')
            scanner_word(line);
        if (scanner_accept(line, ":"))
            declare_register(parser, id);
    }
}

static void declare_from_body_line(MirParser *parser) {
    Scanner *line = &parser->line;
    MirFunction *function = parser->function;
    if (scanner_accept(line, "bb.")) {
        if (number(parser, INT32_MAX) != function->blocks.count)
            mir_parser_check(parser, "blocks must be numbered in order, from 0");
        PUSH(parser->arena, function->blocks, (MirBlock){0});
    } else if (!function->blocks.count) {
        if (scanner_peek(line) && scanner_peek(line) != ';')
            mir_parser_check(parser, "expected a block");
    } else if (scanner_accept(line, "successors:")) {
        read_block_list(parser, &LAST(function->blocks).wave_succs);
    } else if (scanner_accept(line, "; gfxc lanes-from")) {
        read_block_list(parser, &LAST(function->blocks).lane_preds);
    } else if (scanner_accept(line, "; gfxc loop")) {
        LAST(function->blocks).loop_depth = number(parser, INT32_MAX);
        LAST(function->blocks).loop_end = number(parser, INT32_MAX);
    } else {
        declare_inline_registers(parser);
    }
}

static void add_predecessors(MirParser *parser) {
    MirFunction *function = parser->function;
    for (uint32_t from = 0; from < function->blocks.count; from++) {
        FOR_EACH (const uint32_t, to, function->blocks.items[from].wave_succs) {
            if (*to >= function->blocks.count)
                diag_fail(parser->arena->diag, function->location,
                          "bb.%u has a successor that is no block", from);
            PUSH(parser->arena, function->blocks.items[*to].wave_preds, from);
            if (!parser->has_remarks)
                PUSH(parser->arena, function->blocks.items[*to].lane_preds, from);
        }
    }
}

// Moves to the line at `*at`, unless the text or its document has ended there.
static bool next_line(MirParser *parser, uint32_t *at) {
    if (*at >= parser->text.length)
        return false;
    String rest = {parser->text.data + *at, parser->text.length - *at};
    uint32_t length = 0;
    while (length < rest.length && rest.data[length] != '\n' && rest.data[length] != '\r')
        length++;
    parser->line = (Scanner){{rest.data, length}};
    *at += length + 1;
    return !string_starts_with(rest, "---") && !string_starts_with(rest, "...");
}

static bool is_outside_body(const Scanner *line) {
    return line->line.length && (line->line.data[0] == '#' || line->line.data[0] >= 'a');
}

static void read_instructions(MirParser *parser, uint32_t at) {
    MirBlock *block = NULL;
    while (next_line(parser, &at)) {
        Scanner *line = &parser->line;
        if (is_outside_body(line) || !scanner_peek(line) || scanner_peek(line) == ';' ||
            scanner_accept(line, "successors:"))
            continue;
        if (scanner_accept(line, "liveins:")) { // allocated code has no need of them
            if (block && block == parser->function->blocks.items && parser->function->units.count)
                PUSH(parser->arena, block->insts, mir_parse_live_ins(parser));
            continue;
        }
        if (scanner_accept(line, "bb.")) {
            block = block ? block + 1 : parser->function->blocks.items;
            continue;
        }
        DIAG_CHECK(parser->arena->diag, block); // the first sweep refused code outside blocks
        MirInst *inst = mir_parse_inst(parser, block);
        parser->function->has_calls |= inst->opcode == MIR_CALL;
        PUSH(parser->arena, *(inst->opcode == MIR_PHI ? &block->phis : &block->insts), inst);
    }
}

// Returns whether the document is a function. The other kind holds LLVM IR.
static bool read_document(MirParser *parser, const Target *target, uint32_t *at) {
    MirFunction *function = parser->function = NEW(parser->arena, MirFunction);
    *function = (MirFunction){parser->arena,
                              target,
                              .location = *at + 1,
                              .mode = {3, 3, true, true},
                              .limit = {target->processor->sgprs, MIR_MAX_REGISTERS,
                                        target_has(target, FEATURE_AGPRS) ? MIR_MAX_REGISTERS : 0},
                              .vgpr_target = MIR_MAX_REGISTERS};
    parser->tuples.count = 0;
    parser->has_remarks = false;
    String section = {0};
    uint32_t body = 0;
    while (next_line(parser, at)) {
        if (body && !is_outside_body(&parser->line))
            declare_from_body_line(parser);
        else if (!body)
            read_header_line(parser, &section);
        mir_parser_check(parser, NULL);
        if (!body && string_is(section, "body"))
            body = *at;
    }
    if (!function->blocks.count && function->name.length)
        diag_fail(parser->arena->diag, function->location,
                  "a machine function needs a body with a block");
    if (!function->blocks.count)
        return false;
    add_predecessors(parser);
    read_instructions(parser, body);
    return true;
}

MirFunctions mir_parse(Arena *arena, const Target *target, String text) {
    MirParser parser = {arena, text, .rows_by_name = mir_sort_rows(arena)};
    MirFunctions functions = {0};
    for (uint32_t at = string_starts_with(text, "\xef\xbb\xbf") ? 3 : 0; at < text.length;)
        if (read_document(&parser, target, &at))
            PUSH(arena, functions, parser.function);
    return functions;
}
