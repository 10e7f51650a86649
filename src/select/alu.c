// Fits sources to an arithmetic instruction: modifiers, halves of registers, inline constants, the
// one literal, and the constant bus.
#include "mir/errata.h"
#include "select/selector.h"

// The SGPRs and the literal that a vector instruction reads so far. The processor limits their
// number.
typedef struct ConstantBus {
    MirOperand used[ISA_MAX_SRCS];
    unsigned count, limit;
    bool takes_literal;
} ConstantBus;

static bool is_packed(IsaType type) {
    return type >= TYPE_V2I16 && type <= TYPE_V2BF16;
}

static bool signs_apply(IrType signed_type, IsaType type, IsaOpcode opcode) {
    switch (signed_type) {
    case IR_F16: return type == TYPE_F16;
    case IR_V2F16: return type == TYPE_V2F16;
    case IR_F32: return type == TYPE_F32 || (opcode == V_CNDMASK_B32 && type == TYPE_I32);
    default: return type == TYPE_F64;
    }
}

static Source fold_signs(const Selector *selector, Source source, IsaOpcode opcode, IsaType type) {
    const IsaInfo *info = &isa_table[opcode];
    bool has_abs =
        !is_packed(type) && info->defs[1] == TYPE_NONE; // a second result takes its field
    while (info->flags & ISA_HAS_NEG_ABS || is_packed(type)) {
        const IrInst *inst = inst_of(selector, source.value);
        if ((inst->op != IR_FNEG && (inst->op != IR_FABS || !has_abs)) ||
            !signs_apply(inst->type, type, opcode))
            break;
        if (inst->op == IR_FABS)
            source.modifiers |= MOD_ABS;
        else if (!(source.modifiers & MOD_ABS))
            source.modifiers ^= MOD_NEG;
        source.value = inst->args[0];
    }
    return source;
}

static bool is_in_vgpr(const Selector *selector, IrValue value) {
    return selector->operands[value].bank == BANK_VGPR;
}

IrValue high_half_source(const Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    bool is_shift = (inst->op == IR_LSHR || inst->op == IR_ASHR) && inst->type == IR_I32;
    if (!is_shift || inst_of(selector, inst->args[1])->op != IR_CONST ||
        inst_of(selector, inst->args[1])->args[0] != 16)
        return 0;
    return is_in_vgpr(selector, inst->args[0]) ? inst->args[0] : 0;
}

static Source fold_half(const Selector *selector, Source source, IsaOpcode opcode, IsaType type) {
    // An instruction that has a short form has no op_sel in its long one.
    bool is_long = isa_table[opcode].format >= FORMAT_VOP3 ||
                   !isa_has_form(selector->target, opcode, FORM_PLAIN);
    unsigned traits = (is_long ? TRAIT_OP_SEL : 0) |
                      (target_has(selector->target, FEATURE_REAL_TRUE16) ? TRAIT_TRUE16 : 0);
    IrValue whole = isa_type_is_16_bit(type) && (isa_table[opcode].traits & traits)
                        ? high_half_source(selector, source.value)
                        : 0;
    if (whole) {
        source.value = whole;
        source.modifiers |= MOD_HIGH;
    }
    return source;
}

// A packed source whose halves both come from one dword is that dword, with op_sel. Returns whether
// it is.
static bool fold_swizzle(const Selector *selector, Source *source, IsaOpcode opcode) {
    enum { LOW = 0x0100, HIGH = 0x0302, WHICH_OPERAND = 0x0404, SWAPPED = 0x01000302 };
    const IrInst *inst = inst_of(selector, source->value);
    if ((inst->op != IR_PERM && inst->op != IR_ALIGNBIT) ||
        isa_table[opcode].format != FORMAT_VOP3P ||
        (isa_table[opcode].flags & (ISA_DOT | ISA_MATRIX)) ||
        inst_of(selector, inst->args[2])->op != IR_CONST)
        return false;
    uint32_t bytes = inst_of(selector, inst->args[2])->args[0];
    if (inst->op == IR_ALIGNBIT)
        bytes = bytes == 16 ? SWAPPED | WHICH_OPERAND << 16 : 0;
    IrValue wholes[2];
    unsigned modifiers = 0;
    for (unsigned lane = 0; lane < 2; lane++, bytes >>= 16) {
        bool takes_first = (bytes & WHICH_OPERAND) == WHICH_OPERAND;
        unsigned half = (bytes & 0xffff) - (takes_first ? WHICH_OPERAND : 0);
        if (half != LOW && half != HIGH)
            return false;
        wholes[lane] = inst->args[!takes_first];
        IrValue shifted = half == LOW ? high_half_source(selector, wholes[lane]) : 0;
        wholes[lane] = shifted ? shifted : wholes[lane];
        if (shifted || half == HIGH)
            modifiers |= lane ? MOD_OP_SEL_HI : MOD_HIGH;
    }
    if (wholes[0] != wholes[1] || !is_in_vgpr(selector, wholes[0]))
        return false;
    log_rule(selector->function->log, "a shuffle of one dword's halves => op_sel");
    source->value = wholes[0];
    source->modifiers |= modifiers | (source->modifiers & MOD_NEG ? MOD_NEG_HI : 0);
    return true;
}

// Both lanes can read the low half of an inline constant, but not every dot product has op_sel.
static Source pack(const Selector *selector, Source source, IsaOpcode opcode, IsaType type) {
    if (source.modifiers & MOD_NEG)
        source.modifiers |= MOD_NEG_HI;
    uint32_t low = (uint16_t)source.bits;
    if (type == TYPE_V2I16)
        low = (uint32_t)sign_extend(low, 16);
    if (source.is_constant && !(isa_table[opcode].flags & ISA_DOT) &&
        (uint16_t)low == (uint16_t)(source.bits >> 16) &&
        isa_is_inline_constant(selector->target, type, low) &&
        !isa_inline_is_unsafe(opcode, type, low))
        source.bits = low;
    else
        source.modifiers |= MOD_OP_SEL_HI;
    return source;
}

// The aligned pair of registers that a dword is in, or a new one that starts with it.
static Source pair_around(Selector *selector, Source word) {
    MirOperand reg = resolved(selector, word).operand;
    if (!resolved(selector, word).is_constant && reg.kind == MIR_VIRTUAL) {
        MirUnit unit = selector->mir->units.items[reg.value];
        if ((unit.offset | 1) < unit.size) {
            reg.value -= unit.offset % 2;
            return (Source){.operand = mir_part(reg, 0, 2),
                            .modifiers = unit.offset % 2 ? MOD_HIGH | MOD_OP_SEL_HI : 0};
        }
    }
    Source plain = resolved(selector, word);
    Remembered *entry = recall(selector, RECALL_PAIR | plain.is_constant,
                               plain.is_constant ? plain.bits
                               : reg.kind        ? reg.value + 1ULL
                                                 : 0,
                               false);
    if (entry->operand.kind == MIR_NONE) {
        entry->operand =
            mir_new_register(selector->mir, plain.is_constant ? BANK_SGPR : reg.bank, 2);
        emit_copy(selector, mir_part(entry->operand, 0, 1), word);
        emit_copy(selector, mir_part(entry->operand, 1, 1), (Source){0});
    }
    return from_operand(entry->operand);
}

static Source splat_constant(Selector *selector, uint32_t bits) {
    return bits <= INT32_MAX && isa_is_inline_constant(selector->target, TYPE_V2F32, bits)
               ? from_bits(bits)
               : pair_around(selector, from_bits(bits));
}

Source splat_float(Selector *selector, IrValue word) {
    const IrInst *inst = inst_of(selector, word);
    return inst->op == IR_CONST ? splat_constant(selector, inst->args[0])
                                : pair_around(selector, from_value(word));
}

// Each lane of a packed f32 instruction may read either dword, and negate it. A source that is no
// value has its modifiers already.
static Source float_pair(Selector *selector, Source source) {
    const IrInst *inst = inst_of(selector, source.value);
    unsigned signs = source.value && source.modifiers & MOD_NEG ? MOD_NEG | MOD_NEG_HI : 0;
    Source pair =
        source.value ? (Source){.value = source.value, .modifiers = MOD_OP_SEL_HI} : source;
    if (inst->op == IR_TUPLE && inst->args[0] == inst->args[1]) {
        const IrInst *word = inst_of(selector, inst->args[0]);
        bool is_negated = word->op == IR_FNEG && word->type == IR_F32;
        signs ^= is_negated ? MOD_NEG | MOD_NEG_HI : 0;
        pair = pair_around(selector, from_value(is_negated ? word->args[0] : inst->args[0]));
    } else if (inst->op == IR_CONST && inst->args[0] == inst->args[1]) {
        pair = splat_constant(selector, inst->args[0]);
    } else if (inst->op == IR_CONST) {
        pair.operand = in_register(selector, from_value(source.value), BANK_SGPR, 2);
        pair.value = 0;
    }
    // gfx1250 reads only the first of two SGPRs.
    Source plain = resolved(selector, pair);
    if (selector->target->generation >= GEN_GFX12 &&
        (pair.modifiers & (MOD_HIGH | MOD_OP_SEL_HI)) && !plain.is_constant &&
        plain.operand.bank == BANK_SGPR)
        pair = (Source){.operand = in_register(selector, pair, BANK_VGPR, 2),
                        .modifiers = pair.modifiers};
    pair.modifiers |= signs;
    return pair;
}

static unsigned type_bits(const Selector *selector, IsaType type) {
    return isa_type_is_16_bit(type) ? 16 : 32 * isa_type_dwords(selector->target, type);
}

// An undefined value might as well be zero.
static Source resolve_source(const Selector *selector, Source source, IsaType type) {
    source = resolved(selector, source);
    if (!source.is_constant && source.operand.kind == MIR_NONE)
        source = from_bits(0);
    if (source.is_constant)
        source.bits &= low_mask(type_bits(selector, type));
    return source;
}

static bool is_inline(const Selector *selector, Source source, IsaType type) {
    return source.is_constant && !(source.modifiers & MOD_LITERAL) &&
           isa_is_inline_constant(selector->target, type, source.bits) &&
           constant_operand(source.bits, isa_type_dwords(selector->target, type)).kind != MIR_NONE;
}

// Processors differ on how they extend a 64-bit integer's literal. Assembly can't spell a modifier
// on a double's.
static bool can_be_literal(const Selector *selector, Source source, IsaType type) {
    if (type_bits(selector, type) <= 32)
        return true;
    if (source.modifiers & (MOD_NEG | MOD_ABS))
        return false;
    return type == TYPE_F64
               ? source.bits >> 32 && isa_fits_literal(selector->target, type, source.bits)
               : source.bits <= INT32_MAX;
}

// Fails if the bus is full, or has another literal. An operand that is on it already is free.
static bool constant_bus_add(ConstantBus *bus, MirOperand operand) {
    for (unsigned i = 0; i < bus->count; i++) {
        MirOperand other = bus->used[i];
        if (other.kind == operand.kind && other.value == operand.value &&
            other.size == operand.size)
            return true;
        if (mir_is_const(other) && mir_is_const(operand))
            return false;
    }
    if (bus->count >= bus->limit)
        return false;
    bus->used[bus->count++] = operand;
    return true;
}

static MirOperand vector_source(Selector *selector, Source original, Source source, IsaType type,
                                ConstantBus *bus) {
    unsigned size = isa_type_dwords(selector->target, type);
    if (type != TYPE_MASK && is_inline(selector, source, type))
        return constant_operand(source.bits, size);
    if (source.is_constant && type != TYPE_MASK && bus->takes_literal &&
        can_be_literal(selector, source, type) &&
        constant_bus_add(bus, constant_operand(source.bits, size)))
        return constant_operand(source.bits, size);
    if (source.is_constant || source.operand.bank == BANK_SGPR) {
        MirOperand scalar = in_register(selector, source, BANK_SGPR, size);
        if (constant_bus_add(bus, scalar))
            return scalar;
    }
    return in_register(selector, source.is_constant ? source : original, BANK_VGPR, size);
}

// Without literals in the long form, the short one takes a literal first and a VGPR second.
static bool use_short_form(const Selector *selector, IsaOpcode *opcode, Source *sources,
                           Source *originals) {
    const IsaInfo *info = &isa_table[*opcode];
    if ((info->format != FORMAT_VOP1 && info->format != FORMAT_VOP2) ||
        info->srcs[2] != TYPE_NONE || info->defs[1] != TYPE_NONE ||
        !isa_has_form(selector->target, *opcode, FORM_PLAIN) ||
        (sources[0].modifiers | sources[1].modifiers))
        return false;
    unsigned at = info->srcs[1] != TYPE_NONE && sources[1].is_constant &&
                  !is_inline(selector, sources[1], info->srcs[1]);
    if (!sources[at].is_constant || is_inline(selector, sources[at], info->srcs[at]) ||
        !can_be_literal(selector, sources[at], info->srcs[at]))
        return false;
    if (!at)
        return true;
    IsaOpcode commuted = isa_commuted(selector->target, *opcode);
    if (commuted == ISA_OPCODE_COUNT)
        return false;
    *opcode = commuted;
    Source literal = sources[1];
    sources[1] = sources[0];
    originals[1] = originals[0];
    sources[0] = originals[0] = literal;
    return true;
}

static ConstantBus constant_bus_for(const Selector *selector, IsaOpcode opcode) {
    ConstantBus bus = {.limit = selector->target->processor->constant_bus_limit,
                       .takes_literal = target_has(selector->target, FEATURE_VOP3_LITERAL)};
    if (opcode == V_LSHLREV_B64 || opcode == V_LSHRREV_B64 || opcode == V_ASHRREV_I64)
        bus.limit = 1;
    if (isa_table[opcode].flags & ISA_READS_VCC)
        constant_bus_add(&bus, mir_physical(REG_VCC, mask_size(selector)));
    return bus;
}

// A source of a mix instruction may be either half of a register, as an f16.
static Source fold_extension(const Selector *selector, Source source) {
    const IrInst *inst = inst_of(selector, source.value);
    if (inst->op != IR_F32_FROM_F16 || inst_of(selector, inst->args[0])->op == IR_CONST)
        return source;
    source.value = inst->args[0];
    source = fold_signs(selector, source, V_FMA_MIX_F32, TYPE_F16);
    IrValue whole = high_half_source(selector, source.value);
    source.value = whole ? whole : source.value;
    source.modifiers |= MOD_OP_SEL_HI | (whole ? MOD_HIGH : 0);
    return source;
}

static IsaOpcode mix_if_extended(const Selector *selector, IsaOpcode plain, Source *sources) {
    IsaOpcode mix = plain == V_FMA_F32 ? V_FMA_MIX_F32 : V_MAD_MIX_F32;
    bool extends = false;
    for (unsigned i = 0; i < 3 && isa_available(selector->target, mix); i++) {
        sources[i] = fold_extension(selector, sources[i]);
        extends |= sources[i].modifiers & MOD_OP_SEL_HI;
    }
    if (!extends)
        return plain;
    log_rule(selector->function->log, plain == V_FMA_F32
                                          ? "an fma of extended halves => v_fma_mix_f32"
                                          : "a mad of extended halves => v_mad_mix_f32");
    return mix;
}

// A mix instruction takes no literal, and LLVM reads its inline constants as halves.
static Source mix_source(Selector *selector, Source *original) {
    Source source = resolve_source(selector, *original, TYPE_F32);
    if (!source.is_constant || !source.bits)
        return source;
    *original = from_operand(in_register(selector, source, BANK_SGPR, 1));
    original->modifiers = source.modifiers;
    return *original;
}

// Makes the instruction, with all but its sources.
static inline MirInst *start_vector(Selector *selector, MirOperand result, IsaOpcode opcode,
                                    unsigned options, unsigned count, bool is_short) {
    const IsaInfo *info = &isa_table[opcode];
    MirInst *inst = emit_inst(selector, opcode, info->defs[1] != TYPE_NONE ? 2 : 1, count);
    if (!is_short && info->format < FORMAT_VOP3 && isa_has_form(selector->target, opcode, FORM_E64))
        inst->form = FORM_E64;
    inst->fields.clamp = options & CLAMP;
    mir_defs(inst)[0] = result;
    if (info->defs[1] == TYPE_MASK)
        mir_defs(inst)[1] = selector->second_result = new_mask(selector);
    return inst;
}

static inline bool is_dword(IsaType type) {
    return type == TYPE_I32 || type == TYPE_F32;
}

// Counts what ready operands put on the constant bus.
typedef struct BusLoad {
    unsigned scalars, literals;
} BusLoad;

// A source is ready if it is a lane mask, a dword or a low half that needs no instruction to fit
// it, and takes in nothing but a sign.
static inline bool take_if_ready(const Selector *selector, const Source *source, IsaOpcode opcode,
                                 IsaType type, MirOperand *operand, BusLoad *load) {
    IrValue value = source->value;
    unsigned modifiers = source->modifiers;
    bool is_half = type == TYPE_I16 || type == TYPE_F16;
    if (!is_dword(type) && (is_half ? high_half_source(selector, value) != 0 : type != TYPE_MASK))
        return false;
    IrOp op = inst_of(selector, value)->op;
    if (op == IR_FNEG || op == IR_FABS) {
        if (is_half)
            return false;
        Source folded = fold_signs(selector, *source, opcode, type);
        value = folded.value;
        modifiers = folded.modifiers;
        op = inst_of(selector, value)->op;
    }
    if (op == IR_F32_FROM_F16 && (opcode == V_FMA_F32 || opcode == V_MAD_F32))
        return false; // a mix instruction may do both
    if (op == IR_CONST || source->is_constant) {
        uint64_t bits = value ? resolved(selector, from_value(value)).bits : source->bits;
        *operand = mir_const(is_half ? (uint16_t)bits : (uint32_t)bits);
        operand->modifiers = (uint8_t)modifiers;
        load->literals += !isa_is_inline_constant(selector->target, type, operand->value);
        return type != TYPE_MASK;
    }
    *operand = value ? selector->operands[value] : source->operand;
    operand->modifiers = (uint8_t)modifiers;
    if (operand->bank == BANK_VGPR)
        return operand->size == 1;
    load->scalars++;
    if (operand->kind != MIR_VIRTUAL || operand->bank != BANK_SGPR)
        return false;
    return type == TYPE_MASK ? !selector->mir->units.items[operand->value].offset
                             : operand->size == 1;
}

// Most instructions can read their sources just as they are. Null if this one cannot.
static MirInst *emit_if_ready(Selector *selector, MirOperand result, IsaOpcode opcode,
                              unsigned options, const Source *given) {
    const IsaInfo *info = &isa_table[opcode];
    if ((options & ~CLAMP) || (info->flags & ISA_READS_VCC))
        return NULL;
    MirOperand operands[ISA_MAX_SRCS];
    BusLoad load = {0};
    unsigned count = 0;
    for (; count < ISA_MAX_SRCS && info->srcs[count]; count++)
        if (!take_if_ready(selector, &given[count], opcode, info->srcs[count], &operands[count],
                           &load))
            return NULL;
    if (load.scalars + load.literals > selector->target->processor->constant_bus_limit ||
        load.literals > target_has(selector->target, FEATURE_VOP3_LITERAL))
        return NULL;
    MirInst *inst = start_vector(selector, result, opcode, options, count, false);
    memcpy(mir_srcs(inst), operands, count * sizeof *operands);
    return inst;
}

// A source into which nothing folds.
static bool is_plain_dword(const Selector *selector, Source source, IsaType type) {
    IrOp op = inst_of(selector, source.value)->op;
    return is_dword(type) && op != IR_FNEG && op != IR_FABS &&
           selector->operands[source.value].kind == MIR_VIRTUAL;
}

static MirInst *emit_vector(Selector *selector, MirOperand result, IsaOpcode opcode,
                            unsigned options, const Source *given) {
    const IsaInfo *info = &isa_table[opcode];
    unsigned count = isa_source_count(opcode);
    Source originals[ISA_MAX_SRCS], sources[ISA_MAX_SRCS];
    sources[0] = sources[1] = (Source){0};
    for (unsigned i = 0; i < count; i++) {
        IsaType type = info->srcs[i];
        if (is_plain_dword(selector, given[i], type)) {
            originals[i] = given[i];
            sources[i] = resolved(selector, given[i]);
            continue;
        }
        originals[i] =
            type == TYPE_V2F32 && info->format == FORMAT_VOP3P
                ? float_pair(selector, given[i])
                : fold_half(selector, fold_signs(selector, given[i], opcode, type), opcode, type);
        bool is_swizzled = is_packed(type) && fold_swizzle(selector, &originals[i], opcode);
        sources[i] = resolve_source(selector, originals[i], type);
        if (is_packed(type) && !is_swizzled)
            sources[i] = pack(selector, sources[i], opcode, type);
        if (sources[i].is_constant && isa_inline_is_unsafe(opcode, type, sources[i].bits))
            sources[i].modifiers |= MOD_LITERAL;
    }
    if (opcode == V_FMA_F32 || opcode == V_MAD_F32)
        opcode = mix_if_extended(selector, opcode, originals);
    if (isa_table[opcode].traits & ~info->traits & TRAIT_MIXED)
        for (unsigned i = 0; i < count; i++)
            sources[i] = mix_source(selector, &originals[i]);
    for (unsigned i = 0; i < 3 && opcode == V_FMA_MIXLO_F16; i++) {
        originals[i] = fold_extension(selector, originals[i]);
        sources[i] = mix_source(selector, &originals[i]);
    }
    ConstantBus bus = constant_bus_for(selector, opcode);
    bool is_short = !bus.takes_literal && !(info->traits & TRAIT_NO_DST_SEL) &&
                    !(options & CLAMP) && use_short_form(selector, &opcode, sources, originals);
    MirOperand operands[ISA_MAX_SRCS];
    for (unsigned i = count; i-- > 0;) { // a mask is last, and must have its place on the bus
        bus.takes_literal |= is_short && i == 0;
        bus.limit = is_short ? i == 0 : bus.limit;
        if (!sources[i].is_constant && sources[i].operand.bank == BANK_VGPR &&
            sources[i].operand.size == 1)
            operands[i] = sources[i].operand;
        else if (is_short && i)
            operands[i] = in_register(selector, originals[i], BANK_VGPR,
                                      isa_type_dwords(selector->target, info->srcs[i]));
        else
            operands[i] = vector_source(selector, originals[i], sources[i], info->srcs[i], &bus);
        operands[i].modifiers =
            sources[i].modifiers | (i < 2 && (options & SIGNED_SRC0 << i) ? MOD_NEG : 0);
        if (!mir_is_const(operands[i]))
            operands[i].modifiers &= ~MOD_LITERAL;
    }
    MirInst *inst = start_vector(selector, result, opcode, options, count, is_short);
    memcpy(mir_srcs(inst), operands, count * sizeof *operands);
    if ((opcode == V_MAD_U64_U32 || opcode == V_MAD_I64_I32) &&
        target_has(selector->target, FEATURE_MAD_U64_FORWARDING_BUG))
        inst->flags |= MIR_EARLY_CLOBBER;
    if (info->srcs[0] == TYPE_V2F32)
        mir_avoid_packed_op_sel(selector->target, inst);
    return inst;
}

static MirInst *emit_scalar(Selector *selector, MirOperand result, IsaOpcode opcode,
                            const Source *given) {
    const IsaInfo *info = &isa_table[opcode];
    unsigned count = isa_source_count(opcode);
    MirOperand operands[ISA_MAX_SRCS];
    bool has_literal = false;
    for (unsigned i = 0; i < count; i++) {
        IsaType type = info->srcs[i];
        unsigned size = isa_type_dwords(selector->target, type);
        Source source = resolve_source(selector, given[i], type);
        if (is_inline(selector, source, type)) {
            operands[i] = constant_operand(source.bits, size);
        } else if (source.is_constant && !has_literal && can_be_literal(selector, source, type)) {
            operands[i] = constant_operand(source.bits, size);
            has_literal = true;
        } else {
            operands[i] = in_register(selector, given[i], BANK_SGPR, size);
        }
    }
    MirInst *inst = emit_inst(selector, opcode, result.kind != MIR_NONE, count);
    memcpy(mir_srcs(inst), operands, count * sizeof *operands);
    if (inst->def_count)
        mir_defs(inst)[0] = result;
    return inst;
}

MirInst *emit_alu_to(Selector *selector, MirOperand result, IsaOpcode opcode, unsigned options,
                     const Source *sources) {
    if (isa_table[opcode].format <= FORMAT_SOPP)
        return emit_scalar(selector, result, opcode, sources);
    if (opcode != V_FMA_MIXLO_F16) {
        MirInst *inst = emit_if_ready(selector, result, opcode, options, sources);
        return inst ? inst : emit_vector(selector, result, opcode, options, sources);
    }
    // It keeps the high half of its last source, which is of no interest.
    Source kept = from_operand(in_register(selector, from_value(0), BANK_VGPR, 1));
    return emit_vector(selector, result, opcode, options,
                       (Source[]){sources[0], sources[1], sources[2], kept});
}

MirOperand emit_alu(Selector *selector, IsaOpcode opcode, unsigned options, const Source *sources) {
    const IsaInfo *info = &isa_table[opcode];
    MirOperand result = {0};
    if (info->defs[0] == TYPE_MASK)
        result = new_mask(selector);
    else if (info->defs[0] != TYPE_NONE)
        result =
            mir_new_register(selector->mir, info->format <= FORMAT_SOPP ? BANK_SGPR : BANK_VGPR,
                             isa_type_dwords(selector->target, info->defs[0]));
    emit_alu_to(selector, result, opcode, options, sources);
    return result;
}
