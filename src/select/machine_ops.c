// Selects the intrinsics that stand for one instruction, as ir/machine_ops.def lays them out.
#include "isa/codec/tensor.h"
#include "isa/table/operands.h"
#include "select/selector.h"

enum { RESULT = ISA_MAX_SRCS };

// An intrinsic's arguments, sorted into the parts of an instruction.
typedef struct Call {
    IsaOpcode opcode;
    IrValue sources[ISA_MAX_SRCS], m0;
    uint8_t modifiers[ISA_MAX_SRCS + 1]; // of each source, then of the RESULT
    uint8_t sizes[ISA_MAX_SRCS];         // of each source, in dwords
    IsaFields fields;
    uint32_t part; // of source 0
    bool is_addressed, has_constant_source;
    bool source_is_m0;
    int64_t offset;
} Call;

static IsaOpcode opcode_of(unsigned op) {
    static const uint16_t opcodes[] = {
#define MACHINE_OP(row, ...) row,
#include "ir/machine_ops.def"
    };
    return opcodes[op - IR_BEFORE_MACHINE_OPS - 1];
}

static int control_shift(char place) {
    switch (place) {
    case 'e':
    case 'f':
    case 'z': return MFMA_CBSZ_SHIFT;
    case 'o': return (int)trailing_zeros(PERMLANE_BOUND_CTRL);
    case 'd': return MFMA_ABID_SHIFT;
    case 'g': return MFMA_BLGP_SHIFT;
    case 'r':
    case 'R': return MATRIX_REUSE_SHIFT + (place == 'R');
    case 'w':
    case 'W': return MATRIX_SCALE_ROW_SHIFT + (place == 'W');
    case 't':
    case 'T': return MATRIX_SCALE_FORMAT_SHIFT + 2 * (place == 'T');
    default: return -1;
    }
}

static uint8_t two_bits_as(uint32_t bits, unsigned low, unsigned high) {
    return (uint8_t)((bits & 1 ? low : 0) | (bits & 2 ? high : 0));
}

static void place_constant(Call *call, char place, uint32_t bits) {
    const IsaInfo *info = &isa_table[call->opcode];
    uint8_t *modifiers = call->modifiers;
    switch (place) {
    case 'i': call->fields.immediate = (uint16_t)bits; break;
    case 'j': call->fields.immediate = (int32_t)bits; break;
    case 'C':
        call->fields.cache =
            (uint8_t)(bits & (CACHE_HINT_MASK | CACHE_SCOPE_SYSTEM | CACHE_NON_VOLATILE));
        break;
    case 'c': call->fields.clamp = bits != 0; break;
    case 's': call->part = bits; break;
    case 'a':
    case 'b': // only a pair of 16-bit floats has two signs
        if (bits)
            modifiers[place - 'a'] =
                (info->flags & ISA_HAS_CLAMP) || call->opcode == V_WMMA_F32_16X16X4_F32
                    ? MOD_NEG
                    : MOD_NEG | MOD_NEG_HI;
        break;
    case 'x': modifiers[2] = two_bits_as(bits, MOD_NEG, MOD_NEG_HI); break;
    case 'H': modifiers[2] = bits ? MOD_HIGH : 0; break;
    case 'h': modifiers[RESULT] = bits ? MOD_HIGH : 0; break;
    case 'y':
        modifiers[2] |= bits & 1 ? MOD_HIGH : 0;
        modifiers[RESULT] = bits & 2 ? MOD_HIGH : 0;
        break;
    case 'p':
    case 'P': modifiers[3 + (place == 'P')] = two_bits_as(bits, MOD_HIGH, MOD_OP_SEL_HI); break;
    default:
        if (control_shift(place) >= 0)
            call->fields.control |= bits << control_shift(place);
    }
}

static Call sort_arguments(const Selector *selector, const IrInst *inst, unsigned op) {
    Call call = {opcode_of(op)};
    const IrValue *operand = ir_operands(&selector->function->ir, inst);
    for (const char *place = ir_machine_places(op); *place; place++, operand++) {
        if (ir_place_is_source(*place)) {
            call.sources[*place - '0'] = *operand;
        } else if (*place == 'm' || *place == 'M' || *place == 'q') {
            call.m0 = *operand;
        } else if (*place == 'n' || *place == 'N') { // the second holds both
            call.m0 = *operand;
            call.source_is_m0 = true;
        } else if (*place == 'k') {
            call.sources[isa_source_count(call.opcode) - 1] = *operand;
            call.has_constant_source = true;
        } else if (*place == 'L' || *place == 'G') {
            call.is_addressed = true;
            call.sources[0] = *operand++;
            call.offset = (int64_t)ir_const_bits(inst_of(selector, *operand));
        } else {
            place_constant(&call, *place, (uint32_t)ir_const_bits(inst_of(selector, *operand)));
        }
    }
    IsaInst shape = {.opcode = (uint16_t)call.opcode, .fields = call.fields};
    for (unsigned i = 0; i < isa_source_count(call.opcode); i++)
        call.sizes[i] = (uint8_t)isa_source_dwords(selector->target, &shape, i);
    return call;
}

static unsigned result_size(const Selector *selector, IsaOpcode opcode) {
    unsigned size = 0;
    for (unsigned i = 0; i < ISA_MAX_DEFS && isa_table[opcode].defs[i]; i++)
        size += isa_type_dwords(selector->target, isa_table[opcode].defs[i]);
    return size;
}

// A matrix in a narrow format may come in more registers than it fills.
static bool sizes_agree(const Selector *selector, const IrInst *inst, const Call *call) {
    for (unsigned i = call->is_addressed; i < isa_source_count(call->opcode); i++) {
        unsigned given = call->sources[i] ? legal_words(inst_of(selector, call->sources[i])) : 0;
        bool may_be_longer = i < 2 && (isa_table[call->opcode].traits & TRAIT_FORMATS);
        if (given && (may_be_longer ? given < call->sizes[i] : given != call->sizes[i]))
            return false;
    }
    return legal_words(inst) ==
           result_size(selector, call->opcode) + (call->opcode == S_BARRIER_SIGNAL_ISFIRST);
}

static Call choose_row(const Selector *selector, const IrInst *inst) {
    bool exists = false;
    for (unsigned op = inst->op; op < IR_OP_COUNT; op++) {
        if (op != inst->op && strcmp(ir_op_spelling(op), ir_op_spelling(inst->op)) != 0)
            break;
        if (!isa_available(selector->target, opcode_of(op)))
            continue;
        exists = true;
        Call call = sort_arguments(selector, inst, op);
        if (sizes_agree(selector, inst, &call))
            return call;
    }
    diag_fail(selector->scratch->diag, inst->location, "%s is not supported %son %s",
              ir_op_spelling(inst->op), exists ? "with these types and this wave size " : "",
              selector->target->processor->name);
}

// Of a virtual register, the check sees its place in its tuple, and which other operands name it.
static bool operands_are_alike(const MirUnit *units, const MirInst *a, const MirInst *b,
                               uint32_t index) {
    MirOperand x = a->operands[index], y = b->operands[index];
    if (x.kind != y.kind || x.size != y.size || x.bank != y.bank || x.modifiers != y.modifiers)
        return false;
    if (x.kind != MIR_VIRTUAL)
        return x.value == y.value;
    for (uint32_t i = 0; i < index; i++)
        if ((a->operands[i].value == x.value) != (b->operands[i].value == y.value))
            return false;
    return units[x.value].offset % 4 == units[y.value].offset % 4;
}

// Whether the two differ only in the names of their registers.
static bool are_alike(const MirFunction *function, const MirInst *a, const MirInst *b) {
    if (a->opcode != b->opcode || a->form != b->form || a->flags != b->flags ||
        a->def_count != b->def_count || a->src_count != b->src_count ||
        memcmp(&a->fields, &b->fields, sizeof a->fields) != 0)
        return false;
    for (uint32_t i = 0; i < a->def_count + a->src_count; i++)
        if (!operands_are_alike(function->units.items, a, b, i))
            return false;
    return true;
}

// Matrix instructions and samples come in long runs, and one check does for a run.
void require_encodable(Selector *selector, const IrInst *call, const MirInst *inst) {
    if (selector->last_checked && are_alike(selector->mir, inst, selector->last_checked))
        return;
    selector->last_checked = inst;
    const char *problem = mir_check_inst(selector->mir, inst);
    if (problem)
        diag_fail(selector->scratch->diag, call->location, "%s is not supported so on %s: %s",
                  ir_op_spelling(call->op), selector->target->processor->name, problem);
}

static MirOperand in_vgprs(Selector *selector, IrValue value) {
    return in_register(selector, from_value(value), BANK_VGPR,
                       legal_words(inst_of(selector, value)));
}

static bool is_all_zeros(const Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    for (uint32_t i = 0; inst->op == IR_TUPLE && i < inst->count; i++)
        if (!is_all_zeros(selector, ir_operands(&selector->function->ir, inst)[i]))
            return false;
    return inst->op == IR_TUPLE || (inst->op == IR_CONST && !ir_const_bits(inst));
}

// An MFMA whose scales are both the constant 0 is not scaled, though 0 in a register means 2^-127.
static void drop_zero_scales(const Selector *selector, Call *call) {
    bool is_small = call->opcode == V_MFMA_SCALE_F32_16X16X128_F8F6F4;
    if ((is_small || call->opcode == V_MFMA_SCALE_F32_32X32X64_F8F6F4) &&
        is_all_zeros(selector, call->sources[3]) && is_all_zeros(selector, call->sources[4]))
        call->opcode = is_small ? V_MFMA_F32_16X16X128_F8F6F4 : V_MFMA_F32_32X32X64_F8F6F4;
}

// The accumulator is tied to the result, so that a chain of these stays in one place.
static MirInst *emit_matrix(Selector *selector, const Call *call) {
    const IsaInfo *info = &isa_table[call->opcode];
    unsigned count = isa_source_count(call->opcode), size = result_size(selector, call->opcode);
    bool is_dense = !(info->flags & ISA_TIED), writes_half = info->traits & TRAIT_OP_SEL;
    MirBank bank = target_has(selector->target, FEATURE_AGPRS) &&
                           !target_has(selector->target, FEATURE_UNIFIED_AGPRS)
                       ? BANK_AGPR
                       : BANK_VGPR;
    MirOperand sources[ISA_MAX_SRCS] = {0};
    for (unsigned i = 0; i < count; i++) {
        if (i == 2 && is_dense && !writes_half && !call->modifiers[i] && bank != BANK_AGPR &&
            is_all_zeros(selector, call->sources[i]))
            sources[i] = mir_const(0);
        else if (i > 2 && is_dense && selector->target->generation == GEN_GFX1250 &&
                 is_all_zeros(selector, call->sources[i])) // as a constant, 0 is a scale of 1
            sources[i] = (MirOperand){0, MIR_CONST, call->sizes[i]};
        else if (i == 2 && bank == BANK_AGPR)
            sources[i] = in_register(selector, from_operand(in_vgprs(selector, call->sources[i])),
                                     bank, size);
        else
            sources[i] = mir_part(in_vgprs(selector, call->sources[i]), 0, call->sizes[i]);
    }
    MirInst *inst = emit_inst(selector, call->opcode, 1, count);
    memcpy(mir_srcs(inst), sources, count * sizeof *sources);
    mir_defs(inst)[0] = mir_new_register(selector->mir, bank, size);
    if (is_dense && (!mir_is_register(sources[2]) || sources[2].size != size))
        inst->flags |= MIR_EARLY_CLOBBER;
    return inst;
}

// Part 0 needs no naming, but where the conversion works only in SDWA.
static bool names_part(const Selector *selector, const Call *call) {
    return call->part || isa_needs_sdwa(selector->target, call->opcode);
}

static Source vector_alu_source(Selector *selector, const Call *call, unsigned index) {
    const IsaInfo *info = &isa_table[call->opcode];
    IrValue value = call->sources[index];
    bool is_tied = (info->flags & ISA_TIED) &&
                   (index == isa_tied_source(call->opcode) || (info->traits & TRAIT_SWAPS));
    if (!value)
        return from_operand(in_register(selector, (Source){0}, BANK_VGPR, 1));
    if (is_tied || info->srcs[index] >= TYPE_B96 || call->modifiers[index] ||
        (index == 0 && (names_part(selector, call) || (info->traits & TRAIT_REGISTER_SRC0))) ||
        ((info->flags & ISA_CROSS_LANE) && !(info->traits & TRAIT_SCALAR_SRC1)))
        return from_operand(in_vgprs(selector, value));
    Source plain = resolved(selector, from_value(value));
    if ((info->traits & (index ? TRAIT_SCALAR_SRC1 : TRAIT_SCALAR_SRC0)) &&
        !(plain.is_constant && isa_is_inline_constant(selector->target, TYPE_I32, plain.bits)))
        return from_operand(in_register(selector, plain, BANK_SGPR, 1));
    // The bits that pick a part leave none for a half or a sign.
    return info->traits & TRAIT_PICKS_PARTS ? plain : from_value(value);
}

static void pick_part(MirInst *inst, uint32_t part) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->traits & TRAIT_BYTE_SEL) {
        inst->fields.control = part;
    } else if (info->traits & TRAIT_SDWA) {
        unsigned field = part + (info->defs[0] == TYPE_V2F32 ? SDWA_WORD0 : SDWA_BYTE0);
        inst->form = FORM_SDWA;
        inst->fields.control = SDWA_DWORD << SDWA_DST_SHIFT | field << SDWA_SRC0_SHIFT;
    } else {
        for (unsigned i = 0; i < 2 && i < inst->src_count; i++)
            mir_srcs(inst)[i].modifiers |= part >> i & 1 ? MOD_HIGH : 0;
    }
}

// Before gfx10 it can read only one SGPR, but m0 doesn't count.
static MirInst *emit_write_lane(Selector *selector, const Call *call) {
    Source lane = resolved(selector, from_value(call->sources[1]));
    MirOperand sources[3] = {in_register(selector, from_value(call->sources[0]), BANK_SGPR, 1),
                             mir_const((uint32_t)lane.bits % selector->target->wave_size),
                             in_vgprs(selector, call->sources[2])};
    if (!lane.is_constant)
        sources[1] = in_register(selector, lane, BANK_SGPR, 1);
    if (!lane.is_constant && selector->target->processor->constant_bus_limit == 1) {
        selector->flags |= MIR_VOLATILE;
        emit_copy(selector, mir_physical(REG_M0, 1), from_operand(sources[1]));
        sources[1] = mir_physical(REG_M0, 1);
    }
    MirInst *inst = emit_inst(selector, V_WRITELANE_B32, 1, 3);
    memcpy(mir_srcs(inst), sources, sizeof sources);
    mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_VGPR, 1);
    return inst;
}

static MirInst *emit_vector_alu(Selector *selector, const Call *call) {
    const IsaInfo *info = &isa_table[call->opcode];
    Source sources[ISA_MAX_SRCS] = {0};
    unsigned last = isa_source_count(call->opcode) - 1;
    for (unsigned i = 0; i <= last; i++)
        sources[i] = i == last && call->has_constant_source ? from_bits(0)
                                                            : vector_alu_source(selector, call, i);
    unsigned size = isa_type_dwords(selector->target, info->defs[0]);
    MirInst *inst = emit_alu_to(selector, mir_new_register(selector->mir, BANK_VGPR, size),
                                call->opcode, call->fields.clamp ? CLAMP : 0, sources);
    if (call->has_constant_source) // it has a field of its own, so it is no literal
        mir_srcs(inst)[last] =
            mir_const((uint32_t)ir_const_bits(inst_of(selector, call->sources[last])));
    if (info->traits & TRAIT_SWAPS)
        mir_defs(inst)[1] = mir_new_register(selector->mir, BANK_VGPR, 1);
    if (size > 1) // some of these write a dword before they have read all
        inst->flags |= MIR_EARLY_CLOBBER;
    return inst;
}

// v_readfirstlane cannot write it.
void set_m0(Selector *selector, IrValue value) {
    Source source = resolved(selector, from_value(value));
    if (!source.is_constant)
        source = from_operand(in_register(selector, source, BANK_SGPR, 1));
    emit_copy(selector, mir_physical(REG_M0, 1), source);
}

static MirInst *emit_other(Selector *selector, const Call *call) {
    const IsaInfo *info = &isa_table[call->opcode];
    MirBank bank = info->format <= FORMAT_SMEM ? BANK_SGPR : BANK_VGPR;
    IsaOpcode opcode = call->opcode;
    MirOperand sources[ISA_MAX_SRCS] = {0};
    unsigned count = isa_source_count(opcode);
    for (unsigned i = 0; i < count; i++) {
        Source source = resolved(selector, from_value(call->sources[i]));
        if (opcode == S_SETREG_B32 && source.is_constant)
            opcode = S_SETREG_IMM32_B32;
        sources[i] =
            call->source_is_m0 ? mir_physical(REG_M0, 1)
            : call->has_constant_source || opcode == S_SETREG_IMM32_B32
                ? mir_const((uint32_t)source.bits)
                : in_register(selector, from_value(call->sources[i]), bank, call->sizes[i]);
    }
    if (call->m0)
        set_m0(selector, call->m0);
    MirInst *inst = emit_inst(selector, opcode, info->defs[0] != TYPE_NONE, count);
    memcpy(mir_srcs(inst), sources, count * sizeof *sources);
    if (inst->def_count)
        mir_defs(inst)[0] = mir_new_register(selector->mir, bank, result_size(selector, opcode));
    return inst;
}

static MirInst *emit_addressed_call(Selector *selector, const Call *call) {
    MirOperand data = call->sources[1] ? in_vgprs(selector, call->sources[1]) : (MirOperand){0};
    if (call->m0)
        set_m0(selector, call->m0);
    unsigned size = result_size(selector, call->opcode);
    MirInst *inst = emit_special_load(selector, call->opcode, size, call->sources[0], call->offset);
    if (size)
        mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_VGPR, size);
    if (data.kind)
        mir_srcs(inst)[1] = data;
    inst->fields.immediate += call->fields.immediate;
    inst->fields.cache = call->fields.cache;
    return inst;
}

// Groups that are left out read as zeros.
static MirInst *emit_tensor_transfer(Selector *selector, const Call *call) {
    unsigned count = TENSOR_SHORT_GROUPS;
    for (unsigned i = count; i < TENSOR_GROUPS; i++)
        if (call->sources[i] && !is_all_zeros(selector, call->sources[i]))
            count = TENSOR_GROUPS;
    MirOperand groups[TENSOR_GROUPS] = {0};
    for (unsigned i = 0; i < count; i++)
        groups[i] = in_register(selector, from_value(call->sources[i]), BANK_SGPR, call->sizes[i]);
    MirInst *inst = emit_inst(selector, call->opcode, 0, count);
    memcpy(mir_srcs(inst), groups, count * sizeof *groups);
    return inst;
}

// The resource's number is the offset plus bits 16 to 21 of m0. Where tuples must be aligned, so
// must the one VGPR of data be.
static MirInst *emit_wave_sync(Selector *selector, const Call *call) {
    enum { RESOURCES = 64, M0_SHIFT = 16 };
    Source resource = resolved(selector, from_value(call->m0)), m0 = from_bits(0);
    MirOperand data = call->sources[0] ? in_vgprs(selector, call->sources[0]) : (MirOperand){0};
    if (!resource.is_constant)
        m0 = from_operand(
            emit_alu(selector, S_LSHL_B32, 0,
                     (Source[]){from_operand(in_register(selector, resource, BANK_SGPR, 1)),
                                from_bits(M0_SHIFT)}));
    if (data.kind && target_has(selector->target, FEATURE_ALIGNED_TUPLES)) {
        emit_copy(selector, mir_physical(REG_VGPR0, 1), from_operand(data));
        data = mir_physical(REG_VGPR0, 1);
    }
    emit_copy(selector, mir_physical(REG_M0, 1), m0);
    MirInst *inst = emit_inst(selector, call->opcode, 0, data.kind != 0);
    if (data.kind)
        mir_srcs(inst)[0] = data;
    inst->fields.flags = FIELD_GDS;
    inst->fields.immediate = resource.is_constant ? (int32_t)(resource.bits % RESOURCES) : 0;
    return inst;
}

static MirInst *emit_call(Selector *selector, const Call *call) {
    const IsaInfo *info = &isa_table[call->opcode];
    // Hardware keeps no order between the wave's own stores to LDS and a transfer that reads them.
    if (info->flags & ISA_ASYNC && !(info->flags & ISA_TO_LDS) && info->format != FORMAT_DS)
        emit_inst(selector, MIR_WAIT_FOR, 0, 0)->fields.immediate = WAIT_LDS;
    if (call->is_addressed)
        return emit_addressed_call(selector, call);
    if (info->traits & TRAIT_GWS)
        return emit_wave_sync(selector, call);
    // Outside a workgroup the signal does nothing, and the wave is then the first.
    if (call->opcode == S_BARRIER_SIGNAL_ISFIRST)
        emit_alu(selector, S_CMP_EQ_U32, 0, (Source[]){from_bits(0), from_bits(0)});
    MirInst *inst;
    if (info->format == FORMAT_TENSOR)
        inst = emit_tensor_transfer(selector, call);
    else if (info->flags & ISA_MATRIX)
        inst = emit_matrix(selector, call);
    else if (call->opcode == V_WRITELANE_B32)
        inst = emit_write_lane(selector, call);
    else if (info->format >= FORMAT_VOP1 && info->format <= FORMAT_VOP3P)
        inst = emit_vector_alu(selector, call);
    else
        inst = emit_other(selector, call);
    inst->fields = call->fields;
    if (call->opcode == S_WAITCNT) // without the bits that no counter has, it prints by name
        inst->fields.immediate = isa_wait_encode(
            selector->target, isa_wait_decode(selector->target, (uint16_t)call->fields.immediate));
    for (uint32_t i = 0; i < inst->src_count; i++)
        mir_srcs(inst)[i].modifiers |= call->modifiers[i];
    if (names_part(selector, call))
        pick_part(inst, call->part);
    if (inst->def_count)
        mir_defs(inst)[0].modifiers = call->modifiers[RESULT];
    return inst;
}

static MirOperand with_sign_of_address(Selector *selector, MirOperand address) {
    MirOperand extended = mir_new_register(selector->mir, BANK_SGPR, 2);
    MirOperand high =
        emit_alu(selector, S_SEXT_I32_I16, 0, (Source[]){from_operand(mir_part(address, 1, 1))});
    emit_copy(selector, mir_part(extended, 0, 1), from_operand(mir_part(address, 0, 1)));
    emit_copy(selector, mir_part(extended, 1, 1), from_operand(high));
    return extended;
}

MirOperand select_machine_op(Selector *selector, const IrInst *inst) {
    Call call = choose_row(selector, inst);
    drop_zero_scales(selector, &call);
    // A transfer is ordered as the access of memory that it is, and may be replayed.
    bool is_transfer = call.is_addressed && isa_table[call.opcode].format != FORMAT_DS;
    if (ir_op_has(inst->op, OP_WRITES) && !is_transfer)
        selector->flags |= MIR_VOLATILE;
    const MirInst *made = emit_call(selector, &call);
    require_encodable(selector, inst, made);
    if (made->def_count && mir_defs(made)[0].bank == BANK_AGPR)
        return in_register(selector, from_operand(mir_defs(made)[0]), BANK_VGPR, legal_words(inst));
    if (made->opcode == S_BARRIER_SIGNAL_ISFIRST)
        return emit_alu(selector, S_CSELECT_B32, 0, (Source[]){from_bits(1), from_bits(0)});
    if (made->opcode == S_GETPC_B64 && target_has(selector->target, FEATURE_GETPC_ZERO_EXTENDS))
        return with_sign_of_address(selector, mir_defs(made)[0]);
    if (made->def_count < 2)
        return made->def_count ? mir_part(mir_defs(made)[0], 0, mir_defs(made)[0].size)
                               : (MirOperand){0};
    MirOperand both = mir_new_register(selector->mir, BANK_VGPR, 2);
    for (unsigned i = 0; i < 2; i++)
        emit_copy(selector, mir_part(both, i, 1), from_operand(mir_defs(made)[i]));
    return both;
}
