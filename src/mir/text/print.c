// Machine IR as one document of LLVM's MIR. A virtual register is named by its tuple's first unit.
#include "base/bits.h"
#include "mir/text/syntax.h"

typedef struct Printer {
    Buffer *out;
    const MirFunction *function;
    const MirInst *inst;
    bool has_operand;
} Printer;

static void print_flags(Buffer *out, const char *before, const NamedValue *table, unsigned flags,
                        const char *after) {
    for (; table->name[0]; table++)
        if (flags & table->value)
            buffer_format(out, "%s%s%s", before, table->name, after);
}

static void print_class(Buffer *out, const Target *target, MirUnit unit) {
    static const char names[BANK_COUNT][2][5] = {
        {"sreg", "sgpr"}, {"vgpr", "vreg"}, {"agpr", "areg"}};
    if ((unit.flags & UNIT_HALF) && unit.bank != BANK_AGPR) {
        buffer_text(out, unit.bank == BANK_VGPR ? "vgpr_16" : "sgpr_lo16");
        return;
    }
    if (unit.bank == BANK_SGPR && unit.size == 2) { // exec is never allocated
        buffer_text(out, "sreg_64_xexec");
        return;
    }
    bool is_vector = unit.bank != BANK_SGPR, is_wide = unit.size > (is_vector ? 1 : 2);
    buffer_format(out, "%s_%u%s", names[unit.bank][is_wide], unit.size * 32u,
                  is_vector && is_wide && target_has(target, FEATURE_ALIGNED_TUPLES) ? "_align2"
                                                                                     : "");
}

static void print_parts(Buffer *out, const char *prefix, unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        buffer_format(out, "%s%s%u", i ? "_" : "", prefix, first + i);
}

static void print_physical(Buffer *out, unsigned reg, unsigned size) {
    buffer_char(out, '$');
    if (reg >= REG_VGPR0)
        print_parts(out, reg >= REG_AGPR0 ? "agpr" : "vgpr",
                    reg - (reg >= REG_AGPR0 ? REG_AGPR0 : REG_VGPR0), size);
    else if (reg < REG_VCC)
        print_parts(out, "sgpr", reg, size);
    else if (reg >= REG_TTMP0 && reg < REG_M0)
        print_parts(out, "ttmp", reg - REG_TTMP0, size);
    else if (reg == REG_NULL)
        buffer_text(out, size == 2 ? "sgpr_null64" : "sgpr_null");
    else
        isa_print_register(out, reg, size);
    buffer_text(out, reg >= REG_SHARED_BASE && reg <= REG_PRIVATE_LIMIT && size == 1 ? "_lo" : "");
}

static void print_virtual(const Printer *printer, MirOperand operand, const char *half,
                          bool is_def) {
    Buffer *out = printer->out;
    if (operand.value >= printer->function->units.count) { // the verifier prints bad code too
        buffer_format(out, "%%%u", operand.value);
        return;
    }
    MirUnit unit = printer->function->units.items[operand.value];
    buffer_format(out, "%%%u", operand.value - unit.offset);
    if (operand.size != unit.size) {
        buffer_char(out, '.');
        print_parts(out, "sub", unit.offset, operand.size);
    }
    if (half && !(unit.flags & UNIT_HALF))
        buffer_format(out, "%s%s", operand.size != unit.size ? "_" : ".", half);
    if (is_def) {
        buffer_char(out, ':');
        print_class(out, printer->function->target, unit);
    }
}

static void print_symbol(const Printer *printer, uint32_t index) {
    if (index >= printer->function->symbol_uses.count)
        return;
    MirSymbolUse use = printer->function->symbol_uses.items[index];
    buffer_format(printer->out, "target-flags(%s) @%u + ",
                  named_value_name(mir_relocation_names, use.kind), use.symbol);
    buffer_decimal(printer->out, use.addend);
}

static void print_operand(const Printer *printer, MirOperand operand, IsaType type, bool is_def) {
    Buffer *out = printer->out;
    bool is_half = operand.bank == BANK_VGPR &&
                   mir_spells_half(printer->function->target, printer->inst->opcode, type);
    bool is_high = operand.modifiers & MOD_HIGH;
    const char *half =
        is_half || ((is_high || operand.names_low) && !type) ? (is_high ? "hi16" : "lo16") : NULL;
    buffer_text(out, operand.killed ? "killed " : "");
    switch ((MirOperandKind)operand.kind) {
    case MIR_NONE: buffer_text(out, "$noreg"); break;
    case MIR_VIRTUAL: print_virtual(printer, operand, half, is_def); break;
    case MIR_PHYSICAL:
        print_physical(out, operand.value, operand.size);
        if (half)
            buffer_format(out, "_%s", half);
        break;
    case MIR_CONST:
    case MIR_CONST_HIGH:
        buffer_text(out, operand.modifiers & MOD_LITERAL ? "/* literal */ " : "");
        buffer_decimal(out, operand.kind == MIR_CONST ? (int32_t)operand.value
                                                      : (int64_t)((uint64_t)operand.value << 32));
        break;
    case MIR_SYMBOL: print_symbol(printer, operand.value); break;
    case MIR_STACK: buffer_format(out, "%%stack.%u", operand.value); break;
    }
}

static void begin_operand(Printer *printer, const char *prefix) {
    buffer_text(printer->out, printer->has_operand ? ", " : " ");
    buffer_text(printer->out, prefix);
    printer->has_operand = true;
}

static MirOperand source_at(const MirInst *inst, unsigned index) {
    return index < inst->src_count ? mir_srcs(inst)[index] : (MirOperand){0};
}

static unsigned llvm_modifiers(const MirInst *inst, unsigned index) {
    const IsaInfo *info = &isa_table[inst->opcode];
    unsigned modifiers = source_at(inst, index).modifiers;
    bool eighth = info->format == FORMAT_VOP3P
                      ? (modifiers & MOD_OP_SEL_HI) || !has_op_sel_hi(info, index)
                      : !index && inst->def_count && (mir_defs(inst)[0].modifiers & MOD_HIGH);
    return (modifiers & MOD_NEG ? LLVM_NEG : 0) |
           (modifiers & (MOD_ABS | MOD_NEG_HI) ? LLVM_ABS : 0) |
           (modifiers & MOD_HIGH ? LLVM_OP_SEL : 0) | (eighth ? LLVM_OP_SEL_HI : 0) |
           (modifiers & MOD_SEXT ? LLVM_SEXT : 0);
}

static void print_item(const Printer *printer, MirItem item) {
    const MirInst *inst = printer->inst;
    const IsaInfo *info = &isa_table[inst->opcode];
    Buffer *out = printer->out;
    switch ((ItemKind)item.kind) {
    case ITEM_SOURCE:
        print_operand(printer, source_at(inst, item.index), info->srcs[item.index], false);
        break;
    case ITEM_MODIFIERS: buffer_decimal(out, llvm_modifiers(inst, item.index)); break;
    case ITEM_OLD:
        buffer_text(out, "undef ");
        print_operand(printer, inst->def_count ? mir_defs(inst)[0] : (MirOperand){0}, info->defs[0],
                      false);
        break;
    case ITEM_RESULT_BYTE:
        buffer_decimal(out,
                       (source_at(inst, item.index).modifiers & MOD_HIGH ? 1 : 0) +
                           (inst->def_count && mir_defs(inst)[0].modifiers & MOD_HIGH ? 2 : 0));
        break;
    case ITEM_CLAMP:
        buffer_decimal(out, inst->flags & MIR_CLAMP_IS_NEGATIVE ? -inst->fields.clamp
                                                                : inst->fields.clamp);
        break;
    case ITEM_OMOD: buffer_decimal(out, inst->fields.omod); break;
    case ITEM_ZERO: buffer_char(out, '0'); break;
    case ITEM_IMMEDIATE: buffer_decimal(out, inst->fields.immediate); break;
    case ITEM_CONTROL:
        buffer_decimal(out, (int64_t)(inst->fields.control >> item.index & low_mask(item.width)));
        break;
    case ITEM_CACHE:
        buffer_decimal(out, inst->fields.cache |
                                (inst->def_count && is_atomic_row(info) ? CACHE_GLC : 0));
        break;
    case ITEM_GDS: buffer_decimal(out, !!(inst->fields.flags & FIELD_GDS)); break;
    case ITEM_BLOCK: buffer_format(out, "%%bb.%u", inst->fields.control); break;
    }
}

static void print_real_operands(Printer *printer, const MirItems *items) {
    const MirInst *inst = printer->inst;
    for (unsigned i = 0; i < items->count; i++) {
        begin_operand(printer, "");
        print_item(printer, items->items[i]);
    }
    for (uint32_t i = items->def_count; i < inst->def_count + inst->src_count; i++) {
        bool is_def = i < inst->def_count;
        if (inst->operands[i].kind && (is_def || i - inst->def_count >= items->source_count)) {
            begin_operand(printer, is_def ? "implicit-def " : "implicit ");
            MirOperand operand = inst->operands[i];
            // LLVM's reader wants a short form's mask to be all of vcc, in wave32 too.
            if (mir_is_valu(inst) && operand.kind == MIR_PHYSICAL && operand.value == REG_VCC)
                operand.size = 2;
            print_operand(printer, operand, TYPE_NONE, false);
            if (inst->form == FORM_SDWA && mir_tied_source(inst, 0) == inst->operands + i)
                buffer_text(printer->out, "(tied-def 0)");
        }
    }
    Buffer *out = printer->out;
    uint32_t start = out->count;
    mir_print_fixed_operands(out, inst->opcode);
    if (!printer->has_operand && out->count > start) // the first needs no comma
        memmove(out->items + start, out->items + start + 1, --out->count - start);
}

static void print_pseudo_operands(Printer *printer, uint32_t block) {
    const MirInst *inst = printer->inst;
    if (inst->opcode == MIR_SCHED_BARRIER || inst->opcode == MIR_SCHED_GROUP)
        buffer_format(printer->out, " %u", mir_sched_mask((unsigned)inst->fields.immediate));
    if (inst->opcode == MIR_SCHED_GROUP)
        buffer_format(printer->out, ", %u, 0", inst->fields.control);
    IndexVector preds = printer->function->blocks.items[block].lane_preds;
    for (uint32_t i = 0, offset = 0; i < inst->src_count; offset += mir_srcs(inst)[i++].size) {
        begin_operand(printer, "");
        print_operand(printer, mir_srcs(inst)[i], TYPE_NONE, false);
        if (inst->opcode == MIR_PHI && i < preds.count) {
            buffer_format(printer->out, ", %%bb.%u", preds.items[i]);
        } else if (inst->opcode == MIR_REG_SEQUENCE) {
            buffer_text(printer->out, ", %subreg.");
            print_parts(printer->out, "sub", offset, mir_srcs(inst)[i].size);
        }
    }
}

static void print_remarks(Buffer *out, const MirInst *inst) {
    uint32_t start = out->count;
    buffer_text(out, " ; gfxc");
    uint32_t empty = out->count;
    print_flags(out, " ", mir_own_flags, inst->flags, "");
    buffer_text(out, inst->form == FORM_DUAL_X   ? " dual-x"
                     : inst->form == FORM_DUAL_Y ? " dual-y"
                                                 : "");
    if (mir_is_pseudo(inst) ? inst->fields.immediate || inst->fields.control || inst->fields.flags
                            : inst->fields.flags & FIELD_LDS)
        buffer_format(out, " fields %d %u %u", inst->fields.immediate, inst->fields.control,
                      inst->fields.flags);
    if (out->count == empty)
        out->count = start;
}

void mir_print_inst(Buffer *out, const MirFunction *function, uint32_t block, const MirInst *inst) {
    Printer printer = {out, function, inst};
    bool is_pseudo = mir_is_pseudo(inst);
    MirShape shape = mir_shape(inst);
    MirItems items =
        is_pseudo ? (MirItems){.def_count = inst->def_count} : mir_items(function->target, shape);
    items.def_count = MIN(items.def_count, inst->def_count);
    for (unsigned i = 0; i < items.def_count; i++) {
        print_operand(&printer, mir_defs(inst)[i],
                      is_pseudo ? TYPE_NONE : isa_table[inst->opcode].defs[i], true);
        buffer_text(out, i + 1 < items.def_count ? ", " : " = ");
    }
    print_flags(out, "", mir_llvm_flags, inst->flags, " ");
    if (!is_pseudo && (isa_table[inst->opcode].traits & TRAIT_MODE) && mir_is_valu(inst) &&
        !(inst->flags & MIR_MAY_RAISE))
        buffer_text(out, "nofpexcept ");
    mir_print_opcode(out, function->target, shape);
    if (is_pseudo)
        print_pseudo_operands(&printer, block);
    else
        print_real_operands(&printer, &items);
    if (mir_format(inst) == FORMAT_IMAGE) // which LLVM takes only with a memory operand
        buffer_text(out, mir_is(inst, ISA_STORES) ? " :: (store (s32))" : " :: (load (s32))");
    print_remarks(out, inst);
}

static void print_blocks_list(Buffer *out, const char *title, IndexVector blocks) {
    for (uint32_t i = 0; i < blocks.count; i++)
        buffer_format(out, "%s%%bb.%u", i ? ", " : title, blocks.items[i]);
    buffer_text(out, blocks.count ? "\n" : "");
}

static void print_live_ins(Buffer *out, const MirInst *inst) {
    const char *separator = "    liveins: ";
    for (unsigned bank = 0; bank < BANK_COUNT; bank++) {
        for (unsigned i = 0; i < inst->def_count; i++) {
            if (mir_defs(inst)[i].bank != bank)
                continue;
            buffer_text(out, separator);
            print_physical(out, mir_defs(inst)[i].value, mir_defs(inst)[i].size);
            separator = ", ";
        }
    }
    buffer_text(out, inst->def_count ? "\n  \n" : "");
}

static void print_insts(Buffer *out, const MirFunction *function, uint32_t block,
                        MirInstVector insts) {
    FOR_EACH (MirInst *, inst, insts) {
        if ((*inst)->opcode == MIR_LIVE_IN) {
            print_live_ins(out, *inst);
            continue;
        }
        buffer_text(out, "    ");
        mir_print_inst(out, function, block, *inst);
        buffer_char(out, '\n');
    }
}

static void print_block(Buffer *out, const MirFunction *function, uint32_t index) {
    const MirBlock *block = &function->blocks.items[index];
    buffer_format(out, "%s  bb.%u:\n", index ? "\n" : "", index);
    print_blocks_list(out, "    successors: ", block->wave_succs);
    print_blocks_list(out, "    ; gfxc lanes-from ", block->lane_preds);
    if (block->loop_depth || block->loop_end)
        buffer_format(out, "    ; gfxc loop %u %u\n", block->loop_depth, block->loop_end);
    print_insts(out, function, index, block->phis);
    print_insts(out, function, index, block->insts);
}

static void print_quoted(Buffer *out, String text) {
    buffer_char(out, '"');
    for (uint32_t i = 0; i < text.length; i++) {
        uint8_t next = (uint8_t)text.data[i];
        if (next < ' ' || next == 0x7f || next == '"' || next == '\\')
            buffer_format(out, "\\x%02x", next);
        else
            buffer_char(out, (char)next);
    }
    buffer_char(out, '"');
}

static bool is_plain_name(String name) {
    for (uint32_t i = 0; i < name.length; i++) {
        char letter = (char)(name.data[i] | 0x20);
        if (name.data[i] != '_' && (letter < 'a' || letter > 'z') &&
            (!i || name.data[i] < '0' || name.data[i] > '9'))
            return false;
    }
    return name.length;
}

static void print_registers(Buffer *out, const MirFunction *function) {
    buffer_text(out, "registers:\n");
    for (uint32_t i = 0; i < function->units.count; i += function->units.items[i].size) {
        MirUnit unit = function->units.items[i];
        buffer_format(out, "  - { id: %u, class: ", i);
        print_class(out, function->target, unit);
        buffer_text(out, unit.flags ? " } # gfxc" : " }");
        print_flags(out, " ", mir_unit_flags, unit.flags, "");
        buffer_char(out, '\n');
    }
}

void mir_print(Buffer *out, const MirFunction *function) {
    const MirMode *mode = &function->mode;
    buffer_text(out, "---\nname: ");
    if (is_plain_name(function->name))
        buffer_string(out, function->name);
    else
        print_quoted(out, function->name);
    buffer_format(out, "\nmachineFunctionInfo:\n  isEntryFunction: %s\n",
                  function->is_entry ? "true" : "false");
    buffer_format(out, "# gfxc mode %u %u %u %u\n", mode->denormals_f32, mode->denormals_f16_f64,
                  mode->ieee, mode->dx10_clamp);
    buffer_format(out, "# gfxc registers %u %u %u %u\n", function->limit[BANK_SGPR],
                  function->limit[BANK_VGPR], function->limit[BANK_AGPR], function->vgpr_target);
    if (function->high_vgprs)
        buffer_format(out, "# gfxc high_vgprs %u\n", function->high_vgprs);
    buffer_format(out, "# gfxc frame %u\n", function->resources.scratch_size);
    buffer_format(out, "# gfxc inputs %u %u\n", function->inputs, function->user_sgprs);
    FOR_EACH (const MirAsm, statement, function->asms) {
        buffer_format(out, "# gfxc asm %u %u ", statement->output_count, statement->input_count);
        print_quoted(out, statement->text);
        buffer_char(out, '\n');
    }
    print_registers(out, function);
    buffer_text(out, function->stack_objects.count ? "stack:\n" : "");
    for (uint32_t i = 0; i < function->stack_objects.count; i++) {
        MirStackObject object = function->stack_objects.items[i];
        buffer_format(out, "  - { id: %u, offset: %u, size: %u, alignment: %u }\n", i,
                      object.offset, object.size, object.alignment);
    }
    buffer_text(out, "body: |\n");
    for (uint32_t i = 0; i < function->blocks.count; i++)
        print_block(out, function, i);
    buffer_text(out, "...\n");
}
