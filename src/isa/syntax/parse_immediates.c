// Reads the symbolic forms of immediates: waits, delays, messages, hardware registers, swizzles,
// buffer formats.
#include "base/bits.h"
#include "isa/buffer_formats.h"
#include "isa/syntax/scanner.h"

static bool list_goes_on(Scanner *scanner) {
    return scanner_accept(scanner, "&") || scanner_accept(scanner, ",") || scanner_peek(scanner);
}

// A name with _sat takes a count that is too large as no wait.
static int32_t parse_wait(Scanner *scanner, const Target *target) {
    enum { SATURATES = 4 };
    static const NamedValue names[] = {{"vmcnt", 0},
                                       {"expcnt", 1},
                                       {"lgkmcnt", 2},
                                       {"vmcnt_sat", SATURATES},
                                       {"expcnt_sat", SATURATES + 1},
                                       {"lgkmcnt_sat", SATURATES + 2},
                                       {""}};
    IsaWaitCounts maximum = isa_wait_maximum(target);
    uint8_t most[] = {maximum.vm, maximum.exp, maximum.lgkm};
    uint8_t counts[] = {maximum.vm, maximum.exp, maximum.lgkm};
    do {
        const NamedValue *name = named_value_find(names, scanner_word(scanner));
        if (!name) {
            scanner_fail(scanner, "expected vmcnt, expcnt or lgkmcnt");
            break;
        }
        unsigned counter = name->value % SATURATES;
        scanner_expect(scanner, '(');
        int32_t count =
            scanner_in_range(scanner, 0, name->value & SATURATES ? INT32_MAX : most[counter]);
        counts[counter] = (uint8_t)MIN(count, most[counter]);
        scanner_expect(scanner, ')');
    } while (list_goes_on(scanner));
    return isa_wait_encode(target, (IsaWaitCounts){counts[0], counts[1], counts[2]});
}

static int32_t parse_dependencies(Scanner *scanner, const Target *target) {
    const NamedValue *fields = isa_dependency_counters(target);
    unsigned immediate = 0;
    for (const NamedValue *field = fields; *field->name; field++)
        immediate |= field->value;
    do {
        const NamedValue *field = named_value_find(fields, scanner_word(scanner));
        if (!field) {
            scanner_fail(scanner, "expected a counter, such as depctr_va_vdst");
            break;
        }
        unsigned mask = field->value, unit = mask & -mask;
        scanner_expect(scanner, '(');
        immediate =
            (immediate & ~mask) | (unsigned)scanner_in_range(scanner, 0, mask / unit) * unit;
        scanner_expect(scanner, ')');
    } while (list_goes_on(scanner));
    return (int32_t)immediate;
}

static int32_t parse_delay(Scanner *scanner) {
    static const NamedValue shifts[] = {
        {"instid0", 0}, {"instskip", DELAY_SKIP_SHIFT}, {"instid1", DELAY_SECOND_SHIFT}, {""}};
    unsigned immediate = 0;
    do {
        unsigned shift = scanner_named(scanner, shifts, 0);
        scanner_expect(scanner, '(');
        immediate |=
            scanner_named(scanner, shift == DELAY_SKIP_SHIFT ? isa_delay_skips : isa_delay_ids, 0)
            << shift;
        scanner_expect(scanner, ')');
    } while (scanner_accept(scanner, "|"));
    return (int32_t)immediate;
}

static unsigned parse_argument(Scanner *scanner, unsigned low, unsigned high) {
    scanner_expect(scanner, ',');
    return (unsigned)scanner_in_range(scanner, low, high);
}

// These names are read, and never printed.
// clang-format off
static const NamedValue rare_gfx12_registers[] = {
    {"HW_REG_WAVE_STATE_PRIV", 4}, {"HW_REG_WAVE_GPR_ALLOC", 5}, {"HW_REG_WAVE_LDS_ALLOC", 6},
    {"HW_REG_IB_STS", 7}, {"HW_REG_WAVE_EXCP_FLAG_PRIV", 17}, {"HW_REG_WAVE_EXCP_FLAG_USER", 18},
    {"HW_REG_WAVE_TRAP_CTRL", 19}, {"HW_REG_WAVE_SCRATCH_BASE_LO", 20},
    {"HW_REG_WAVE_SCRATCH_BASE_HI", 21}, {"HW_REG_WAVE_SCHED_MODE", 26}, {"HW_REG_IB_STS2", 28},
    {"HW_REG_WAVE_DVGPR_ALLOC_LO", 31}, {"HW_REG_WAVE_DVGPR_ALLOC_HI", 32},
    {"HW_REG_PERF_SNAPSHOT_DATA", 10}, {"HW_REG_PERF_SNAPSHOT_PC_LO", 11},
    {"HW_REG_PERF_SNAPSHOT_PC_HI", 12}, {"HW_REG_PERF_SNAPSHOT_DATA1", 15},
    {"HW_REG_PERF_SNAPSHOT_DATA2", 16},
    {"HW_REG_STATE_PRIV", 4}, {"HW_REG_GPR_ALLOC", 5}, {"HW_REG_LDS_ALLOC", 6},
    {"HW_REG_EXCP_FLAG_PRIV", 17}, {"HW_REG_EXCP_FLAG_USER", 18}, {"HW_REG_TRAP_CTRL", 19},
    {"HW_REG_SCRATCH_BASE_LO", 20}, {"HW_REG_SCRATCH_BASE_HI", 21}, {"HW_REG_DVGPR_ALLOC_LO", 31},
    {"HW_REG_DVGPR_ALLOC_HI", 32}, {""}};
// clang-format on

static int32_t parse_hwreg(Scanner *scanner, const Target *target) {
    scanner_expect(scanner, '(');
    const NamedValue *names = rare_gfx12_registers;
    if (target->generation < GEN_GFX12 ||
        !named_value_find(names, scanner_word(&(Scanner){scanner->line, scanner->at})))
        names = isa_hardware_registers(target);
    unsigned id = scanner_named(scanner, names, HWREG_ID_MASK);
    unsigned offset = 0, size = 32;
    if (scanner_peek(scanner) == ',') {
        offset = parse_argument(scanner, 0, 31);
        size = parse_argument(scanner, 1, 32);
    }
    scanner_expect(scanner, ')');
    return (int32_t)HWREG_BITS(id, offset, size);
}

unsigned isa_parse_message(Scanner *scanner, const Target *target) {
    enum { OPERATION_SHIFT = 4, STREAM_SHIFT = 8 };
    if (!scanner_accept_word(scanner, "sendmsg"))
        return (unsigned)scanner_in_range(scanner, 0, UINT16_MAX);
    scanner_expect(scanner, '(');
    unsigned message = scanner_named(scanner, isa_messages(target), UINT8_MAX);
    if (scanner_peek(scanner) == ',')
        message |= parse_argument(scanner, 0, 7) << OPERATION_SHIFT;
    if (scanner_peek(scanner) == ',')
        message |= parse_argument(scanner, 0, 3) << STREAM_SHIFT;
    scanner_expect(scanner, ')');
    return message;
}

unsigned isa_parse_index_mode(Scanner *scanner) {
    static const NamedValue operands[] = {{"SRC0", 1}, {"SRC1", 2}, {"SRC2", 4}, {"DST", 8}, {""}};
    if (!scanner_accept_word(scanner, "gpr_idx"))
        return (unsigned)scanner_in_range(scanner, 0, 15);
    unsigned mode = 0;
    scanner_expect(scanner, '(');
    for (bool more = scanner_peek(scanner) != ')'; more; more = scanner_accept(scanner, ","))
        mode |= scanner_named(scanner, operands, 0);
    scanner_expect(scanner, ')');
    return mode;
}

// A lane reads from ((its number & keep) | set) ^ invert.
static unsigned swizzle_by_bits(unsigned keep, unsigned set, unsigned invert) {
    return keep | set << 5 | invert << 10;
}

static unsigned parse_group_size(Scanner *scanner, unsigned low, unsigned high) {
    unsigned size = parse_argument(scanner, low, high);
    if (population(size) != 1)
        scanner_fail(scanner, "the group's size must be a power of two");
    return size;
}

static unsigned parse_bit_pattern(Scanner *scanner) {
    unsigned bits = 0;
    scanner_expect(scanner, ',');
    scanner_expect(scanner, '"');
    for (unsigned bit = 16; bit; bit /= 2) {
        if (scanner_accept(scanner, "1"))
            bits |= swizzle_by_bits(0, bit, 0);
        else if (scanner_accept(scanner, "p"))
            bits |= swizzle_by_bits(bit, 0, 0);
        else if (scanner_accept(scanner, "i"))
            bits |= swizzle_by_bits(bit, 0, bit);
        else if (!scanner_accept(scanner, "0"))
            scanner_fail(scanner, "expected five of 0, 1, p and i");
    }
    scanner_expect(scanner, '"');
    return bits;
}

unsigned isa_parse_swizzle(Scanner *scanner) {
    enum { QUADS = 0x8000, ROTATE = 0xc000, FFT = 0xe000, LANES = 32 };
    unsigned bits = 0;
    scanner_expect(scanner, '(');
    if (scanner_accept_word(scanner, "QUAD_PERM")) {
        for (unsigned lane = 0; lane < 4; lane++)
            bits |= QUADS | parse_argument(scanner, 0, 3) << 2 * lane;
    } else if (scanner_accept_word(scanner, "BITMASK_PERM")) {
        bits = parse_bit_pattern(scanner);
    } else if (scanner_accept_word(scanner, "BROADCAST")) {
        unsigned size = parse_group_size(scanner, 2, LANES);
        bits = swizzle_by_bits(LANES - size, parse_argument(scanner, 0, size - 1), 0);
    } else if (scanner_accept_word(scanner, "SWAP")) {
        bits = swizzle_by_bits(LANES - 1, 0, parse_group_size(scanner, 1, LANES / 2));
    } else if (scanner_accept_word(scanner, "REVERSE")) {
        bits = swizzle_by_bits(LANES - 1, 0, parse_group_size(scanner, 2, LANES) - 1);
    } else if (scanner_accept_word(scanner, "FFT")) {
        bits = FFT | parse_argument(scanner, 0, LANES - 1);
    } else if (scanner_accept_word(scanner, "ROTATE")) {
        unsigned direction = parse_argument(scanner, 0, 1);
        bits = ROTATE | direction << 10 | parse_argument(scanner, 0, LANES - 1) << 5;
    } else {
        scanner_fail(scanner, "expected a kind of swizzle");
    }
    scanner_expect(scanner, ')');
    return bits;
}

// Takes the longest name of a layout that `word` starts with. Returns its row, or the table's size.
static unsigned take_buffer_layout(String *word) {
    for (unsigned row = BUFFER_LAYOUT_COUNT; row-- > 0;) // a longer name is later than its prefixes
        if (string_take(word, isa_buffer_layouts[row].name))
            return row;
    return BUFFER_LAYOUT_COUNT;
}

// A number, [BUF_FMT_32_FLOAT] from gfx10 on, or [BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_FLOAT], of
// which either part may be left out.
unsigned isa_parse_buffer_format(Scanner *scanner, const Target *target) {
    static const NamedValue numbers[] = {{"UNORM", 0}, {"SNORM", 1}, {"USCALED", 2}, {"SSCALED", 3},
                                         {"UINT", 4},  {"SINT", 5},  {"FLOAT", 7},   {""}};
    scanner_expect(scanner, ':');
    if (!scanner_accept(scanner, "["))
        return (unsigned)scanner_in_range(scanner, 0, INT8_MAX);
    unsigned layout = 0;
    const NamedValue *number = numbers;
    bool is_known = true;
    do {
        String word = scanner_word(scanner);
        if (target->generation >= GEN_GFX10 && string_take(&word, "BUF_FMT_")) {
            layout = take_buffer_layout(&word);
            number = string_take(&word, "_") ? named_value_find(numbers, word) : NULL;
        } else if (string_take(&word, "BUF_DATA_FORMAT_")) {
            layout = take_buffer_layout(&word);
            is_known = !word.length;
        } else {
            number = string_take(&word, "BUF_NUM_FORMAT_") ? named_value_find(numbers, word) : NULL;
        }
        is_known &= number && layout < BUFFER_LAYOUT_COUNT;
    } while (is_known && scanner_accept(scanner, ","));
    unsigned code =
        is_known ? isa_buffer_format_code(target->generation, layout, number->value) : 0;
    if (!code)
        scanner_fail(scanner, "this processor has no such buffer format");
    scanner_expect(scanner, ']');
    return code;
}

// Names or numbers, with bars between them.
static int32_t parse_version(Scanner *scanner) {
    static const NamedValue parts[] = {
        {"UC_VERSION_GFX7", 0},         {"UC_VERSION_GFX8", 1},
        {"UC_VERSION_GFX9", 2},         {"UC_VERSION_GFX10", 4},
        {"UC_VERSION_GFX11", 6},        {"UC_VERSION_GFX12", 9},
        {"UC_VERSION_W64_BIT", 0x2000}, {"UC_VERSION_W32_BIT", 0x4000},
        {"UC_VERSION_MDP_BIT", 0x8000}, {""}};
    unsigned version = 0;
    do
        version |= scanner_named(scanner, parts, UINT16_MAX);
    while (scanner_accept(scanner, "|"));
    return (int32_t)version;
}

// A name, or a number with b or f after it: the nearest such label, backwards or forwards.
static String parse_label(Scanner *scanner) {
    if (scanner->symbols && scanner->symbols->suffixes) { // a file's may be any address
        Scanner ahead = *scanner;
        String text = scanner_rest(&ahead);
        if (isa_value_is_number(scanner_value(&ahead)) || ahead.error)
            return (String){0};
        *scanner = ahead;
        return (String){text.data, text.length - scanner_rest(scanner).length};
    }
    if (!scanner_peek(scanner) || !scanner_at_integer(scanner))
        return scanner_word(scanner);
    String rest = {scanner->line.data + scanner->at, scanner->line.length - scanner->at};
    uint32_t digits = 0;
    while (digits < rest.length && rest.data[digits] >= '0' && rest.data[digits] <= '9')
        digits++;
    if (!digits || digits + 1 != rest.length ||
        (rest.data[digits] != 'b' && rest.data[digits] != 'f'))
        return (String){0};
    scanner->at += rest.length;
    return rest;
}

int32_t isa_parse_immediate(Scanner *scanner, const Target *target, IsaOpcode opcode,
                            String *label) {
    bool symbolic = !scanner_at_integer(scanner);
    if ((isa_table[opcode].flags & ISA_BRANCH) && (*label = parse_label(scanner)).length)
        return 0;
    if (opcode == S_WAITCNT && symbolic)
        return parse_wait(scanner, target);
    if (opcode == S_WAITCNT_DEPCTR && symbolic)
        return parse_dependencies(scanner, target);
    if (opcode == S_DELAY_ALU && symbolic)
        return parse_delay(scanner);
    if (opcode == S_VERSION && symbolic)
        return parse_version(scanner);
    if (opcode == S_SET_GPR_IDX_MODE)
        return (int32_t)isa_parse_index_mode(scanner);
    if (opcode == S_SENDMSG || opcode == S_SENDMSGHALT)
        return (int32_t)isa_parse_message(scanner, target);
    if (takes_hwreg(opcode) && scanner_accept_word(scanner, "hwreg"))
        return parse_hwreg(scanner, target);
    int32_t immediate = scanner_in_range(scanner, INT16_MIN, UINT16_MAX);
    return isa_immediate_is_signed(opcode) ? (int16_t)immediate : (uint16_t)immediate;
}
