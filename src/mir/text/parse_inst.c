// Reads one instruction of LLVM's MIR.
#include "mir/text/parse.h"

#include "base/bits.h"

#include <stdio.h>
#include <stdlib.h>

typedef VECTOR(MirOperand) Operands;

typedef struct Draft {
    MirShape shape;
    uint16_t flags;
    IsaFields fields;
    Operands defs, srcs;
    bool has_operand;
} Draft;

static int compare_rows(const void *a, const void *b) {
    return strcmp(isa_name(*(const uint16_t *)a), isa_name(*(const uint16_t *)b));
}

static int compare_name_with_row(const void *name, const void *row) {
    return strcmp(name, isa_name(*(const uint16_t *)row));
}

uint16_t *mir_sort_rows(Arena *arena) {
    uint16_t *rows = NEW_UNSET(arena, uint16_t, ISA_OPCODE_COUNT);
    for (unsigned i = 0; i < ISA_OPCODE_COUNT; i++)
        rows[i] = (uint16_t)i;
    qsort(rows, ISA_OPCODE_COUNT, sizeof *rows, compare_rows);
    return rows;
}

// The suffixes come from the last to the first. Returns whether it is one.
static bool apply_suffix(MirShape *shape, String suffix, bool *is_e64) {
    static const NamedValue forms[] = {
        {"e32", FORM_PLAIN}, {"sdwa", FORM_SDWA}, {"dpp", FORM_DPP16}, {"dpp8", FORM_DPP8}, {""}};
    static const NamedValue absences[] = {{"IMM", 2}, {"SGPR", 0},   {"SADDR", 0}, {"SVS", 0},
                                          {"ST", 5},  {"OFFSET", 1}, {"D2", 12},   {""}};
    static const NamedValue buffers[] = {{"OFFEN", FIELD_OFFEN},
                                         {"IDXEN", FIELD_IDXEN},
                                         {"BOTHEN", FIELD_OFFEN | FIELD_IDXEN},
                                         {""}};
    static const NamedValue implied[] = {
        {"t16"},       {"fake16"}, {"gfx9"},    {"gfx11"},   {"nosdst"}, {"opsel"}, {"vgprcd"},
        {"threeaddr"}, {"w32"},    {"w64"},     {"twoaddr"}, {"mac"},    {"f4"},    {"f6"},
        {"f8"},        {"gfx12"},  {"gfx1250"}, {"OP"},      {"SEL"},    {"gfx10"}, {""}};
    const NamedValue *found;
    if ((found = named_value_find(forms, suffix))) {
        shape->form = (uint8_t)MAX(shape->form, found->value); // _e32_dpp is DPP
    } else if ((found = named_value_find(absences, suffix))) {
        shape->absent = (uint8_t)found->value;
    } else if ((found = named_value_find(buffers, suffix))) {
        shape->flags = (uint8_t)found->value;
        shape->absent = 0;
    }
    *is_e64 |= string_is(suffix, "e64");
    shape->returns |= string_is(suffix, "RTN");
    bool is_image_size = suffix.length > 1 && suffix.data[0] == 'V' && suffix.data[1] <= '9';
    return found || is_image_size || named_value_find(implied, suffix) ||
           string_is(suffix, "e64") || string_is(suffix, "RTN");
}

static unsigned find_opcode(const MirParser *parser, const char *name) {
    const uint16_t *row =
        bsearch(name, parser->rows_by_name, ISA_OPCODE_COUNT, sizeof *row, compare_name_with_row);
    const NamedValue *other = named_value_find(mir_pseudo_names, string_from(name));
    other = other ? other : named_value_find(mir_renamed_rows, string_from(name));
    return row ? *row : other ? other->value : MIR_OPCODE_END;
}

static MirShape parse_opcode(MirParser *parser) {
    enum { UNSAID = 0x84 }; // with no suffix to say so, there is no saddr
    String word = scanner_word(&parser->line);
    char name[96] = {0};
    if (word.length)
        memcpy(name, word.data, MIN(word.length, sizeof name - 1));
    MirShape shape = {.absent = UNSAID};
    bool is_e64 = false, names_saddr_alone = strstr(name, "_SADDR");
    while ((shape.opcode = (uint16_t)find_opcode(parser, name)) == MIR_OPCODE_END) {
        char *suffix = strrchr(name, '_');
        if (suffix && apply_suffix(&shape, string_from(suffix + 1), &is_e64)) {
            *suffix = 0;
        } else {
            parser->line.at -= word.length;
            mir_parser_check(parser, "unknown machine instruction");
        }
    }
    if (shape.opcode < ISA_OPCODE_COUNT && !isa_available(parser->function->target, shape.opcode)) {
        char later[sizeof name + sizeof "_GFX12"];
        snprintf(later, sizeof later, "%s_GFX12", name);
        unsigned opcode = find_opcode(parser, later);
        shape.opcode = (uint16_t)(opcode < ISA_OPCODE_COUNT ? opcode : shape.opcode);
    }
    IsaFormat format =
        shape.opcode < ISA_OPCODE_COUNT ? isa_table[shape.opcode].format : FORMAT_PSEUDO;
    if (shape.absent == UNSAID && format != FORMAT_GLOBAL && format != FORMAT_SCRATCH)
        shape.absent = 0;
    if (format == FORMAT_SCRATCH && names_saddr_alone)
        shape.absent = 1;
    if (is_e64 && (is_dpp16(shape.form) || is_dpp8(shape.form)))
        shape.form = is_dpp8(shape.form) ? FORM_E64_DPP8 : FORM_E64_DPP16;
    else if (is_e64 && format <= FORMAT_VOPC)
        shape.form = FORM_E64;
    return shape;
}

static String without_half(String name, MirOperand *operand) {
    String half = {name.data + name.length - MIN(name.length, 4u), MIN(name.length, 4u)};
    if (!string_is(half, "lo16") && !string_is(half, "hi16"))
        return name;
    operand->modifiers |= half.data[0] == 'h' ? MOD_HIGH : 0;
    operand->names_low = half.data[0] == 'l';
    return (String){name.data, name.length - MIN(name.length, 5u)};
}

// Reads consecutive parts, such as sub1_sub2. Returns how many, or 0 if it is something else.
static unsigned parse_parts(String name, const char *prefix, unsigned *first) {
    Scanner parts = {name};
    unsigned count = 0;
    do {
        if (!scanner_accept(&parts, prefix))
            return 0;
        unsigned part = (unsigned)scanner_in_range(&parts, 0, REG_COUNT);
        *first = count ? *first : part;
        if (part != *first + count++ || count > 32)
            return 0;
    } while (scanner_accept(&parts, "_"));
    return parts.error || parts.at < name.length ? 0 : count;
}

static MirOperand parse_physical(MirParser *parser) {
    static const NamedValue banks[] = {
        {"sgpr", REG_SGPR0}, {"vgpr", REG_VGPR0}, {"agpr", REG_AGPR0}, {"ttmp", REG_TTMP0}};
    const unsigned counts[] = {REG_VCC, MIR_MAX_REGISTERS + parser->function->high_vgprs,
                               MIR_MAX_REGISTERS, 16};
    static const NamedValue singles[] = {{"sgpr_null", REG_NULL},
                                         {"src_shared_base_lo", REG_SHARED_BASE},
                                         {"src_shared_limit_lo", REG_SHARED_LIMIT},
                                         {"src_private_base_lo", REG_PRIVATE_BASE},
                                         {"src_private_limit_lo", REG_PRIVATE_LIMIT},
                                         {""}};
    MirOperand half = {0}, operand = {0};
    String word = scanner_word(&parser->line), name = without_half(word, &half);
    const NamedValue *found;
    unsigned first, size;
    if (string_is(name, "noreg"))
        return operand;
    if (string_is(name, "sgpr_null64"))
        operand = mir_physical(REG_NULL, 2);
    else if ((found = named_value_find(singles, name)))
        operand = mir_physical(found->value, 1);
    else if ((found = named_value_find(isa_special_pairs, name)))
        operand = mir_physical(found->value, 2);
    else if ((found = named_value_find(isa_special_registers, name)))
        operand = mir_physical(
            found->value,
            found->value >= REG_SHARED_BASE && found->value <= REG_PRIVATE_LIMIT ? 2 : 1);
    for (size_t i = 0; i < COUNT_OF(banks); i++)
        if ((size = parse_parts(name, banks[i].name, &first)) && first + size <= counts[i])
            operand = mir_physical(banks[i].value + first, size);
    parser->line.at -= operand.kind ? 0 : word.length;
    mir_parser_check(parser, operand.kind ? NULL : "unknown register");
    operand.modifiers = half.modifiers;
    operand.names_low = half.names_low;
    return operand;
}

static MirOperand parse_virtual(MirParser *parser) {
    Scanner *line = &parser->line;
    uint32_t id = (uint32_t)scanner_in_range(line, 0, INT32_MAX);
    mir_parser_check(parser, id < parser->tuples.count && parser->tuples.items[id].kind
                                 ? NULL
                                 : "the register has no class");
    MirOperand operand = parser->tuples.items[id];
    if (scanner_accept(line, ".")) {
        String word = scanner_word(line),
               name = word.length ? without_half(word, &operand) : STRING(".");
        unsigned first = 0, size = name.length ? parse_parts(name, "sub", &first) : 1;
        mir_parser_check(parser,
                         size && first + size <= operand.size ? NULL : "no such subregister");
        operand.value += first;
        operand.size = (uint8_t)size;
    }
    if (scanner_accept(line, ":"))
        scanner_word(line);
    return operand;
}

static MirOperand parse_symbol(MirParser *parser) {
    Scanner *line = &parser->line;
    MirSymbolUse use = {.kind = (uint8_t)mir_parse_flags(parser, mir_relocation_names)};
    mir_parser_check(parser, use.kind <= RELOCATION_ABS32_HI && scanner_accept(line, ") @")
                                 ? NULL
                                 : "expected a relocation and a symbol's number");
    use.symbol = (uint32_t)scanner_in_range(line, 0, INT32_MAX);
    use.addend = scanner_accept(line, "+") ? (int64_t)scanner_integer(line) : 0;
    PUSH(parser->arena, parser->function->symbol_uses, use);
    return (MirOperand){parser->function->symbol_uses.count - 1, MIR_SYMBOL, 1};
}

// A constant takes this size.
static MirOperand parse_constant(MirParser *parser, unsigned size) {
    uint8_t modifiers = scanner_accept(&parser->line, "/* literal */") ? MOD_LITERAL : 0;
    uint64_t bits = scanner_integer(&parser->line);
    bool is_low = (int64_t)bits == (int32_t)bits || (size < 2 && bits <= UINT32_MAX);
    mir_parser_check(
        parser, is_low || !(uint32_t)bits ? NULL : "a 64-bit constant must fit one of its dwords");
    return is_low ? (MirOperand){(uint32_t)bits, MIR_CONST, (uint8_t)MAX(size, 1u), modifiers}
                  : (MirOperand){(uint32_t)(bits >> 32), MIR_CONST_HIGH, 2, modifiers};
}

// Liveness is computed, never read. A kill is only kept to be printed.
static void skip_register_states(MirParser *parser, Draft *draft) {
    static const NamedValue states[] = {
        {"killed "}, {"dead "}, {"undef "}, {"renamable "}, {"early-clobber ", MIR_EARLY_CLOBBER},
        {""}};
    draft->flags |= (uint16_t)mir_parse_flags(parser, states);
}

static MirOperand parse_operand(MirParser *parser, Draft *draft, unsigned constant_size) {
    Scanner *line = &parser->line;
    bool killed = scanner_accept(line, "killed ");
    skip_register_states(parser, draft);
    MirOperand operand =
        scanner_accept(line, "$") ? parse_physical(parser)
        : scanner_accept(line, "%stack.")
            ? (MirOperand){(uint32_t)scanner_in_range(line, 0, INT32_MAX), MIR_STACK, 1}
        : scanner_accept(line, "%")             ? parse_virtual(parser)
        : scanner_accept(line, "target-flags(") ? parse_symbol(parser)
                                                : parse_constant(parser, constant_size);
    operand.killed = killed;
    if (scanner_accept(line, "(tied-def")) {
        scanner_integer(line);
        scanner_expect(line, ')');
    }
    mir_parser_check(parser, NULL);
    return operand;
}

static bool at_end(Scanner *line) {
    return !scanner_peek(line) || scanner_peek(line) == ';' || scanner_peek(line) == ':';
}

static void begin_operand(MirParser *parser, Draft *draft) {
    if (draft->has_operand)
        scanner_expect(&parser->line, ',');
    draft->has_operand = true;
    mir_parser_check(parser, NULL);
}

static void apply_modifiers(Draft *draft, unsigned index, unsigned bits) {
    const IsaInfo *info = &isa_table[draft->shape.opcode];
    bool is_packed = info->format == FORMAT_VOP3P;
    unsigned second = is_packed && !(info->traits & TRAIT_MIXED) ? MOD_NEG_HI : MOD_ABS;
    bool eighth = bits & LLVM_OP_SEL_HI;
    draft->srcs.items[index].modifiers |=
        (uint8_t)((bits & LLVM_NEG ? MOD_NEG : 0) | (bits & LLVM_ABS ? second : 0) |
                  (bits & LLVM_OP_SEL ? MOD_HIGH : 0) | (bits & LLVM_SEXT ? MOD_SEXT : 0) |
                  (eighth && is_packed && has_op_sel_hi(info, index) ? MOD_OP_SEL_HI : 0));
    if (eighth && !is_packed && !index && draft->defs.count)
        draft->defs.items[0].modifiers |= MOD_HIGH;
}

static void parse_item(MirParser *parser, Draft *draft, MirItem item) {
    const IsaInfo *info = &isa_table[draft->shape.opcode];
    Scanner *line = &parser->line;
    IsaFields *fields = &draft->fields;
    switch ((ItemKind)item.kind) {
    case ITEM_SOURCE: {
        MirOperand source = parse_operand(
            parser, draft,
            MIN(isa_type_dwords(parser->function->target, info->srcs[item.index]), 2u));
        if (source.kind == MIR_PHYSICAL && source.value >= REG_VCCZ && source.value <= REG_SCC)
            source.size =
                (uint8_t)isa_type_dwords(parser->function->target, info->srcs[item.index]);
        source.modifiers |= draft->srcs.items[item.index].modifiers;
        draft->srcs.items[item.index] = source;
        break;
    }
    case ITEM_MODIFIERS:
        apply_modifiers(draft, item.index, (unsigned)scanner_in_range(line, 0, 31));
        break;
    case ITEM_OLD: parse_operand(parser, draft, 1); break;
    case ITEM_RESULT_BYTE: {
        int32_t byte = scanner_in_range(line, 0, 3);
        apply_modifiers(draft, item.index, byte & 1 ? LLVM_OP_SEL : 0);
        apply_modifiers(draft, 0, byte & 2 ? LLVM_OP_SEL_HI : 0);
        break;
    }
    case ITEM_CLAMP:
        draft->flags |= scanner_peek(line) == '-' ? MIR_CLAMP_IS_NEGATIVE : 0;
        fields->clamp = scanner_in_range(line, -1, 1);
        break;
    case ITEM_OMOD: fields->omod = (uint8_t)scanner_in_range(line, 0, OMOD_DIV2); break;
    case ITEM_ZERO: scanner_integer(line); break;
    case ITEM_IMMEDIATE: fields->immediate = scanner_in_range(line, INT32_MIN, INT32_MAX); break;
    case ITEM_CONTROL: { // LLVM may write an i1 as -1
        int32_t value = scanner_in_range(line, -(item.width == 1), (int64_t)low_mask(item.width));
        fields->control |= (uint32_t)abs(value) << item.index;
        break;
    }
    case ITEM_CACHE:
        fields->cache =
            (uint8_t)(scanner_in_range(line, 0, 31) & ~(draft->shape.returns ? CACHE_GLC : 0));
        break;
    case ITEM_GDS: fields->flags |= scanner_in_range(line, -1, 1) ? FIELD_GDS : 0; break;
    case ITEM_BLOCK: fields->control = mir_parse_block_number(parser); break;
    }
}

// Passes over an implicit operand that the row itself stands for, and strikes it from the list.
static bool skip_fixed_operand(MirParser *parser, Buffer *fixed, bool is_def) {
    Scanner ahead = parser->line;
    String name = scanner_word(&ahead);
    Buffer wanted = {.arena = parser->arena};
    name.length -= string_is(name, "$vcc_lo") ? 3 : 0;
    buffer_format(&wanted, "implicit%s %.*s,%c", is_def ? "-def" : "", STRING_ARGS(name), 0);
    char *found = strstr(fixed->items, wanted.items);
    if (found)
        *found = ' ';
    if (found || string_is(name, "$mode") || string_is(name, "$flat_scr"))
        parser->line = ahead;
    return parser->line.at == ahead.at && name.length;
}

static void parse_implicit_operands(MirParser *parser, Draft *draft) {
    const IsaInfo *info = &isa_table[draft->shape.opcode];
    Buffer fixed = {.arena = parser->arena};
    mir_print_fixed_operands(&fixed, draft->shape.opcode);
    buffer_append(&fixed, ",", 2);
    while (!at_end(&parser->line)) {
        begin_operand(parser, draft);
        bool is_def = scanner_accept(&parser->line, "implicit-def ");
        mir_parser_check(parser, is_def || scanner_accept(&parser->line, "implicit ")
                                     ? NULL
                                     : "an operand is too many");
        skip_register_states(parser, draft);
        if (skip_fixed_operand(parser, &fixed, is_def))
            continue;
        MirOperand operand = parse_operand(parser, draft, 1);
        Operands *list = is_def ? &draft->defs : &draft->srcs;
        bool is_mask = is_def ? list->count < ISA_MAX_DEFS && info->defs[list->count] == TYPE_MASK
                              : list->count == 2 && info->srcs[2] == TYPE_MASK;
        if (is_mask && operand.kind == MIR_PHYSICAL) // LLVM may write all of vcc in wave32
            operand.size = (uint8_t)mir_mask_size(parser->function);
        PUSH(parser->arena, *list, operand);
    }
}

static void parse_real_operands(MirParser *parser, Draft *draft) {
    MirItems items = mir_items(parser->function->target, draft->shape);
    mir_parser_check(
        parser, draft->defs.count <= items.def_count ? NULL : "the instruction has fewer results");
    draft->fields.flags = draft->shape.flags;
    while (draft->srcs.count < items.source_count)
        PUSH(parser->arena, draft->srcs, (MirOperand){0});
    for (unsigned i = 0; i < items.count; i++) {
        begin_operand(parser, draft);
        parse_item(parser, draft, items.items[i]);
    }
    parse_implicit_operands(parser, draft);
    while (draft->srcs.count && !LAST(draft->srcs).kind)
        draft->srcs.count--;
}

// LLVM's phis name their blocks in any order.
static void parse_phi_operands(MirParser *parser, Draft *draft, const MirBlock *block) {
    IndexVector preds = block->lane_preds;
    while (draft->srcs.count < preds.count)
        PUSH(parser->arena, draft->srcs, (MirOperand){0});
    for (uint32_t at = 0; !at_end(&parser->line); at++) {
        begin_operand(parser, draft);
        MirOperand source =
            parse_operand(parser, draft, draft->defs.count ? draft->defs.items[0].size : 1);
        begin_operand(parser, draft);
        uint32_t from = mir_parse_block_number(parser), tried = 0;
        while (tried < preds.count && preds.items[at %= preds.count] != from)
            tried++, at++;
        mir_parser_check(parser, tried < preds.count ? NULL : "the block is no predecessor");
        draft->srcs.items[at] = source;
    }
}

// A mask, and for a group its size and the number of its pipeline, which is not used.
static void parse_scheduling_hint(Scanner *line, Draft *draft) {
    draft->fields.immediate = (int32_t)mir_sched_classes((uint32_t)scanner_integer(line));
    if (draft->shape.opcode != MIR_SCHED_GROUP)
        return;
    scanner_expect(line, ',');
    draft->fields.control = (uint32_t)scanner_integer(line);
    scanner_expect(line, ',');
    scanner_integer(line);
}

static void parse_pseudo_operands(MirParser *parser, Draft *draft) {
    if (draft->shape.opcode == MIR_SCHED_BARRIER || draft->shape.opcode == MIR_SCHED_GROUP)
        parse_scheduling_hint(&parser->line, draft);
    bool is_copy = draft->shape.opcode == MIR_COPY && draft->defs.count;
    for (unsigned offset = 0; !at_end(&parser->line);) {
        begin_operand(parser, draft);
        if (scanner_accept(&parser->line, "implicit $exec"))
            continue;
        MirOperand source = parse_operand(parser, draft, is_copy ? draft->defs.items[0].size : 1);
        if (draft->shape.opcode == MIR_REG_SEQUENCE) {
            unsigned first = 0, size = scanner_accept(&parser->line, ", %subreg.")
                                           ? parse_parts(scanner_word(&parser->line), "sub", &first)
                                           : 0;
            mir_parser_check(parser, size && first == offset
                                         ? NULL
                                         : "the parts must be whole dwords, in order");
            source.size = mir_is_register(source) ? source.size : (uint8_t)size;
            offset += size;
        }
        PUSH(parser->arena, draft->srcs, source);
    }
}

// What LLVM writes after :: describes the memory, and only its volatility matters here.
static void parse_remarks(MirParser *parser, Draft *draft) {
    Scanner *line = &parser->line;
    if (scanner_accept(line, ":: (volatile"))
        draft->flags |= MIR_VOLATILE;
    while (scanner_peek(line) && scanner_peek(line) != ';')
        line->at++;
    if (!scanner_accept(line, "; gfxc"))
        return;
    draft->flags |= (uint16_t)mir_parse_flags(parser, mir_own_flags);
    if (scanner_accept(line, "dual-"))
        draft->shape.form = scanner_accept_word(line, "x") || !scanner_word(line).length
                                ? FORM_DUAL_X
                                : FORM_DUAL_Y;
    if (scanner_accept_word(line, "fields")) {
        draft->fields.immediate = scanner_in_range(line, INT32_MIN, INT32_MAX);
        draft->fields.control = (uint32_t)scanner_in_range(line, 0, UINT32_MAX);
        draft->fields.flags = (uint8_t)scanner_in_range(line, 0, UINT8_MAX);
    }
}

MirInst *mir_parse_live_ins(MirParser *parser) {
    Operands registers = {0};
    while (registers.count < UINT8_MAX &&
           scanner_accept(&parser->line, registers.count ? ", $" : "$")) {
        MirOperand reg = parse_physical(parser);
        PUSH(parser->arena, registers, reg);
    }
    mir_parser_check(parser, at_end(&parser->line) ? NULL : "expected a physical register");
    MirInst *inst = mir_create(parser->function, MIR_LIVE_IN, registers.count, 0);
    for (uint32_t i = 0; i < registers.count; i++)
        mir_defs(inst)[i] = registers.items[i];
    return inst;
}

MirInst *mir_parse_inst(MirParser *parser, const MirBlock *block) {
    static const NamedValue ignored_flags[] = {
        {"nofpexcept "}, {"nuw "}, {"nsw "},     {"exact "},       {"disjoint "},      {"arcp "},
        {"contract "},   {"afn "}, {"reassoc "}, {"frame-setup "}, {"frame-destroy "}, {""}};
    Scanner *line = &parser->line;
    Location location = (Location)(line->line.data - parser->text.data) + line->at + 1;
    Draft draft = {0};
    for (skip_register_states(parser, &draft);
         scanner_peek(line) == '%' || scanner_peek(line) == '$';
         skip_register_states(parser, &draft)) {
        MirOperand def = parse_operand(parser, &draft, 1);
        PUSH(parser->arena, draft.defs, def);
        mir_parser_check(
            parser, scanner_accept(line, ",") || scanner_accept(line, "=") ? NULL : "expected =");
    }
    draft.flags |= (uint16_t)mir_parse_flags(parser, mir_llvm_flags);
    mir_parse_flags(parser, ignored_flags);
    draft.shape = parse_opcode(parser);
    if (draft.shape.opcode < ISA_OPCODE_COUNT)
        parse_real_operands(parser, &draft);
    else if (draft.shape.opcode == MIR_PHI)
        parse_phi_operands(parser, &draft, block);
    else
        parse_pseudo_operands(parser, &draft);
    mir_parser_check(parser, NULL);
    parse_remarks(parser, &draft);
    mir_parser_check(parser, draft.defs.count > UINT8_MAX ? "too many results" : NULL);
    MirInst *inst =
        mir_create(parser->function, draft.shape.opcode, draft.defs.count, draft.srcs.count);
    inst->form = draft.shape.form;
    inst->flags = draft.flags;
    inst->fields = draft.fields;
    inst->location = location;
    for (uint32_t i = 0; i < draft.defs.count + draft.srcs.count; i++)
        inst->operands[i] =
            i < draft.defs.count ? draft.defs.items[i] : draft.srcs.items[i - draft.defs.count];
    return inst;
}
