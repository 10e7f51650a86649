// Reads an instruction by trying the forms that its mnemonic allows, from the shortest.
#include "base/bits.h"
#include "isa/codec/image.h"
#include "isa/codec/tensor.h"
#include "isa/syntax/scanner.h"
#include "isa/table/index.h"

#include <math.h>

// A constant as it was written. Its bits depend on its type, which a later control can change.
typedef struct Written {
    uint64_t integer;
    double real;
    bool is_real, is_literal64;
    String late; // an expression whose value is not known yet
} Written;

typedef struct Parser {
    Scanner scanner;
    const IsaIndex *index;
    const Target *target;
    String label, late_literal;
    uint8_t late_literal_size;
    bool is_long_pair; // VOPD3
    bool implies_vcc;  // the short forms of vector instructions need not name it
    Written constants[ISA_MAX_SRCS];
} Parser;

static const char not_a_register[] = "expected a register";

typedef struct Bank {
    char prefix[5];
    uint16_t first, count;
} Bank;

enum { VECTOR_BANK, SCALAR_BANK };

static const Bank banks[] = {[VECTOR_BANK] = {"v", REG_VGPR0, 256},
                             [SCALAR_BANK] = {"s", REG_SGPR0, REG_VCC},
                             {"a", REG_AGPR0, 256},
                             {"acc", REG_AGPR0, 256},
                             {"ttmp", REG_TTMP0, 16}};

// What follows the bank's prefix: 5, 5.l, 5.h, or nothing and then [4:7].
static bool parse_register_number(Scanner *scanner, const Bank *bank, String rest,
                                  IsaOperand *operand) {
    int32_t first = 0, last;
    if (!rest.length) {
        if (!scanner_accept(scanner, "["))
            return false;
        first = scanner_in_range(scanner, 0, bank->count - 1);
        last = scanner_accept(scanner, ":") ? scanner_in_range(scanner, first, first + 31) : first;
        scanner_expect(scanner, ']');
    } else {
        uint32_t digits = 0;
        for (;
             digits < MIN(rest.length, 4u) && rest.data[digits] >= '0' && rest.data[digits] <= '9';
             digits++)
            first = first * 10 + rest.data[digits] - '0';
        String half = {rest.data + digits, rest.length - digits};
        if (!digits || (half.length && !string_is(half, ".l") && !string_is(half, ".h")))
            return false;
        if (first >= bank->count)
            scanner_fail(scanner, "this processor has no such register");
        operand->modifiers |= string_is(half, ".h") ? MOD_HIGH : 0;
        last = first;
    }
    operand->reg = (uint16_t)(bank->first + first);
    operand->size = (uint8_t)(last - first + 1);
    return true;
}

// The names that begin with src_ may do without it.
static const NamedValue *find_special_register(String name) {
    for (const NamedValue *entry = isa_special_registers; entry->name[0]; entry++)
        if (string_is(name, entry->name) || (string_starts_with(string_from(entry->name), "src_") &&
                                             string_is(name, entry->name + 4)))
            return entry;
    return NULL;
}

// Such as v5 or s[4:7], which most operands are. No symbol can have such a name.
static bool accept_plain_register(Scanner *scanner, IsaOperand *operand) {
    char letter = scanner_peek(scanner);
    if (letter != 'v' && letter != 's')
        return false;
    String name = scanner_word(scanner);
    uint32_t end = scanner->at;
    if (name.length <= strlen("v255") &&
        parse_register_number(scanner, &banks[letter == 's' ? SCALAR_BANK : VECTOR_BANK],
                              (String){name.data + 1, name.length - 1}, operand)) {
        operand->kind = ISA_REGISTER;
        return true;
    }
    scanner->at = end - name.length;
    return false;
}

static void parse_named_register(Parser *parser, IsaOperand *operand, IsaType type) {
    Scanner *scanner = &parser->scanner;
    String name = scanner_word(scanner);
    operand->kind = ISA_REGISTER;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        String rest = name;
        if (name.length && name.data[0] == banks[i].prefix[0] &&
            string_take(&rest, banks[i].prefix) &&
            parse_register_number(scanner, &banks[i], rest, operand))
            return;
    }
    const NamedValue *pair = named_value_find(isa_special_pairs, name);
    const NamedValue *special = pair ? pair : find_special_register(name);
    if (special) {
        bool any_size = special->value == REG_NULL || special->value >= REG_READ_ONLY;
        operand->reg = special->value;
        operand->size = (uint8_t)(any_size ? isa_type_dwords(parser->target, type) : pair ? 2 : 1);
        return;
    }
    scanner->at -= name.length;
    scanner_fail(scanner, not_a_register);
}

// [s4, s5] is s[4:5], and [exec_lo, exec_hi] is exec.
static void parse_register(Parser *parser, IsaOperand *operand, IsaType type) {
    Scanner *scanner = &parser->scanner;
    bool is_list = scanner_accept(scanner, "[");
    parse_named_register(parser, operand, type);
    while (is_list && scanner_accept(scanner, ",")) {
        IsaOperand next = {0};
        parse_named_register(parser, &next, type);
        if (next.reg != operand->reg + operand->size || next.size != 1 || operand->size++ == 32)
            scanner_fail(scanner, "the registers of a list must follow each other");
    }
    if (is_list)
        scanner_expect(scanner, ']');
}

static bool at_number(Scanner *scanner) {
    return scanner_at_integer(scanner) || scanner_at_float(scanner);
}

// Takes `name(`, and counts the bracket that must close it.
static unsigned accept_call(Scanner *scanner, const char *name, unsigned modifier, unsigned *open) {
    if (!scanner_accept_word(scanner, name))
        return 0;
    scanner_expect(scanner, '(');
    ++*open;
    return modifier;
}

// As in llvm-mc, what depends on a label is a literal, whatever its value.
static Written parse_expression(Scanner *scanner) {
    String text = scanner_rest(scanner);
    IsaValue value = scanner_value(scanner);
    if (isa_value_is_number(value) && !value.uses_labels)
        return (Written){value.number};
    return (Written){.late = {text.data, text.length - scanner_rest(scanner).length}};
}

// In a whole file, a name that is no register is a symbol.
static bool parse_register_or_symbol(Parser *parser, IsaInst *inst, unsigned index) {
    Scanner *scanner = &parser->scanner, before = *scanner;
    parse_register(parser, &inst->srcs[index], isa_table[inst->opcode].srcs[index]);
    if (scanner->error != not_a_register || before.error || !scanner->symbols ||
        !scanner->symbols->suffixes || inst->srcs[index].modifiers & ~MOD_LITERAL ||
        !scanner_name(&(Scanner){before.line, before.at}).length)
        return false;
    *scanner = before;
    return true;
}

static void parse_source(Parser *parser, IsaInst *inst, unsigned index) {
    Scanner *scanner = &parser->scanner;
    IsaOperand *operand = &inst->srcs[index];
    if (accept_plain_register(scanner, operand))
        return;
    uint64_t number;
    if (scanner_accept_plain_number(scanner, &number)) {
        operand->kind = ISA_CONSTANT;
        operand->modifiers = 0;
        parser->constants[index] = (Written){number};
        return;
    }
    unsigned outer = 0, inner = 0, modifiers = accept_call(scanner, "sext", MOD_SEXT, &outer);
    modifiers |= !at_number(scanner) && scanner_accept(scanner, "-")
                     ? MOD_NEG
                     : accept_call(scanner, "neg", MOD_NEG, &outer);
    bool bars = scanner_accept(scanner, "|");
    modifiers |= bars ? MOD_ABS : accept_call(scanner, "abs", MOD_ABS, &inner);
    bool is_literal64 = accept_call(scanner, "lit64", MOD_LITERAL, &inner);
    modifiers |= accept_call(scanner, "lit", MOD_LITERAL, &inner);
    operand->modifiers = (uint8_t)modifiers;
    if (at_number(scanner) || parse_register_or_symbol(parser, inst, index)) {
        operand->kind = ISA_CONSTANT;
        parser->constants[index] = scanner_at_float(scanner)
                                       ? (Written){0, scanner_float(scanner), true}
                                   : bars ? (Written){scanner_term(scanner)}
                                          : parse_expression(scanner);
        parser->constants[index].is_literal64 = is_literal64;
    }
    while (inner--)
        scanner_expect(scanner, ')');
    if (bars)
        scanner_expect(scanner, '|');
    while (outer--)
        scanner_expect(scanner, ')');
}

// The nearest value of a 16-bit float format. Too large a value gives more than 16 bits.
static uint64_t small_float_bits(double value, int fraction_bits) {
    int bias = (1 << (14 - fraction_bits)) - 1, exponent = 1 - bias;
    if (!isfinite(value))
        return UINT32_MAX;
    if (value != 0)
        exponent = MAX(ilogb(value), exponent);
    uint64_t bits = ((uint64_t)(exponent + bias - 1) << fraction_bits) +
                    (uint64_t)rint(ldexp(fabs(value), fraction_bits - exponent));
    bool overflows = bits >> fraction_bits > (uint64_t)(2 * bias);
    return overflows ? UINT32_MAX : bits | (signbit(value) ? 0x8000 : 0);
}

static uint64_t real_bits(Scanner *scanner, double value, IsaType type) {
    union {
        double real;
        uint64_t bits;
    } wide = {value};
    union {
        float real;
        uint32_t bits;
    } narrow = {(float)value};
    bool is_half = type == TYPE_F16 || type == TYPE_V2F16;
    if (type == TYPE_F64 || type == TYPE_I64)
        return wide.bits;
    bool is_small = is_half || type == TYPE_BF16 || type == TYPE_V2BF16;
    uint64_t bits = is_small ? small_float_bits(value, is_half ? 10 : 7) : narrow.bits;
    if (type == TYPE_I16 || isinf(narrow.real) || (is_small && bits > UINT16_MAX))
        scanner_fail(scanner, "the operand cannot hold this float");
    // The inline bf16 for 1 / 2 pi is truncated, not rounded.
    return is_small && !is_half && narrow.bits == 0x3e22f983 ? narrow.bits >> 16 : bits;
}

// The short encodings have no bits for neg and abs, so a float has them applied.
static bool takes_no_modifiers(const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    return inst->form == FORM_PLAIN && is_valu_row(info) && !is_long_form(inst) &&
           (info->flags & ISA_HAS_NEG_ABS);
}

static void resolve_constant(Parser *parser, IsaInst *inst, unsigned index) {
    IsaOperand *operand = &inst->srcs[index];
    Written written = parser->constants[index];
    IsaType type = isa_constant_type(parser->target, inst, index);
    if (written.is_real && takes_no_modifiers(inst)) {
        written.real = operand->modifiers & MOD_ABS ? fabs(written.real) : written.real;
        written.real = operand->modifiers & MOD_NEG ? -written.real : written.real;
        operand->modifiers &= (uint8_t)~(MOD_ABS | MOD_NEG);
    }
    bool wide = type == TYPE_F64 || type == TYPE_I64;
    uint64_t bits =
        written.is_real ? real_bits(&parser->scanner, written.real, type) : written.integer;
    unsigned width = isa_type_is_16_bit(type) ? 16 : 32;
    bool fits = bits <= low_mask(width) || (int64_t)bits == sign_extend(bits, width);
    if (!fits && !wide)
        scanner_fail(&parser->scanner, "the constant is too large for its operand");
    operand->size = (uint8_t)isa_type_dwords(parser->target, isa_table[inst->opcode].srcs[index]);
    operand->constant = wide ? bits : bits & low_mask(width);
    bool takes_literal64 = isa_takes_literal64(parser->target, inst, index);
    if (written.late.length) {
        if (parser->late_literal.length || type == TYPE_F64 ||
            (operand->modifiers & ~(MOD_LITERAL | MOD_OP_SEL_HI)))
            scanner_fail(&parser->scanner, "this operand must be a number that is known here");
        parser->late_literal = written.late;
        parser->late_literal_size = takes_literal64 ? 8 : 4;
        operand->modifiers |= MOD_LITERAL;
        return;
    }
    if (written.is_real && type == TYPE_I64 && !takes_literal64 && operand->modifiers & MOD_LITERAL)
        scanner_fail(&parser->scanner, "the operand cannot hold this float");
    if (written.is_literal64 && !takes_literal64)
        scanner_fail(&parser->scanner, "this operand cannot be a 64-bit literal");
    else if (written.is_literal64)
        operand->modifiers |= isa_literal64_operand(parser->target, inst, index, bits).modifiers;
    if (written.is_literal64 || (takes_literal64 && type == TYPE_I64))
        return;
    // An integer that is no inline constant is the literal dword, whatever the operand makes of it.
    if (wide && fits && !written.is_real &&
        isa_constant_code(parser->target, inst, index) == CODE_LITERAL) {
        uint8_t modifiers = operand->modifiers;
        *operand = isa_literal_operand(parser->target, inst, index, (uint32_t)bits);
        operand->modifiers |= modifiers;
    }
}

// The rest of `[v4, v5, v[6:7]]`.
static void parse_register_list(Parser *parser, IsaOperand *operand) {
    Scanner *scanner = &parser->scanner;
    parse_register(parser, operand, TYPE_I32);
    while (scanner_accept(scanner, ",")) {
        IsaOperand next = {0};
        parse_register(parser, &next, TYPE_I32);
        if (next.reg != operand->reg + operand->size || operand->size > IMAGE_MAX_ADDRESS)
            scanner_fail(scanner, "an address is supported only in consecutive registers");
        operand->size += next.size;
    }
    scanner_expect(scanner, ']');
}

static void parse_slot(Parser *parser, IsaInst *inst, unsigned slot) {
    Scanner *scanner = &parser->scanner;
    const IsaInfo *info = &isa_table[inst->opcode];
    if (slot == SLOT_IMMEDIATE) {
        inst->fields.immediate =
            isa_parse_immediate(scanner, parser->target, inst->opcode, &parser->label);
    } else if (slot >= SLOT_DEF0) {
        parse_register(parser, &inst->defs[slot - SLOT_DEF0], info->defs[slot - SLOT_DEF0]);
    } else if (is_immediate_source(inst->opcode, slot)) {
        inst->srcs[slot].kind = ISA_CONSTANT;
        parser->constants[slot] = (Written){inst->opcode == S_SET_GPR_IDX_ON
                                                ? isa_parse_index_mode(scanner)
                                                : isa_parse_message(scanner, parser->target)};
    } else if (info->format == FORMAT_SMEM && slot == 1 && at_number(scanner)) {
        inst->fields.immediate = scanner_in_range(scanner, INT32_MIN, INT32_MAX);
    } else if (info->format == FORMAT_SMEM && slot == 1 &&
               target_has(parser->target, FEATURE_NULL_REGISTER) &&
               scanner_accept_word(scanner, "null")) {
        inst->srcs[slot] = (IsaOperand){0}; // which is encoded as null
    } else if (info->format == FORMAT_IMAGE && scanner_accept(scanner, "[")) {
        parse_register_list(parser, &inst->srcs[slot]);
    } else if (!scanner_accept_word(scanner, "off")) {
        parse_source(parser, inst, slot);
        if (info->format == FORMAT_VOP3P && !(info->traits & TRAIT_MIXED) &&
            !(info->flags & ISA_MATRIX) && has_op_sel_hi(info, slot))
            inst->srcs[slot].modifiers |= MOD_OP_SEL_HI;
    }
}

// An atomic says that it returns with a cache bit, and IsaInst says so with a def.
static void settle_result(Parser *parser, IsaInst *inst) {
    if (!is_atomic_row(&isa_table[inst->opcode]))
        return;
    if (!inst->defs[0].kind != !(inst->fields.cache & CACHE_GLC))
        scanner_fail(&parser->scanner, parser->target->generation >= GEN_GFX12
                                           ? "an atomic has a RETURN hint if and only if it returns"
                                           : "an atomic has glc or sc0 if and only if it returns");
    inst->fields.cache &= (uint8_t)~CACHE_GLC;
    IsaFormat format = isa_table[inst->opcode].format;
    if (inst->defs[0].kind && (format == FORMAT_SMEM || format == FORMAT_MUBUF))
        inst->srcs[format == FORMAT_SMEM ? 2 : 1] = inst->defs[0];
}

static void parse_truth_table(Parser *parser, IsaInst *inst, unsigned index) {
    inst->srcs[index].kind = ISA_CONSTANT;
    parser->constants[index] = (Written){0};
    if (scanner_accept_word(&parser->scanner, "bitop3")) {
        scanner_expect(&parser->scanner, ':');
        parser->constants[index].integer =
            (uint64_t)scanner_in_range(&parser->scanner, 0, UINT8_MAX);
    }
}

// Whether a scalar access goes straight on to its controls, or ends.
static bool lacks_scalar_offset(const Parser *parser) {
    Scanner ahead = parser->scanner;
    if (!scanner_peek(&ahead))
        return true;
    scanner_accept(&ahead, ",");
    String word = scanner_word(&ahead);
    return named_value_find(isa_cache_names(parser->target, FORMAT_SMEM), word) ||
           (word.length && scanner_peek(&ahead) == ':');
}

static void parse_operands(Parser *parser, IsaInst *inst, bool has_def) {
    Scanner *scanner = &parser->scanner;
    const IsaInfo *info = &isa_table[inst->opcode];
    Slots slots = isa_slots(parser->target, inst->opcode, has_def);
    if (inst->opcode == S_ENDPGM && !scanner_peek(scanner))
        return;
    if (parser->is_long_pair)
        inst->fields.flags = FIELD_LONG_PAIR;
    for (unsigned i = 0, written = 0; i < slots.count; i++) {
        unsigned slot = slots.items[i];
        if (parser->is_long_pair && slot == 2 && is_truth_table(inst->opcode, 3)) {
            inst->srcs[slot].kind = ISA_CONSTANT; // v_dual_bitop2_b32 has no third source
            parser->constants[slot] = (Written){0};
            continue;
        }
        bool is_def = slot >= SLOT_DEF0;
        if ((is_dual(inst->form) || parser->implies_vcc) && !parser->is_long_pair &&
            slot != SLOT_IMMEDIATE &&
            (is_def ? info->defs[slot - SLOT_DEF0] : info->srcs[slot]) == TYPE_MASK) {
            *(is_def ? &inst->defs[slot - SLOT_DEF0] : &inst->srcs[slot]) = (IsaOperand){
                ISA_REGISTER, (uint8_t)isa_type_dwords(parser->target, TYPE_MASK), 0, REG_VCC};
            continue;
        }
        if (is_truth_table(inst->opcode, slot)) {
            parse_truth_table(parser, inst, slot);
            continue;
        }
        if (info->format == FORMAT_TENSOR && slot == TENSOR_SHORT_GROUPS &&
            scanner_peek(scanner) != ',')
            break;
        if (info->format == FORMAT_SMEM && slot == 1 && lacks_scalar_offset(parser))
            break;
        if (written++ && !scanner_accept(scanner, ",") && !scanner_peek(scanner))
            scanner_expect(scanner, ',');
        parse_slot(parser, inst, slot);
    }
    isa_parse_controls(scanner, parser->target, inst);
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (inst->srcs[i].kind == ISA_CONSTANT)
            resolve_constant(parser, inst, i);
    settle_result(parser, inst);
    if (info->format == FORMAT_IMAGE)
        isa_settle_image(parser->target, inst);
    isa_fill_implied_sources(inst);
}

#define FORM_BIT(form) (1u << FORM_##form)

static String without_alias(const Target *target, String name) {
    // As in llvm-mc, the signs still come from neg_lo.
    if (target->generation >= GEN_GFX11 && string_is(name, "v_dot4_i32_i8"))
        return STRING("v_dot4_i32_iu8");
    if (target->generation >= GEN_GFX11 && string_is(name, "v_dot8_i32_i4"))
        return STRING("v_dot8_i32_iu4");
    static const char aliases[][2][20] = {
        {"v_accvgpr_read", "v_accvgpr_read_b32"}, {"v_accvgpr_write", "v_accvgpr_write_b32"},
        {"ds_subrev_u32", "ds_rsub_u32"},         {"ds_subrev_u64", "ds_rsub_u64"},
        {"ds_subrev_rtn_u32", "ds_rsub_rtn_u32"}, {"ds_subrev_rtn_u64", "ds_rsub_rtn_u64"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (string_is(name, aliases[i][0]))
            return string_from(aliases[i][1]);
    return name;
}

// Returns the forms that the mnemonic allows, a bit each.
static unsigned parse_mnemonic(Parser *parser, IsaOpcode *opcode) {
    static const NamedValue suffixes[] = {
        {"_e64_dpp", FORM_BIT(E64_DPP16) | FORM_BIT(E64_DPP8)},
        {"_dpp", FORM_BIT(DPP16) | FORM_BIT(DPP8) | FORM_BIT(E64_DPP16) | FORM_BIT(E64_DPP8)},
        {"_e32", FORM_BIT(PLAIN)},
        {"_e64", FORM_BIT(E64)},
        {"_sdwa", FORM_BIT(SDWA)}};
    String word = scanner_word(&parser->scanner);
    char text[MNEMONIC_SIZE];
    String name = {text, MIN(word.length, (uint32_t)sizeof text)};
    for (uint32_t i = 0; i < name.length; i++)
        text[i] = word.data[i] >= 'A' && word.data[i] <= 'Z' ? word.data[i] | 32 : word.data[i];
    unsigned forms = FORM_BIT(DUAL_X) - 1;
    if (string_starts_with(name, "v_dual_")) {
        text[5] = 'v';
        name = (String){text + 5, name.length - 5};
        name = string_is(name, "v_bitop2_b32") ? STRING("v_bitop3_b32") : name;
        forms = FORM_BIT(DUAL_X);
    }
    for (size_t i = 0; i < COUNT_OF(suffixes) && forms == FORM_BIT(DUAL_X) - 1; i++) {
        uint32_t length = (uint32_t)strlen(suffixes[i].name);
        if (name.length > length &&
            !memcmp(name.data + name.length - length, suffixes[i].name, length)) {
            name.length -= length;
            forms = suffixes[i].value;
        }
    }
    *opcode = isa_index_find(parser->index, without_alias(parser->target, name));
    if (*opcode == ISA_OPCODE_COUNT) {
        parser->scanner.at -= word.length;
        scanner_fail(&parser->scanner, "gfxc knows no such instruction for this processor");
        return 0;
    }
    return forms == FORM_BIT(E64) && isa_table[*opcode].format >= FORMAT_VOP3 ? FORM_BIT(PLAIN)
                                                                              : forms;
}

static void parse_partner(Parser *parser, IsaInst *inst) {
    IsaOpcode opcode = 0;
    if (!scanner_accept(&parser->scanner, "::") ||
        parse_mnemonic(parser, &opcode) != FORM_BIT(DUAL_X)) {
        scanner_fail(&parser->scanner, "expected :: and the second v_dual instruction");
        return;
    }
    *inst = (IsaInst){(uint16_t)opcode, FORM_DUAL_Y};
    parse_operands(parser, inst, true);
}

// An instruction has one literal, and no other operand is known to equal one that comes late.
static bool has_one_literal(const Target *target, const IsaInst *inst) {
    unsigned count = 0;
    for (unsigned half = 0; half <= (inst->form == FORM_DUAL_X); half++)
        for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
            count += inst[half].srcs[i].kind == ISA_CONSTANT &&
                     !is_immediate_source(inst[half].opcode, i) &&
                     !is_truth_table(inst[half].opcode, i) &&
                     isa_constant_code(target, &inst[half], i) == CODE_LITERAL;
    return count <= 1;
}

// `progress` tells how far a failed attempt came, so that the most apt error is reported.
static IsaParsed attempt(Parser parser, IsaOpcode opcode, IsaForm form, bool has_def,
                         uint32_t *progress) {
    Scanner *scanner = &parser.scanner;
    IsaParsed parsed = {{{(uint16_t)opcode, (uint8_t)form}}};
    parse_operands(&parser, parsed.inst, has_def);
    if (form == FORM_DUAL_X)
        parse_partner(&parser, parsed.inst + 1);
    if (scanner_peek(scanner) || scanner->at < scanner->line.length)
        scanner_fail(scanner, "unexpected text after the instruction");
    if (parser.late_literal.length && !scanner->error &&
        !has_one_literal(parser.target, parsed.inst))
        scanner_fail(scanner, "the instruction can have only one literal");
    parsed.label = parser.label;
    parsed.late_literal = parser.late_literal;
    parsed.late_literal_size = parser.late_literal_size;
    parsed.error = scanner->error ? scanner->error : isa_check(parser.target, parsed.inst);
    parsed.error_column = scanner->error_at;
    // An encoding that the line did not ask for has the least to say.
    *progress = !scanner->error && form <= FORM_E64 ? UINT32_MAX
                : scanner->error                    ? scanner->error_at
                                                    : scanner->at;
    return parsed;
}

// On gfx1250 a flat access may have a scalar base. Its operands are then those of the global access
// of the same name. The result is only good for encoding.
static IsaParsed attempt_with_base(Parser parser, IsaOpcode opcode, bool has_def) {
    // "global" takes the place of "flat", which is two letters shorter.
    char name[MNEMONIC_SIZE + 2];
    uint32_t length = isa_mnemonic(parser.target->generation, opcode, name + 2) + 2, progress;
    String prefix = STRING("global");
    memcpy(name, prefix.data, prefix.length);
    IsaOpcode like = isa_index_find(parser.index, (String){name, length});
    IsaParsed parsed = {.error = not_a_register};
    if (like != ISA_OPCODE_COUNT)
        parsed = attempt(parser, like, FORM_PLAIN, has_def, &progress);
    if (!parsed.inst->srcs[2].kind)
        parsed.error = not_a_register;
    parsed.inst->opcode = (uint16_t)opcode;
    return parsed;
}

IsaParsed isa_parse_with(const IsaIndex *index, String line, const IsaSymbols *symbols) {
    Parser parser = {{line, .symbols = symbols}, index, &index->target};
    IsaOpcode opcode = 0;
    unsigned forms = parse_mnemonic(&parser, &opcode);
    if (!forms)
        return (IsaParsed){.error = parser.scanner.error, .error_column = parser.scanner.error_at};
    const IsaInfo *info = &isa_table[opcode];
    bool optional_def = is_atomic_row(info) || (info->format == FORMAT_MUBUF && info->defs[0]);
    IsaParsed best = {.error = "the instruction has no such form on this processor"};
    uint32_t best_progress = 0, progress;
    for (IsaForm form = FORM_PLAIN; form <= FORM_DUAL_X; form++) {
        if (!(forms >> form & 1) || !isa_has_form(parser.target, opcode, form))
            continue;
        for (unsigned without_def = 0; without_def <= optional_def; without_def++) {
            IsaParsed parsed = attempt(parser, opcode, form, !without_def, &progress);
            if (!parsed.error)
                return parsed;
            if (progress > best_progress || (progress == best_progress && form == FORM_E64)) {
                best = parsed;
                best_progress = progress;
            }
        }
    }
    // Machine IR lacks these two forms, so only a whole file may have them.
    bool has_more = parser.target->generation == GEN_GFX1250 && symbols->suffixes;
    for (unsigned i = 0; has_more && info->format == FORMAT_FLAT && i <= optional_def; i++) {
        IsaParsed parsed = attempt_with_base(parser, opcode, !i);
        if (!parsed.error)
            return parsed;
    }
    if (has_more && forms == FORM_BIT(DUAL_X)) {
        parser.is_long_pair = true;
        return attempt(parser, opcode, FORM_DUAL_X, true, &progress);
    }
    parser.implies_vcc = true;
    for (IsaForm form = FORM_PLAIN; form <= FORM_DPP8; form++) {
        if (form == FORM_E64 || (info->format != FORMAT_VOP2 && info->format != FORMAT_VOPC) ||
            !(forms >> form & 1) || !isa_has_form(parser.target, opcode, form))
            continue;
        IsaParsed parsed = attempt(parser, opcode, form, true, &progress);
        if (!parsed.error)
            return parsed;
    }
    return best;
}

IsaParsed isa_parse(const IsaIndex *index, String line) {
    return isa_parse_with(index, line, &(IsaSymbols){0});
}
