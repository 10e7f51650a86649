// Instructions to the text that llvm-mc reads.
#include "base/bits.h"
#include "isa/codec/image.h"
#include "isa/syntax/syntax.h"

typedef struct Printer {
    Buffer *out;
    const Target *target;
    const IsaInst *inst;
    const IsaInfo *info;
    String symbol;
} Printer;

static void print_number(Buffer *out, const char *prefix, int64_t number) {
    buffer_text(out, prefix);
    buffer_decimal(out, number);
}

static void print_hex(Buffer *out, const char *prefix, int64_t number) {
    buffer_text(out, prefix);
    if (number < 0)
        buffer_char(out, '-');
    buffer_hex(out, (uint64_t)(number < 0 ? -number : number));
}

static void print_name(Buffer *out, const char *prefix, const NamedValue *table, unsigned value) {
    const char *name = named_value_name(table, value);
    buffer_text(out, prefix);
    if (name)
        buffer_text(out, name);
    else
        buffer_decimal(out, value);
}

// `count` entries of `width` bits each.
static void print_list(Buffer *out, const char *prefix, uint32_t bits, unsigned count,
                       unsigned width) {
    buffer_text(out, prefix);
    for (unsigned i = 0; i < count; i++)
        print_number(out, i ? "," : ":[", bits >> (i * width) & ((1u << width) - 1));
    buffer_char(out, ']');
}

void isa_print_register(Buffer *out, unsigned reg, unsigned size) {
    bool is_ttmp = reg >= REG_TTMP0 && reg < REG_M0;
    if (reg >= REG_VCC && reg < REG_VGPR0 && !is_ttmp) {
        bool is_pair = size == 2 && named_value_name(isa_special_pairs, reg);
        print_name(out, "", is_pair ? isa_special_pairs : isa_special_registers, reg);
        return;
    }
    buffer_text(out, reg >= REG_AGPR0 ? "a" : reg >= REG_VGPR0 ? "v" : is_ttmp ? "ttmp" : "s");
    reg -= reg >= REG_AGPR0 ? REG_AGPR0 : reg >= REG_VGPR0 ? REG_VGPR0 : is_ttmp ? REG_TTMP0 : 0;
    print_number(out, size > 1 ? "[" : "", reg);
    if (size > 1) {
        print_number(out, ":", reg + size - 1);
        buffer_char(out, ']');
    }
}

static bool spells_half(const Printer *printer, IsaOperand operand, IsaType type) {
    if (type == TYPE_I32 && writes_byte_pair(printer->inst->opcode)) // 16 bits of it change
        type = TYPE_I16;
    return is_vgpr(operand) && names_half(printer->target, printer->info, type) &&
           target_has(printer->target, FEATURE_REAL_TRUE16);
}

// An instruction has 8 bits of a VGPR's number, so a comment gives the whole of a higher one.
static void print_register(const Printer *printer, IsaOperand operand, IsaType type) {
    unsigned encoded = is_vgpr(operand) ? REG_VGPR0 + operand.reg % 256 : operand.reg;
    isa_print_register(printer->out, encoded, operand.size);
    if (spells_half(printer, operand, type))
        buffer_text(printer->out, operand.modifiers & MOD_HIGH ? ".h" : ".l");
    if (encoded != operand.reg) {
        buffer_text(printer->out, " /*");
        isa_print_register(printer->out, operand.reg, operand.size);
        buffer_text(printer->out, "*/");
    }
}

static void print_literal(const Printer *printer, unsigned index) {
    IsaOperand operand = printer->inst->srcs[index];
    IsaType type = isa_constant_type(printer->target, printer->inst, index);
    uint32_t dword = isa_literal_dword(type, operand.constant);
    if ((operand.modifiers & MOD_LITERAL) && printer->symbol.length) {
        buffer_string(printer->out, printer->symbol);
        return;
    }
    if (isa_is_literal64(printer->target, printer->inst, index)) {
        buffer_text(printer->out, "lit64(");
        buffer_hex(printer->out, operand.constant);
        buffer_char(printer->out, ')');
        return;
    }
    if (printer->inst->opcode == S_SETREG_IMM32_B32 && dword <= 64) { // as llc writes it
        buffer_decimal(printer->out, dword);
        return;
    }
    // llvm-mc takes the integer operand of v_ldexp_f16 and v_cmp_class_f16 for an f16.
    IsaType assumed = type == TYPE_I16 && printer->info->srcs[0] == TYPE_F16 ? TYPE_F16 : type;
    bool forced = !is_k_source(printer->info, index) &&
                  (isa_inline_code(assumed, dword) != CODE_LITERAL ||
                   (type == TYPE_F64 && isa_inline_code(type, operand.constant) != CODE_LITERAL));
    print_hex(printer->out, forced ? "lit(" : "", dword);
    if (forced)
        buffer_char(printer->out, ')');
}

static void print_constant(const Printer *printer, unsigned index) {
    static const char floats[][12] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                      "-2.0", "4.0",  "-4.0", "0.15915494"};
    unsigned code = isa_constant_code(printer->target, printer->inst, index);
    if (code == CODE_LITERAL) {
        print_literal(printer, index);
    } else if (code < CODE_FIRST_FLOAT) {
        buffer_decimal(printer->out, (int64_t)isa_inline_value(TYPE_I64, code));
    } else {
        IsaType type = isa_constant_type(printer->target, printer->inst, index);
        buffer_text(printer->out, floats[code - CODE_FIRST_FLOAT]);
        if (code == CODE_LAST_FLOAT && (type == TYPE_F64 || type == TYPE_I64))
            buffer_text(printer->out, "309189532");
    }
}

static bool lists_negations(const IsaInfo *info) {
    return info->format == FORMAT_VOP3P && !(info->traits & TRAIT_MIXED);
}

static void print_message(const Printer *printer, unsigned message) {
    const char *name = named_value_name(isa_messages(printer->target), message);
    if (name && printer->info->format != FORMAT_SOPC)
        buffer_format(printer->out, "sendmsg(%s)", name);
    else
        buffer_decimal(printer->out, message);
}

static void print_source(const Printer *printer, unsigned index) {
    Buffer *out = printer->out;
    IsaOperand operand = printer->inst->srcs[index];
    unsigned modifiers = lists_negations(printer->info) ? 0 : operand.modifiers;
    // A minus sign would become part of a constant.
    bool neg_call = (modifiers & (MOD_NEG | MOD_ABS)) == MOD_NEG && operand.kind == ISA_CONSTANT;
    buffer_text(out, modifiers & MOD_SEXT  ? "sext("
                     : neg_call            ? "neg("
                     : modifiers & MOD_NEG ? "-"
                                           : "");
    buffer_text(out, modifiers & MOD_ABS ? "|" : "");
    if (operand.kind == ISA_REGISTER)
        print_register(printer, operand, printer->info->srcs[index]);
    else if (is_immediate_source(printer->inst->opcode, index))
        print_message(printer, (unsigned)operand.constant);
    else if (operand.kind == ISA_CONSTANT)
        print_constant(printer, index);
    else if (printer->info->format == FORMAT_SMEM)
        print_hex(out, "", printer->inst->fields.immediate);
    else
        buffer_text(out, "off");
    buffer_text(out, modifiers & MOD_ABS ? "|" : "");
    buffer_text(out, neg_call || (modifiers & MOD_SEXT) ? ")" : "");
}

static void print_wait(const Printer *printer, uint16_t immediate) {
    IsaWaitCounts counts = isa_wait_decode(printer->target, immediate);
    IsaWaitCounts maximum = isa_wait_maximum(printer->target);
    if (isa_wait_encode(printer->target, counts) != immediate ||
        immediate == isa_wait_encode(printer->target, maximum)) {
        buffer_hex(printer->out, immediate);
        return;
    }
    if (counts.vm != maximum.vm)
        buffer_format(printer->out, "vmcnt(%u) ", counts.vm);
    if (counts.exp != maximum.exp)
        buffer_format(printer->out, "expcnt(%u) ", counts.exp);
    if (counts.lgkm != maximum.lgkm)
        buffer_format(printer->out, "lgkmcnt(%u) ", counts.lgkm);
    printer->out->count--;
}

// Names can't spell a bit that is in no counter, or a wait for nothing.
static void print_dependencies(const Printer *printer, uint16_t immediate) {
    const NamedValue *counters = isa_dependency_counters(printer->target);
    unsigned no_wait = 0;
    for (const NamedValue *counter = counters; *counter->name; counter++)
        no_wait |= counter->value;
    if (immediate == no_wait || (immediate & ~no_wait)) {
        buffer_hex(printer->out, immediate);
        return;
    }
    for (const NamedValue *counter = counters; *counter->name; counter++)
        if (~immediate & counter->value)
            buffer_format(printer->out, "%s(%u) ", counter->name,
                          (unsigned)(immediate & counter->value) >> trailing_zeros(counter->value));
    printer->out->count--;
}

static void print_delay(Buffer *out, uint16_t immediate) {
    const char *first = named_value_name(isa_delay_ids, immediate & 15);
    const char *skip = named_value_name(isa_delay_skips, immediate >> DELAY_SKIP_SHIFT & 7);
    const char *second = named_value_name(isa_delay_ids, immediate >> DELAY_SECOND_SHIFT);
    if (!first || !skip || !second) {
        buffer_hex(out, immediate);
        return;
    }
    const char *parts[] = {"instid0(", first, ") | instskip(", skip, ") | instid1(", second};
    for (size_t i = 0; i < (immediate >> DELAY_SKIP_SHIFT ? COUNT_OF(parts) : 2); i++)
        buffer_text(out, parts[i]);
    buffer_char(out, ')');
}

static void print_immediate(const Printer *printer) {
    Buffer *out = printer->out;
    IsaOpcode opcode = printer->inst->opcode;
    uint16_t immediate = (uint16_t)printer->inst->fields.immediate;
    if (printer->info->flags & ISA_BRANCH) {
        if (printer->symbol.length)
            buffer_string(out, printer->symbol);
        else
            buffer_decimal(out, (int16_t)immediate);
    } else if (opcode == S_WAITCNT) {
        print_wait(printer, immediate);
    } else if (opcode == S_WAITCNT_DEPCTR && immediate) { // 0 waits for everything
        print_dependencies(printer, immediate);
    } else if (opcode == S_BARRIER_WAIT) {
        buffer_decimal(out, (int16_t)immediate);
    } else if (opcode == S_DELAY_ALU) {
        print_delay(out, immediate);
    } else if (opcode == S_SENDMSG || opcode == S_SENDMSGHALT) {
        print_message(printer, immediate);
    } else if (takes_hwreg(opcode)) {
        print_name(out, "hwreg(", isa_hardware_registers(printer->target),
                   immediate & HWREG_ID_MASK);
        buffer_format(out, ", %u, %u)", immediate >> HWREG_OFFSET_SHIFT & 31u,
                      (immediate >> HWREG_SIZE_SHIFT) + 1u);
    } else if (opcode == S_WAIT_ASYNCCNT || opcode == S_WAIT_TENSORCNT) {
        buffer_hex(out, immediate); // as LLVM does, since Triton's tests search the text for it
    } else if (printer->info->format == FORMAT_SOPP && immediate <= 64) {
        buffer_decimal(out, immediate);
    } else {
        buffer_hex(out, immediate);
    }
}

static const char *form_suffix(const Printer *printer) {
    const IsaInst *inst = printer->inst;
    bool has_both = printer->info->defs[0] &&
                    isa_has_form(printer->target, inst->opcode, FORM_PLAIN) &&
                    isa_has_form(printer->target, inst->opcode, FORM_E64);
    switch ((IsaForm)inst->form) {
    case FORM_PLAIN: return has_both ? "_e32" : "";
    case FORM_E64: return isa_has_form(printer->target, inst->opcode, FORM_PLAIN) ? "_e64" : "";
    case FORM_SDWA: return "_sdwa";
    case FORM_DPP16:
    case FORM_DPP8: return "_dpp";
    case FORM_E64_DPP16:
    case FORM_E64_DPP8: return "_e64_dpp";
    default: return "";
    }
}

static void print_mnemonic(const Printer *printer) {
    char text[MNEMONIC_SIZE];
    unsigned length = isa_mnemonic(printer->target->generation, printer->inst->opcode, text);
    if (is_dual(printer->inst->form) && printer->inst->opcode == V_BITOP3_B32)
        text[strlen("v_bitop")] = '2';
    unsigned skipped = is_dual(printer->inst->form) ? 2 : 0;
    buffer_text(printer->out, skipped ? "v_dual_" : "");
    buffer_append(printer->out, text + skipped, length - skipped);
    buffer_text(printer->out, form_suffix(printer));
}

static void print_operands(const Printer *printer) {
    const IsaInst *inst = printer->inst;
    if (inst->opcode == S_ENDPGM && !inst->fields.immediate)
        return;
    Slots slots = isa_slots(printer->target, inst->opcode, inst->defs[0].kind);
    for (unsigned i = 0; i < slots.count; i++) {
        unsigned slot = slots.items[i];
        if (is_dual(inst->form) && slot == 2 &&
            (is_long_pair(inst) ? is_truth_table(inst->opcode, 3)
                                : printer->info->srcs[slot] == TYPE_MASK))
            continue;
        if (printer->info->format == FORMAT_TENSOR && !inst->srcs[slot].kind)
            break;
        if (is_truth_table(inst->opcode, slot)) {
            print_hex(printer->out, " bitop3:", (int64_t)inst->srcs[slot].constant);
            continue;
        }
        buffer_text(printer->out, i ? ", " : " ");
        if (slot == SLOT_IMMEDIATE)
            print_immediate(printer);
        else if (slot >= SLOT_DEF0)
            print_register(printer, inst->defs[slot - SLOT_DEF0],
                           printer->info->defs[slot - SLOT_DEF0]);
        else if (slot == IMAGE_SRC_ADDRESS && printer->info->format == FORMAT_IMAGE)
            isa_print_image_address(printer->out, printer->target, inst);
        else
            print_source(printer, slot);
    }
    if (has_flat_base(inst)) {
        buffer_text(printer->out, ", ");
        print_source(printer, 2);
    }
}

// What rows of some traits keep in op_sel's bits.
static void print_selection(const Printer *printer) {
    uint32_t traits = printer->info->traits, control = printer->inst->fields.control;
    if (!control)
        return;
    if (traits & TRAIT_SWAPS) {
        buffer_text(printer->out, control & PERMLANE_BOUND_CTRL ? " bound_ctrl:1" : "");
        buffer_text(printer->out, control & PERMLANE_FETCH_INACTIVE ? " fi:1" : "");
    } else if (traits & TRAIT_LANE_CONTROLS) {
        print_list(printer->out, " op_sel", control, 2, 1);
    } else if (traits & (TRAIT_BYTE_SEL | TRAIT_SCALE_SEL)) {
        print_number(printer->out, traits & TRAIT_BYTE_SEL ? " byte_sel:" : " scale_sel:", control);
    }
}

static void print_op_sel(const Printer *printer) {
    const IsaInst *inst = printer->inst;
    unsigned count = isa_op_sel_sources(inst->opcode), bits = isa_op_sel(inst);
    if (writes_numbered_byte(inst->opcode) && target_has_gfx12_matrices(printer->target)) {
        unsigned byte = bits >> 2 | (inst->defs[0].modifiers & MOD_HIGH ? 2 : 0);
        if ((bits & 1) && !spells_half(printer, inst->srcs[0], printer->info->srcs[0]))
            buffer_text(printer->out, " op_sel:[1]");
        if (byte)
            print_number(printer->out, " byte_sel:", byte);
        return;
    }
    bool needed = false;
    for (unsigned i = 0; i < count; i++)
        needed |= (bits >> i & 1) && !spells_half(printer, inst->srcs[i], printer->info->srcs[i]);
    if (inst->defs[0].modifiers & MOD_HIGH) {
        bits |= 1u << count;
        needed |= !spells_half(printer, inst->defs[0], printer->info->defs[0]);
    }
    if (needed)
        print_list(printer->out, " op_sel", bits, count + (printer->info->format != FORMAT_VOPC),
                   1);
}

static void print_wmma_controls(const Printer *printer) {
    for (const WmmaControl *part = isa_wmma_controls; part->name[0]; part++) {
        unsigned value = printer->inst->fields.control >> part->shift & ((1u << part->width) - 1);
        if (!value)
            continue;
        buffer_format(printer->out, " %s", part->name);
        if (part->values)
            print_name(printer->out, ":", part->values, value);
        else if (part->width > 1)
            print_number(printer->out, ":", value);
    }
}

static void print_packed_lists(const Printer *printer) {
    const IsaInst *inst = printer->inst;
    if (printer->info->traits & TRAIT_WMMA)
        print_wmma_controls(printer);
    unsigned count = isa_op_sel_sources(inst->opcode), all = (1u << count) - 1;
    unsigned high = isa_op_sel_hi(inst) & all;
    if (isa_op_sel(inst))
        print_list(printer->out, " op_sel", isa_op_sel(inst), count, 1);
    if (high != (lists_negations(printer->info) ? all : 0))
        print_list(printer->out, " op_sel_hi", high, count, 1);
    if (!lists_negations(printer->info))
        return;
    if (isa_sources_with(inst, MOD_NEG))
        print_list(printer->out, " neg_lo", isa_sources_with(inst, MOD_NEG), count, 1);
    if (isa_sources_with(inst, MOD_NEG_HI))
        print_list(printer->out, " neg_hi", isa_sources_with(inst, MOD_NEG_HI), count, 1);
}

static unsigned scales_with(const IsaInst *inst, unsigned modifier) {
    return (inst->srcs[3].modifiers & modifier ? 1 : 0) |
           (inst->srcs[4].modifiers & modifier ? 2 : 0);
}

static void print_mfma_controls(const Printer *printer) {
    if (is_scaled_row(printer->info)) {
        if (scales_with(printer->inst, MOD_HIGH))
            print_list(printer->out, " op_sel", scales_with(printer->inst, MOD_HIGH), 3, 1);
        print_list(printer->out, " op_sel_hi", scales_with(printer->inst, MOD_OP_SEL_HI), 3, 1);
    }
    uint32_t control = printer->inst->fields.control;
    uint8_t cbsz = (uint8_t)(control >> MFMA_CBSZ_SHIFT),
            abid = (uint8_t)(control >> MFMA_ABID_SHIFT);
    uint8_t blgp = (uint8_t)(control >> MFMA_BLGP_SHIFT);
    if (cbsz)
        print_number(printer->out, " cbsz:", cbsz);
    if (abid)
        print_number(printer->out, " abid:", abid);
    if (blgp && printer->info->srcs[0] == TYPE_F64 && printer->target->generation == GEN_GFX942)
        print_list(printer->out, " neg", blgp, 3, 1);
    else if (blgp)
        print_number(printer->out, " blgp:", blgp);
}

static void print_sdwa_controls(const Printer *printer) {
    uint32_t control = printer->inst->fields.control;
    if (printer->info->format != FORMAT_VOPC && !(printer->info->traits & TRAIT_NO_DST_SEL)) {
        print_name(printer->out, " dst_sel:", isa_sdwa_selects,
                   (uint8_t)(control >> SDWA_DST_SHIFT));
        print_name(printer->out, " dst_unused:", isa_sdwa_unused,
                   (uint8_t)(control >> SDWA_UNUSED_SHIFT));
    }
    print_name(printer->out, " src0_sel:", isa_sdwa_selects, (uint8_t)(control >> SDWA_SRC0_SHIFT));
    if (printer->info->srcs[1])
        print_name(printer->out, " src1_sel:", isa_sdwa_selects,
                   (uint8_t)(control >> SDWA_SRC1_SHIFT));
}

static void print_dpp_pattern(const Printer *printer, unsigned pattern) {
    Buffer *out = printer->out;
    unsigned group = pattern & ~15u;
    if (pattern < DPP_ROW_SHL) {
        print_list(out, " quad_perm", pattern, 4, 2);
    } else if (group == DPP_WAVE_SHL) {
        print_name(out, " ", isa_dpp_patterns, pattern);
        buffer_text(out, ":1");
    } else if (pattern == DPP_ROW_MIRROR || pattern == DPP_ROW_HALF_MIRROR) {
        buffer_text(out, pattern == DPP_ROW_MIRROR ? " row_mirror" : " row_half_mirror");
    } else if (group == DPP_ROW_MIRROR) {
        print_number(out, " row_bcast:", pattern == DPP_ROW_BCAST15 ? 15 : 31);
    } else if (group == DPP_ROW_SHARE && printer->target->generation < GEN_GFX10) {
        print_number(out, " row_newbcast:", pattern & 15);
    } else {
        print_name(out, " ", isa_dpp_patterns, group);
        print_number(out, ":", pattern & 15);
    }
}

static void print_vector_controls(const Printer *printer) {
    static const char omods[][8] = {"", " mul:2", " mul:4", " div:2"};
    const IsaInst *inst = printer->inst;
    Buffer *out = printer->out;
    uint32_t control = inst->fields.control;
    if (is_mfma_row(printer->info))
        print_mfma_controls(printer);
    else if (printer->info->format == FORMAT_VOP3P)
        print_packed_lists(printer);
    else if (is_long_form(inst))
        print_op_sel(printer);
    print_selection(printer);
    buffer_text(out, inst->fields.clamp ? " clamp" : "");
    buffer_text(out, omods[inst->fields.omod & 3]);
    if (inst->form == FORM_SDWA) {
        print_sdwa_controls(printer);
    } else if (is_dpp8(inst->form)) {
        print_list(out, " dpp8", control, 8, 3);
        buffer_text(out, control & DPP8_FETCH_INACTIVE ? " fi:1" : "");
    } else if (is_dpp16(inst->form)) {
        print_dpp_pattern(printer, control & DPP_PATTERN_MASK);
        print_hex(out, " row_mask:", control >> DPP_ROW_MASK_SHIFT & 15);
        print_hex(out, " bank_mask:", control >> DPP_BANK_MASK_SHIFT & 15);
        buffer_text(out, control & DPP_BOUND_CTRL ? " bound_ctrl:1" : "");
        buffer_text(out, control & DPP_FETCH_INACTIVE ? " fi:1" : "");
    }
}

static void print_flags(Buffer *out, const NamedValue *table, unsigned flags) {
    for (; flags && table->name[0]; table++) {
        if (flags & table->value) {
            buffer_char(out, ' ');
            buffer_text(out, table->name);
        }
    }
}

static void print_hint_and_scope(const Printer *printer, unsigned cache) {
    if (cache & CACHE_HINT_MASK)
        print_name(printer->out, " th:", isa_temporal_hints(printer->info, cache),
                   cache & CACHE_HINT_MASK);
    if (cache & CACHE_SCOPE_SYSTEM)
        print_name(printer->out, " scope:", isa_scopes, cache & CACHE_SCOPE_SYSTEM);
}

static void print_memory_controls(const Printer *printer) {
    const IsaInst *inst = printer->inst;
    Buffer *out = printer->out;
    bool is_pair = printer->info->traits & TRAIT_DS_PAIR;
    if (isa_is_typed_buffer_access(inst->opcode))
        print_number(out, " format:", inst->fields.control);
    print_flags(out, isa_field_flags, inst->fields.flags & (FIELD_IDXEN | FIELD_OFFEN));
    bool is_image = printer->info->format == FORMAT_IMAGE;
    if (is_image) {
        isa_print_image_controls(out, printer->target, inst, true);
    } else if (printer->info->format == FORMAT_SMEM) {
        // On gfx9, leaving out an offset of 0 would choose another encoding.
        if (inst->srcs[1].kind)
            print_hex(out, " offset:", inst->fields.immediate);
    } else if (inst->fields.immediate) {
        print_number(out, is_pair ? " offset0:" : " offset:", inst->fields.immediate);
    }
    if (is_pair && inst->fields.control)
        print_number(out, " offset1:", inst->fields.control);
    bool returns = inst->defs[0].kind && is_atomic_row(printer->info);
    unsigned cache = inst->fields.cache | (returns ? CACHE_GLC : 0);
    print_flags(out, isa_field_flags, inst->fields.flags & FIELD_SCALED);
    if (printer->target->generation >= GEN_GFX12)
        print_hint_and_scope(printer, cache);
    print_flags(out, isa_cache_names(printer->target, printer->info->format), cache);
    print_flags(out, isa_field_flags, inst->fields.flags & (FIELD_GDS | FIELD_LDS));
    if (is_image)
        isa_print_image_controls(out, printer->target, inst, false);
}

void isa_print(Buffer *out, const Target *target, const IsaInst *inst, String symbol) {
    Printer printer = {out, target, inst, &isa_table[inst->opcode], symbol};
    print_mnemonic(&printer);
    print_operands(&printer);
    if (is_valu_row(printer.info))
        print_vector_controls(&printer);
    else if (printer.info->format > FORMAT_SOPP)
        print_memory_controls(&printer);
    if (inst->form == FORM_DUAL_X) {
        buffer_text(out, " :: ");
        isa_print(out, target, inst + 1, symbol);
    }
}
