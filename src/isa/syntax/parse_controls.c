// Reads the named controls that follow an instruction's operands.
#include "isa/codec/image.h"
#include "isa/syntax/scanner.h"

static uint32_t parse_value(Scanner *scanner, int64_t low, int64_t high) {
    scanner_expect(scanner, ':');
    return (uint32_t)scanner_in_range(scanner, low, high);
}

// At most `count` entries of `width` bits each.
static uint32_t parse_list(Scanner *scanner, unsigned count, unsigned width) {
    uint32_t bits = 0;
    unsigned index = 0;
    scanner_expect(scanner, ':');
    scanner_expect(scanner, '[');
    do
        bits |= (uint32_t)scanner_in_range(scanner, 0, (1 << width) - 1) << (width * index);
    while (++index < count && scanner_accept(scanner, ","));
    scanner_expect(scanner, ']');
    return bits;
}

static void mark_sources(IsaInst *inst, unsigned sources, unsigned modifier) {
    for (unsigned i = 0; i < isa_op_sel_sources(inst->opcode); i++)
        if (sources >> i & 1)
            inst->srcs[i].modifiers |= (uint8_t)modifier;
}

static bool parse_source_list(Scanner *scanner, IsaInst *inst, String name) {
    const IsaInfo *info = &isa_table[inst->opcode];
    unsigned count = isa_op_sel_sources(inst->opcode);
    if (string_is(name, "op_sel") && (info->traits & TRAIT_LANE_CONTROLS)) {
        inst->fields.control = parse_list(scanner, 2, 1);
    } else if (string_is(name, "op_sel") && is_long_form(inst)) {
        uint32_t bits = parse_list(scanner, count + 1, 1);
        mark_sources(inst, bits, MOD_HIGH);
        inst->defs[0].modifiers |= bits >> count ? MOD_HIGH : 0;
    } else if (info->format != FORMAT_VOP3P) {
        return false;
    } else if (string_is(name, "op_sel_hi")) {
        for (unsigned i = 0; i < count; i++)
            inst->srcs[i].modifiers &= (uint8_t)~MOD_OP_SEL_HI;
        mark_sources(inst, parse_list(scanner, count, 1), MOD_OP_SEL_HI);
    } else if (string_is(name, "neg_lo") || string_is(name, "neg_hi")) {
        mark_sources(inst, parse_list(scanner, count, 1),
                     string_is(name, "neg_lo") ? MOD_NEG : MOD_NEG_HI);
    } else {
        return false;
    }
    return true;
}

static void set_control(IsaInst *inst, unsigned shift, uint32_t mask, uint32_t value) {
    inst->fields.control = (inst->fields.control & ~(mask << shift)) | value << shift;
}

static bool parse_sdwa_control(Scanner *scanner, IsaInst *inst, String name) {
    static const NamedValue shifts[] = {{"dst_sel", SDWA_DST_SHIFT},
                                        {"dst_unused", SDWA_UNUSED_SHIFT},
                                        {"src0_sel", SDWA_SRC0_SHIFT},
                                        {"src1_sel", SDWA_SRC1_SHIFT},
                                        {""}};
    const NamedValue *shift = named_value_find(shifts, name);
    if (!shift)
        return false;
    scanner_expect(scanner, ':');
    const NamedValue *names =
        shift->value == SDWA_UNUSED_SHIFT ? isa_sdwa_unused : isa_sdwa_selects;
    set_control(inst, shift->value, UINT8_MAX, scanner_named(scanner, names, 0));
    return true;
}

static bool parse_dpp_pattern(Scanner *scanner, IsaInst *inst, String name) {
    const NamedValue *group = named_value_find(isa_dpp_patterns, name);
    uint32_t pattern;
    if (group && (group->value & ~15) == DPP_WAVE_SHL) {
        parse_value(scanner, 1, 1);
        pattern = group->value;
    } else if (group) {
        pattern = group->value + parse_value(scanner, 0, 15);
    } else if (string_is(name, "quad_perm")) {
        pattern = parse_list(scanner, 4, 2);
    } else if (string_is(name, "row_mirror") || string_is(name, "row_half_mirror")) {
        pattern = string_is(name, "row_mirror") ? DPP_ROW_MIRROR : DPP_ROW_HALF_MIRROR;
    } else if (string_is(name, "row_bcast")) {
        uint32_t lane = parse_value(scanner, 15, 31);
        pattern = lane == 15 ? DPP_ROW_BCAST15 : lane == 31 ? DPP_ROW_BCAST31 : DPP_PATTERN_MASK;
    } else {
        return false;
    }
    set_control(inst, 0, DPP_PATTERN_MASK, pattern);
    return true;
}

static bool parse_dpp_control(Scanner *scanner, const Target *target, IsaInst *inst, String name) {
    if (string_is(name, "fi")) {
        inst->fields.control |= parse_value(scanner, 0, 1) *
                                (is_dpp8(inst->form) ? DPP8_FETCH_INACTIVE : DPP_FETCH_INACTIVE);
    } else if (is_dpp8(inst->form)) {
        if (!string_is(name, "dpp8"))
            return false;
        inst->fields.control |= parse_list(scanner, 8, 3);
    } else if (string_is(name, "row_mask") || string_is(name, "bank_mask")) {
        set_control(inst, string_is(name, "row_mask") ? DPP_ROW_MASK_SHIFT : DPP_BANK_MASK_SHIFT,
                    15, parse_value(scanner, 0, 15));
    } else if (string_is(name, "bound_ctrl")) { // before gfx11, 0 is the old spelling of 1
        if (parse_value(scanner, 0, 1) || target->generation < GEN_GFX11)
            inst->fields.control |= DPP_BOUND_CTRL;
    } else {
        return parse_dpp_pattern(scanner, inst, name);
    }
    return true;
}

static void mark_scales(IsaInst *inst, unsigned scales, unsigned modifier) {
    for (unsigned i = 0; i < 2; i++)
        if (scales >> i & 1)
            inst->srcs[3 + i].modifiers |= (uint8_t)modifier;
}

static bool parse_wmma_control(Scanner *scanner, IsaInst *inst, String name) {
    const WmmaControl *part = isa_wmma_controls;
    while (part->name[0] && !string_is(name, part->name))
        part++;
    if (!part->name[0])
        return false;
    unsigned most = (1u << part->width) - 1, value = 1;
    if (part->values) {
        scanner_expect(scanner, ':');
        value = scanner_named(scanner, part->values, most);
    } else if (part->width > 1) {
        value = parse_value(scanner, 0, most);
    }
    set_control(inst, part->shift, most, value);
    return true;
}

// What rows of some traits keep in op_sel's bits.
static bool parse_selection(Scanner *scanner, IsaInst *inst, String name) {
    uint32_t traits = isa_table[inst->opcode].traits;
    if ((traits & TRAIT_SWAPS) && (string_is(name, "fi") || string_is(name, "bound_ctrl"))) {
        inst->fields.control |=
            parse_value(scanner, 0, 1) *
            (string_is(name, "fi") ? PERMLANE_FETCH_INACTIVE : PERMLANE_BOUND_CTRL);
    } else if (writes_numbered_byte(inst->opcode) && string_is(name, "byte_sel")) {
        uint32_t byte = parse_value(scanner, 0, 3);
        inst->srcs[2].modifiers |= byte & 1 ? MOD_HIGH : 0;
        inst->defs[0].modifiers |= byte & 2 ? MOD_HIGH : 0;
    } else if ((traits & (TRAIT_BYTE_SEL | TRAIT_SCALE_SEL)) &&
               string_is(name, traits & TRAIT_BYTE_SEL ? "byte_sel" : "scale_sel")) {
        inst->fields.control = parse_value(scanner, 0, 15);
    } else {
        return (traits & TRAIT_WMMA) && parse_wmma_control(scanner, inst, name);
    }
    return true;
}

static bool parse_mfma_control(Scanner *scanner, IsaInst *inst, String name) {
    static const NamedValue shifts[] = {
        {"cbsz", MFMA_CBSZ_SHIFT}, {"abid", MFMA_ABID_SHIFT}, {"blgp", MFMA_BLGP_SHIFT}, {""}};
    const NamedValue *shift = named_value_find(shifts, name);
    if (shift)
        set_control(inst, shift->value, UINT8_MAX, parse_value(scanner, 0, 15));
    else if (is_scaled_row(&isa_table[inst->opcode]) && string_is(name, "op_sel"))
        mark_scales(inst, parse_list(scanner, 3, 1), MOD_HIGH);
    else if (is_scaled_row(&isa_table[inst->opcode]) && string_is(name, "op_sel_hi"))
        mark_scales(inst, parse_list(scanner, 3, 1), MOD_OP_SEL_HI);
    else if (string_is(name, "neg") && isa_table[inst->opcode].srcs[0] == TYPE_F64)
        set_control(inst, MFMA_BLGP_SHIFT, UINT8_MAX, parse_list(scanner, 3, 1));
    else
        return false;
    return true;
}

static bool parse_vector_control(Scanner *scanner, const Target *target, IsaInst *inst,
                                 String name) {
    if (string_is(name, "clamp"))
        return inst->fields.clamp = true;
    if (string_is(name, "mul") || string_is(name, "div")) {
        bool divides = string_is(name, "div");
        uint32_t factor = parse_value(scanner, 1, divides ? 2 : 4);
        inst->fields.omod = factor == 1   ? OMOD_NONE
                            : divides     ? OMOD_DIV2
                            : factor == 2 ? OMOD_MUL2
                                          : OMOD_MUL4;
        return factor != 3;
    }
    if (is_mfma_row(&isa_table[inst->opcode]))
        return parse_mfma_control(scanner, inst, name);
    if (inst->form == FORM_SDWA)
        return parse_sdwa_control(scanner, inst, name);
    return parse_selection(scanner, inst, name) || parse_source_list(scanner, inst, name) ||
           ((is_dpp16(inst->form) || is_dpp8(inst->form)) &&
            parse_dpp_control(scanner, target, inst, name));
}

static uint8_t parse_hint_or_scope(Scanner *scanner, const IsaInfo *info, bool is_scope) {
    scanner_expect(scanner, ':');
    String word = scanner_word(scanner);
    const NamedValue *named =
        named_value_find(is_scope ? isa_scopes : isa_temporal_hints(info, 0), word);
    if (!named && !is_scope)
        named = named_value_find(isa_temporal_hints(info, CACHE_SCOPE_SYSTEM), word);
    if (!named)
        scanner_fail(scanner, is_scope ? "expected a scope" : "this instruction has no such hint");
    return named ? (uint8_t)named->value : 0;
}

static int32_t parse_offset(Scanner *scanner, IsaOpcode opcode) {
    scanner_expect(scanner, ':');
    if (opcode == DS_SWIZZLE_B32 && scanner_accept_word(scanner, "swizzle"))
        return (int32_t)isa_parse_swizzle(scanner);
    return scanner_in_range(scanner, INT32_MIN, INT32_MAX);
}

static bool parse_memory_control(Scanner *scanner, const Target *target, IsaInst *inst,
                                 String name) {
    const IsaInfo *info = &isa_table[inst->opcode];
    const NamedValue *cache = named_value_find(isa_cache_names(target, info->format), name);
    const NamedValue *flag = named_value_find(isa_field_flags, name);
    bool is_pair = info->traits & TRAIT_DS_PAIR;
    if (cache)
        inst->fields.cache |= (uint8_t)cache->value;
    else if (target->generation >= GEN_GFX12 && (string_is(name, "th") || string_is(name, "scope")))
        inst->fields.cache |= parse_hint_or_scope(scanner, info, string_is(name, "scope"));
    else if (flag)
        inst->fields.flags |= (uint8_t)flag->value;
    else if (string_is(name, is_pair ? "offset0" : "offset"))
        inst->fields.immediate = parse_offset(scanner, inst->opcode);
    else if (isa_is_typed_buffer_access(inst->opcode) && string_is(name, "format"))
        inst->fields.control = isa_parse_buffer_format(scanner, target);
    else if (is_pair && string_is(name, "offset1"))
        inst->fields.control = parse_value(scanner, 0, UINT8_MAX);
    else
        return info->format == FORMAT_IMAGE && isa_parse_image_control(scanner, target, inst, name);
    return true;
}

// What the assembler assumes of controls that aren't written. DPP's pattern must be.
static uint32_t default_control(const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (is_dpp16(inst->form))
        return DPP_PATTERN_MASK | 0xffu << DPP_BANK_MASK_SHIFT;
    if (inst->form != FORM_SDWA)
        return isa_is_typed_buffer_access(inst->opcode); // the first format
    uint32_t control =
        SDWA_DWORD << SDWA_SRC0_SHIFT | (info->srcs[1] ? SDWA_DWORD << SDWA_SRC1_SHIFT : 0);
    if (info->format == FORMAT_VOPC)
        return control;
    return control | SDWA_DWORD << SDWA_DST_SHIFT |
           (info->traits & TRAIT_NO_DST_SEL ? 0 : SDWA_UNUSED_PRESERVE << SDWA_UNUSED_SHIFT);
}

void isa_parse_controls(Scanner *scanner, const Target *target, IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    bool lacks_lanes = is_dpp8(inst->form);
    inst->fields.control = default_control(inst);
    for (String name; scanner_accept(scanner, ","), (name = scanner_word(scanner)).length;) {
        lacks_lanes &= !string_is(name, "dpp8");
        bool known = is_valu_row(info) ? parse_vector_control(scanner, target, inst, name)
                                       : info->format > FORMAT_SOPP &&
                                             parse_memory_control(scanner, target, inst, name);
        if (!known) {
            scanner->at = (uint32_t)(name.data - scanner->line.data);
            scanner_fail(scanner, "this instruction has no such operand or modifier");
        }
    }
    if (lacks_lanes)
        scanner_fail(scanner, "a DPP control is missing");
}
